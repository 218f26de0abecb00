import type { Gpu } from '../../../../gpu/core/device.js';
import { withExecutor } from '../../../../gpu/core/executor.js';
import { chooseVariant, type Kernel } from '../../../../gpu/core/kernel.js';
import { CHECKED_OUTPUTS, Trial } from '../../../../gpu/core/trial.js';
import { messageOf } from '../../../common/errors.js';
import { counted } from '../../../common/text.js';
import type { Finding } from './schema.js';

/** Odd, and more than a tile, so that edges are tried too. */
const SIZE = 53;

/** How far the variant that jobs would use is from the reference, or the worst of all. Throws if that is too far. */
function errorOf(gpu: Gpu, kernel: Kernel<unknown>, triesAll: boolean): Promise<number> {
  return withExecutor(gpu, undefined, async (executor) => {
    const example = kernel.example(SIZE);
    const usual = chooseVariant(kernel, gpu.info, example.problem);
    const usable = kernel.variants.filter((variant) => variant.supports(gpu.info, example.problem));
    const trial = await Trial.prepare(
      executor,
      kernel,
      example,
      kernel.checkedOutputs ?? CHECKED_OUTPUTS,
    );
    let worst = 0;
    for (const variant of triesAll ? usable : [usual]) {
      const error = await trial.error(variant);
      worst = Math.max(worst, error);
      if (error <= variant.tolerance) continue;
      throw new Error(
        Number.isNaN(error)
          ? `${variant.name} gives values that are not numbers`
          : `${variant.name} is ${error.toExponential(1)} from the CPU's answer, where ${variant.tolerance} is allowed`,
      );
    }
    return worst;
  });
}

/** Compares each kernel with its float64 reference. */
export async function checkKernels(
  gpu: Gpu,
  kernels: readonly Kernel<unknown>[],
  step: (what: string) => void,
  triesAll = false,
): Promise<Finding> {
  if (kernels.length === 0) return { status: 'skipped', finding: 'it has no kernels' };
  const faults: string[] = [];
  let worst = 0;
  for (const kernel of kernels) {
    step(`running the kernel ${kernel.name}`);
    try {
      worst = Math.max(worst, await errorOf(gpu, kernel, triesAll));
    } catch (error) {
      faults.push(`${kernel.name}: ${messageOf(error).split('\n')[0]}`);
      if (gpu.lost) break;
    }
  }
  if (faults.length > 0) return { status: 'failed', finding: faults.join('; ') };
  const scope = triesAll ? ', by every variant that the device supports' : '';
  const closeness = worst === 0 ? 'exactly' : `to ${worst.toExponential(1)}`;
  return {
    status: 'ok',
    finding: `equal to the CPU's answer ${closeness} in ${counted(kernels.length, 'kernel')}${scope}`,
  };
}
