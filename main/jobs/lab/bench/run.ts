import type { Gpu } from '../../../../gpu/core/device.js';
import { withExecutor } from '../../../../gpu/core/executor.js';
import { chooseVariant, type Example, type Kernel } from '../../../../gpu/core/kernel.js';
import {
  CHECKED_OUTPUTS,
  DEFAULT_SIZE,
  Trial,
  type Reference,
} from '../../../../gpu/core/trial.js';
import { kernelNamed, KERNELS } from '../../../../gpu/kernels.js';
import { GpuError } from '../../../common/errors.js';
import type { JobContext } from '../../context.js';
import { withExamples } from './examples.js';
import type { BenchParams, BenchResult, BenchRow } from './schema.js';

function benchKernel(
  context: JobContext,
  gpu: Gpu,
  kernel: Kernel<unknown>,
  example: Example<unknown>,
  reference: Reference | undefined,
): Promise<BenchRow[]> {
  return withExecutor(gpu, context.signal, async (executor) => {
    const { problem } = example;
    const variants = kernel.variants.filter((variant) => variant.supports(gpu.info, problem));
    for (const { name } of variants) executor.expect(kernel, problem, name);
    const trial = await Trial.prepare(
      executor,
      kernel,
      example,
      kernel.checkedOutputs ?? CHECKED_OUTPUTS,
    );
    trial.reference = reference;
    const { items, bytes } = kernel.work(problem);
    const rows: BenchRow[] = [];
    for (const variant of variants) {
      const { name, tolerance } = variant;
      const error = await trial.error(variant);
      if (!(error <= tolerance)) {
        throw new GpuError(
          `${kernel.name}/${name} gives wrong results on ${gpu.info.name}: ` +
            `it is ${error} from the float64 reference, and ${tolerance} is allowed.`,
        );
      }
      const milliseconds = await trial.milliseconds(variant);
      context.addKernelTimes([{ kernel: kernel.name, variant: name, calls: 1, milliseconds }]);
      rows.push({
        kernel: kernel.name,
        variant: name,
        isDefault: variant === chooseVariant(kernel, gpu.info, problem),
        milliseconds,
        rate: (1000 * items) / milliseconds,
        unit: kernel.unit,
        bytesPerSecond: (1000 * bytes) / milliseconds,
        error,
        tolerance,
      });
    }
    return rows;
  });
}

export async function run(params: BenchParams, context: JobContext): Promise<BenchResult> {
  const kernels = params.kernel?.split(',').map(kernelNamed) ?? KERNELS;
  const gpu = await context.gpu();
  const size = params.size ?? DEFAULT_SIZE[gpu.info.software ? 'software' : 'hardware'];
  if (!gpu.info.features.includes('timestamp-query')) {
    context.notice(`${gpu.info.name} has no timestamps, so times include the host's overhead.`);
  }
  const rows = new Map<Kernel<unknown>, BenchRow[]>();
  context.progress('Timing kernels', 0, kernels.length);
  await withExamples(kernels, size, context.signal, async (kernel, example, reference) => {
    rows.set(kernel, await benchKernel(context, gpu, kernel, example, reference));
    context.progress('Timing kernels', rows.size, kernels.length);
  });
  return { size, kernels: kernels.flatMap((kernel) => rows.get(kernel) ?? []) };
}
