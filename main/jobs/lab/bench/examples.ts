// Has threads make the kernels' examples and references, while the device times those that are ready.
import { once } from 'node:events';
import { availableParallelism, freemem } from 'node:os';
import type { Example, Kernel } from '../../../../gpu/core/kernel.js';
import { DEFAULT_SIZE, type Reference } from '../../../../gpu/core/trial.js';
import { engineOf } from '../../../../gpu/kernels.js';
import { MIB } from '../../../common/numbers.js';
import { allFinished, Pool } from '../../../common/pool.js';
import { Decoders } from '../../../formats/workers/protocol.js';

/** Below this size the references take less time than threads do to start. */
const LEAST_SIZE = 512;
/** What a thread may come to hold at the default size. */
const THREAD_BYTES = 2048 * MIB;

/** Without a reference, the trial works out its own. */
type Use = (
  kernel: Kernel<unknown>,
  example: Example<unknown>,
  reference?: Reference,
) => Promise<void>;

/** A stage's example is what the stages before it give, so one thread makes them all, and begins first. */
function groupsOf(kernels: readonly Kernel<unknown>[]): Kernel<unknown>[][] {
  const stages = kernels.filter((kernel) => engineOf(kernel) === 'features');
  const others = kernels.filter((kernel) => !stages.includes(kernel));
  return [stages, ...others.map((kernel) => [kernel])].filter(({ length }) => length > 0);
}

/** Half of the cores stay free, since a busy host upsets the timing. */
function threadsFor(groups: number, size: number): number {
  if (size < LEAST_SIZE) return 0;
  const bytesEach = THREAD_BYTES * Math.max(size / DEFAULT_SIZE.hardware, 1) ** 2;
  return Math.floor(Math.min(freemem() / 2 / bytesEach, availableParallelism() / 2, groups));
}

/** Calls `use` for one kernel at a time, in any order. */
export async function withExamples(
  kernels: readonly Kernel<unknown>[],
  size: number,
  signal: AbortSignal,
  use: Use,
): Promise<void> {
  const groups = groupsOf(kernels);
  const count = threadsFor(groups.length, size);
  if (count < 2) {
    for (const kernel of kernels) await use(kernel, kernel.example(size));
    return;
  }

  const threads = new Decoders(count);
  const device = new Pool(1, () => undefined);
  const failing = new AbortController();
  const stop = AbortSignal.any([signal, failing.signal]);
  const stopped = once(stop, 'abort').then(() => undefined);
  const work = async (): Promise<void> => {
    for (let group = groups.shift(); group && !stop.aborted; group = groups.shift()) {
      const names = group.map(({ name }) => name);
      // What has gone wrong in a thread is met again, and reported, without it.
      const working = threads.run('examples', 'workedExamples', names, size).catch(() => undefined);
      const worked = await Promise.race([working, stopped]);
      for (const kernel of group) {
        await device.use(async () => {
          if (stop.aborted) return;
          const own = worked?.[kernel.name];
          await use(kernel, own?.example ?? kernel.example(size), own?.reference);
        });
      }
    }
  };
  await allFinished(
    Array.from({ length: count }, () => work().catch((error: unknown) => failing.abort(error))),
  );
  await threads.close();
  stop.throwIfAborted();
}
