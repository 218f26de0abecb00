import { largestBinding, type Gpu } from '../../../gpu/core/device.js';
import { GpuError, InputError } from '../../../gpu/core/errors.js';
import { withExecutor } from '../../../gpu/core/executor.js';
import { chooseVariant, type Kernel } from '../../../gpu/core/kernel.js';
import { bytesPerSample } from '../../../gpu/core/samples.js';
import { Trial } from '../../../gpu/core/trial.js';
import { KERNELS } from '../../../gpu/kernels.js';
import type { JobContext } from '../context.js';
import type { BenchParams, BenchResult, BenchRow } from './schema.js';

const DEFAULT_SIZE = { hardware: 2048, software: 64 };
const CHECKED_OUTPUTS = 1024;

function chosenKernels(names: string | undefined): readonly Kernel<unknown>[] {
  if (names === undefined) return KERNELS;
  return names.split(',').map((name) => {
    const kernel = KERNELS.find((candidate) => candidate.name === name);
    if (kernel) return kernel;
    const known = KERNELS.map((candidate) => candidate.name).join(', ');
    throw new InputError(`There is no kernel "${name}". The kernels are ${known}.`);
  });
}

function benchKernel(
  context: JobContext,
  gpu: Gpu,
  kernel: Kernel<unknown>,
  size: number,
): Promise<BenchRow[]> {
  return withExecutor(gpu, context.signal, async (executor) => {
    const example = kernel.example(size);
    const { problem } = example;
    const output = kernel.output(problem);
    const inputBytes = Object.values(example.inputs).map(({ byteLength }) => byteLength);
    if (
      Math.max(output.length * bytesPerSample(output.type), ...inputBytes) >
      largestBinding(gpu.info)
    ) {
      throw new InputError(
        `--size ${size} makes ${kernel.name}'s buffers too large for ${gpu.info.name}.`,
      );
    }
    const trial = await Trial.prepare(
      executor,
      kernel,
      example,
      kernel.checkedOutputs ?? CHECKED_OUTPUTS,
    );
    const { items, bytes } = kernel.work(problem);
    const rows: BenchRow[] = [];
    for (const variant of kernel.variants.filter((candidate) =>
      candidate.supports(gpu.info, problem),
    )) {
      const { name, tolerance } = variant;
      const error = await trial.error(variant);
      if (!(error <= tolerance)) {
        throw new GpuError(
          `${kernel.name}/${name} gives wrong results on ${gpu.info.name}: ` +
            `it is ${error} from the float64 twin, and ${tolerance} is allowed.`,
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
  const kernels = chosenKernels(params.kernel);
  const gpu = await context.gpu();
  const size = params.size ?? DEFAULT_SIZE[gpu.info.software ? 'software' : 'hardware'];
  if (!gpu.info.features.includes('timestamp-query')) {
    context.notice(`${gpu.info.name} has no timestamps, so times include the host's overhead.`);
  }
  const rows: BenchRow[] = [];
  for (const [index, kernel] of kernels.entries()) {
    context.progress('Timing kernels', index, kernels.length);
    rows.push(...(await benchKernel(context, gpu, kernel, size)));
  }
  return { size, kernels: rows };
}
