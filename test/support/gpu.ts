import { afterAll, expect } from 'vitest';
import { withExecutor } from '../../gpu/core/executor.js';
import { Trial } from '../../gpu/core/trial.js';
import { openDevice } from '../../main/device/devices.js';

/** The default device. Without one the tests fail; they never skip. */
export const gpu = await openDevice();
afterAll(() => gpu.close());

export function withTrial(kernel, example, use, samples = Infinity) {
  return withExecutor(gpu, undefined, async (executor) =>
    use(await Trial.prepare(executor, kernel, example, samples)),
  );
}

export function expectReference(
  kernel,
  example,
  { variants = kernel.variants, samples = Infinity } = {},
) {
  const check = async (trial) => {
    for (const variant of variants) {
      expect(await trial.error(variant), variant.name).toBeLessThanOrEqual(variant.tolerance);
    }
  };
  return withTrial(kernel, example, check, samples);
}
