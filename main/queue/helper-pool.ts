// Divides a job's unfinished parts among helpers, which are worker processes on this machine's devices
// or on a cluster, and shows their progress as that of one job.
import type { Ending } from '../bridge/runs.js';
import { indicesOf, sumOf, upTo } from '../common/numbers.js';
import type { Order, Share } from '../parts/splitting.js';
import { Job } from './job.js';

/** A worker and the parts that it is to make. `job` gets its reports, and cancels it. */
export interface Helper {
  readonly job: Job;
  readonly share: Share;
}

/** Where helpers run: on this machine's devices, or on a cluster. */
export interface HelperPool {
  /** How many can work at once in the next round. */
  size(): Promise<number>;
  /** Gives an ending for each, and none before that helper has stopped writing. */
  start(helpers: readonly Helper[]): Promise<Ending>[];
  close(): Promise<void>;
}

/** Into shares of consecutive parts, which differ in length by one at most. */
export function shareOut(parts: readonly number[], helpers: number): number[][] {
  const count = Math.max(Math.min(helpers, parts.length), 1);
  const border = (share: number): number => Math.round((share * parts.length) / count);
  return indicesOf(upTo(count)).map((share) => parts.slice(border(share), border(share + 1)));
}

function follow(job: Job, helpers: readonly Helper[], { progress: whole }: Order): void {
  const made = helpers.map(() => 0);
  helpers.forEach(({ job: helper }, index) => {
    helper.on('report', (report) => {
      if (['notice', 'found', 'device', 'kernelTimes'].includes(report.type)) job.absorb(report);
    });
    helper.on('progress', (progress) => {
      if (progress.stage === whole?.stage) {
        made[index] = progress.done;
        job.emit('progress', { ...whole, done: whole.done + sumOf(made) });
      } else if (index === 0 && sumOf(made) === 0) job.emit('progress', progress);
    });
  });
}

/** Bad input stops all helpers, and any other failure only its own. */
export async function carryOut(
  pool: HelperPool,
  job: Job,
  order: Order,
  signal: AbortSignal,
): Promise<Ending> {
  const { folder, lock } = order;
  const helpers = shareOut(order.parts, await pool.size()).map((parts) => ({
    job: new Job(job.kind, job.params),
    share: { folder, lock, parts },
  }));
  if (signal.aborted) return { status: 'cancelled' };
  follow(job, helpers, order);
  const stop = (): void => helpers.forEach((helper) => helper.job.cancel());
  signal.addEventListener('abort', stop);
  const watched = pool.start(helpers).map(async (working) => {
    const ending = await working;
    if (ending.status === 'failed' && ending.badInput) stop();
    return ending;
  });
  const endings = await Promise.all(watched);
  signal.removeEventListener('abort', stop);
  const failures = endings.filter((ending) => ending.status === 'failed');
  return failures.find(({ badInput }) => badInput) ?? failures.at(0) ?? endings[0];
}
