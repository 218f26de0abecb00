// A worker thread's side of a WorkerPool: runs one task at a time.
import { parentPort, workerData } from 'node:worker_threads';
import { InputError, messageOf } from '../common/errors.js';
import { fieldsOf } from '../system/file-errors.js';
import type { Reply, Request } from './worker-pool.js';
import { workerSettings } from './worker-settings.js';
import { takeBytesRead, takeOpened } from './worker-tally.js';

/** Each module loads on first use. */
export type Loaders<Modules> = { [Name in keyof Modules]: () => Promise<Modules[Name]> };

/** The memory of a result's arrays, which is handed over and not copied. */
function buffersIn(value: unknown): ArrayBuffer[] {
  if (ArrayBuffer.isView(value)) {
    const { buffer, byteLength } = value;
    return !(buffer instanceof SharedArrayBuffer) && byteLength === buffer.byteLength
      ? [buffer]
      : [];
  }
  const isRecord = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isRecord ? Object.values(value).flatMap(buffersIn) : [];
}

async function answer<Modules>(
  loaders: Loaders<Modules>,
  { module, task, args, readsSwmr = false }: Request,
): Promise<void> {
  workerSettings.readsSwmr = readsSwmr;
  try {
    const tasks = (await loaders[module as keyof Modules]()) as Record<string, unknown>;
    const value = await (tasks[task] as (...args: readonly unknown[]) => unknown)(...args);
    const moved = [...new Set(buffersIn(value))];
    parentPort?.postMessage(
      { value, bytesRead: takeBytesRead(), opened: takeOpened() } satisfies Reply,
      moved,
    );
  } catch (error) {
    const failure = {
      error: messageOf(error),
      badInput: error instanceof InputError,
      fields: fieldsOf(error),
    };
    parentPort?.postMessage({ ...failure, bytesRead: takeBytesRead() } satisfies Reply);
  }
}

export function answerTasks<Modules>(loaders: Loaders<Modules>): void {
  parentPort?.on('message', (request: Request) => void answer(loaders, request));
  // A module that fails to load does so again for the task that needs it.
  if (workerData) loaders[workerData as keyof Modules]().catch(() => undefined);
}
