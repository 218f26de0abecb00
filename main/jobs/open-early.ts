import type { JobContext } from './context.js';

/**
 * Opening the device holds this thread, so it begins once a worker is busy with the input. Its
 * failure is reported when it is first needed.
 */
export function openDeviceBeside<Opened>(
  context: JobContext,
  opening: Promise<Opened>,
): Promise<Opened> {
  void Promise.race([opening, context.files.workers.started])
    .then(() => context.gpu())
    .catch(() => undefined);
  return opening;
}
