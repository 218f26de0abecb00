import type { Gpu } from '../../../../gpu/core/device.js';
import { chooseVariant, DEFAULT_TOLERANCE, type Kernel } from '../../../../gpu/core/kernel.js';
import { kernelNamed, KERNELS } from '../../../../gpu/kernels.js';
import { GpuError } from '../../../common/errors.js';
import { saveTunings } from '../../../device/tunings.js';
import type { JobContext } from '../../context.js';
import { readSide } from '../ab/sides.js';
import { defaultSize, timeSides } from '../session.js';
import { jobSubject, tryTuning, withJobTrial } from './one-choice.js';
import type { TunedKernel, TuneParams, TuneResult } from './schema.js';

/** A variant replaces the best so far only if it is shown to be faster, or the best to be wrong. */
function tuneKernel(
  context: JobContext,
  params: TuneParams,
  gpu: Gpu,
  kernel: Kernel<unknown>,
  size: number,
): Promise<TunedKernel> {
  return withJobTrial(context, kernel, size, async (trial, enter) => {
    const { problem } = trial.example;
    const standard = chooseVariant(kernel, { ...gpu.info, tunings: [] }, problem);
    const others = kernel.variants.filter(
      (variant) =>
        variant !== standard &&
        variant.tolerance <= DEFAULT_TOLERANCE &&
        variant.supports(gpu.info, problem),
    );

    let best = standard;
    let gain = 1;
    const wrong = new Set<string>();
    for (const other of others) {
      const sides = { A: enter(best), B: enter(other) };
      const { verification, timing } = await timeSides(
        context,
        params,
        trial,
        sides,
        jobSubject(kernel, size),
      );
      for (const side of ['A', 'B'] as const) {
        const { fault } = verification.sides[side];
        if (fault) wrong.add(sides[side].label);
        if (fault)
          context.notice(
            `${kernel.name}/${sides[side].label} is wrong on ${gpu.info.name}: ${fault}.`,
          );
      }
      if (timing?.verdict === 'faster') gain *= timing.ratio;
      if (timing?.verdict === 'faster' || wrong.has(best.name)) best = other;
    }
    if (wrong.has(best.name))
      throw new GpuError(`No variant of ${kernel.name} is right on ${gpu.info.name}.`);
    return {
      kernel: kernel.name,
      variant: best.name,
      standard: standard.name,
      gain,
      wrong: [...wrong],
    };
  });
}

export async function run(params: TuneParams, context: JobContext): Promise<TuneResult> {
  const named = params.kernel?.split(',').map(kernelNamed);
  const gpu = await context.gpu();
  const size = params.size ?? defaultSize(gpu);
  if (named && params.variant !== undefined) {
    const side = await readSide(context, params.variant);
    return { size, kernels: [await tryTuning(context, params, named[0], size, side)] };
  }
  const kernels: TunedKernel[] = [];
  for (const kernel of params.reset ? [] : (named ?? KERNELS)) {
    if (kernel.variants.length > 1)
      kernels.push(await tuneKernel(context, params, gpu, kernel, size));
    else if (named) context.notice(`${kernel.name} has only one variant, and so nothing to tune.`);
  }
  const isReplaced = (tuning: { kernel: string; size: number }): boolean =>
    params.reset
      ? (named?.some(({ name }) => name === tuning.kernel) ?? true)
      : tuning.size === size && kernels.some(({ kernel }) => kernel === tuning.kernel);
  const kept = gpu.info.tunings?.filter((tuning) => !isReplaced(tuning)) ?? [];
  await saveTunings(gpu.info, [
    ...kept,
    ...kernels.map(({ kernel, variant }) => ({ kernel, size, variant })),
  ]);
  return { size, kernels };
}
