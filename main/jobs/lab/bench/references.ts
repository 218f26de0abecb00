// Works out the kernels' references on all cores. That is done before any timing, which a busy host upsets.
import { availableParallelism, freemem } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import type { Kernel } from '../../../../gpu/core/kernel.js';
import { DEFAULT_SIZE, type Reference } from '../../../../gpu/core/trial.js';
import { engineOf } from '../../../../gpu/kernels.js';
import { MIB } from '../../../common/numbers.js';
import { Decoders } from '../../../formats/workers/protocol.js';
import type { JobContext } from '../../context.js';

/** Below this size the references take less time than threads do to start. */
const LEAST_SIZE = 512;
/** What a thread may come to hold at the default size. */
const THREAD_BYTES = 1024 * MIB;

/** Those that are missing are left to the trial, which reports whatever has gone wrong with them. */
export async function referencesAhead(
  context: JobContext,
  kernels: readonly Kernel<unknown>[],
  size: number,
): Promise<Map<string, Reference>> {
  const found = new Map<string, Reference>();
  const affordable =
    freemem() / 2 / (THREAD_BYTES * Math.max(size / DEFAULT_SIZE.hardware, 1) ** 2);
  const count = Math.floor(Math.min(affordable, availableParallelism() - 1, kernels.length));
  if (size < LEAST_SIZE || count < 2) return found;

  const isStage = (kernel: Kernel<unknown>): boolean => engineOf(kernel) === 'features';
  const threads = new Decoders(count);
  let done = 0;
  const working = kernels.map(async ({ name }) => {
    const reference = await threads.run('references', 'exampleReference', name, size);
    found.set(name, reference);
    context.progress('Working out the references', ++done, kernels.length);
  });
  const finished = Promise.allSettled(working);
  try {
    // A stage's example is what the references before it give. It is kept, so this thread makes them meanwhile.
    for (const kernel of kernels.filter(isStage)) {
      await setImmediate(undefined, { signal: context.signal });
      kernel.example(size);
    }
    await finished;
  } finally {
    await threads.close();
  }
  return found;
}
