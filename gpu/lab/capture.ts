// Takes a kernel's input out of a real job, so that any kernel can be timed on a user's data.
import { viewSamples, type Samples } from '../../main/common/samples.js';
import type { Gpu } from '../core/device.js';
import type { Example, Kernel } from '../core/kernel.js';
import { downloadBytes } from '../core/staging.js';

/** Ends the job, which has served its purpose. */
class Captured extends Error {}

/** Runs `job` up to its first use of the kernel. Undefined if it ends without one. */
export async function captureExample<Problem>(
  gpu: Gpu,
  wanted: Kernel<Problem>,
  job: () => Promise<unknown>,
): Promise<Example<Problem> | undefined> {
  let example: Example<Problem> | undefined;
  gpu.observer = {
    async beforeRun(executor, kernel, given, buffers): Promise<void> {
      if (kernel !== wanted) return;
      const problem = given as Problem;
      const types = wanted.inputTypes?.(problem) ?? {};
      const inputs: Record<string, Samples> = {};
      for (const [name, buffer] of Object.entries(example ? {} : buffers)) {
        if (name === wanted.output(problem).name) continue;
        inputs[name] = viewSamples(
          types[name] ?? 'float32',
          await downloadBytes(executor, buffer, buffer.size),
        );
      }
      example ??= { problem, inputs };
      throw new Captured();
    },
  };
  try {
    await job();
  } catch (error) {
    if (!example) throw error;
  } finally {
    gpu.observer = undefined;
  }
  return example;
}
