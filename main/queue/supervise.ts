import type { Deadline, Ending } from '../bridge/runs.js';
import type { Order } from '../parts/splitting.js';
import { failureOf, type Assignment } from '../runner/messages.js';
import type { DeviceProcess } from './device-process.js';
import { carryOut, type HelperPool } from './helper-pool.js';
import type { Job } from './job.js';

/** A cancelled job has this long to stop by itself before its process is killed. */
const CANCEL_GRACE_MS = 3000;

/**
 * Runs a job in the device process, and kills the process if the job cannot end otherwise. With a
 * pool, that process is the leader, whose orders go to the pool.
 */
export async function supervise(
  device: DeviceProcess,
  job: Job,
  more: Partial<Assignment> = {},
  pool?: HelperPool,
): Promise<Ending> {
  const dismissal = new AbortController();
  let helping = Promise.resolve();
  const delegate = async (order: Order): Promise<void> => {
    const ending = await carryOut(pool as HelperPool, job, order, dismissal.signal).catch(
      failureOf,
    );
    device.send({ type: 'delegated', ending });
  };

  let isCommitting = false;
  let grace: NodeJS.Timeout | undefined;
  const stop = (): void => {
    device.send({ type: 'cancel' });
    dismissal.abort();
    // A leader holds the outputs until its helpers have stopped.
    void helping.then(() => {
      grace = setTimeout(() => isCommitting || void device.kill(), CANCEL_GRACE_MS);
    });
  };
  job.once('cancel', stop);

  let watchdog: NodeJS.Timeout | undefined;
  let missed: Deadline | undefined;
  const setDeadline = (deadline: Deadline | undefined): void => {
    clearTimeout(watchdog);
    const expire = (): void => {
      missed = deadline;
      void device.kill();
    };
    if (deadline) watchdog = setTimeout(expire, 1000 * deadline.seconds);
  };

  const ending = await new Promise<Ending>((end) => {
    device.onReport = (report): void => {
      if (report.type === 'ended') end(report.ending);
      else if (report.type === 'committing') isCommitting = true;
      else if (report.type === 'deadline') setDeadline(report.deadline);
      else if (report.type === 'delegate') helping = delegate(report.order);
      else job.absorb(report);
    };
    void device.gone.then((cause) => {
      const doubt = isCommitting
        ? ' It was renaming its outputs: each one that has appeared is complete.'
        : '';
      const error = missed?.error ?? `The device process ${cause}, and the job with it.${doubt}`;
      end(
        job.isCancelled
          ? { status: 'cancelled' }
          : { status: 'failed', error, badInput: missed !== undefined },
      );
    });
    device.send(
      { type: 'run', kind: job.kind, params: job.params, group: job.group, ...more },
      job.memory.arrays,
    );
  });
  device.onReport = (): void => undefined;
  job.off('cancel', stop);
  dismissal.abort();
  await helping;
  clearTimeout(grace);
  clearTimeout(watchdog);

  // After a fault of its own, neither the driver nor the process is trusted with another job.
  if (ending.status === 'failed' && !ending.badInput) await device.kill();
  return ending;
}
