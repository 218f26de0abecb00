import { bytesPerSample } from '../../main/common/samples.js';
import type { DeviceInfo } from '../core/device-info.js';
import type { Executor } from '../core/executor.js';
import { chooseVariant, type Kernel, type Plan } from '../core/kernel.js';
import { backprojectKernel } from './kernels/backproject.js';
import { exportKernel } from './kernels/export.js';
import { filterKernel } from './kernels/filter.js';
import { fourierKernel } from './kernels/fourier.js';
import { ringKernel } from './kernels/rings.js';
import { stripeKernel } from './kernels/stripes.js';
import type { Recipe } from './recipe.js';

/** One kernel of the chain from sinograms to stored slices. It reads the output of the last. */
interface Step {
  readonly outputBytes: number;
  plan(): Plan;
  run(executor: Executor, input: GPUBuffer, output: GPUBuffer): Promise<void>;
}

/** The chain for `pairs` pairs of slices, beginning at `firstPair` of a slab. */
function stepsOf(recipe: Recipe, firstPair: number, pairs: number, device: DeviceInfo): Step[] {
  const { geometry, method, ringMedianWidth, encoding, maskRadius } = recipe;
  const steps: Step[] = [];
  const add = <Problem>(
    kernel: Kernel<Problem>,
    problem: Problem,
    reads: string,
    wanted?: string,
  ): void => {
    const variant = chooseVariant(kernel, device, problem, wanted);
    const { name, type, length } = kernel.output(problem);
    steps.push({
      outputBytes: length * bytesPerSample(type),
      plan: () => variant.plan(problem, device),
      run: (executor, input, output) =>
        executor.run(kernel, problem, { [reads]: input, [name]: output }, variant),
    });
  };

  let sinograms = { geometry, firstPair, pairs };
  if (ringMedianWidth !== undefined) {
    if (recipe.ringMethod === 'all') add(stripeKernel, sinograms, 'sinograms');
    else add(ringKernel, { ...sinograms, medianWidth: ringMedianWidth }, 'sinograms');
    sinograms = { ...sinograms, firstPair: 0 };
  }
  if (method === 'dfi') {
    add(fourierKernel, sinograms, 'sinograms', recipe.variant);
  } else {
    add(filterKernel, sinograms, 'sinograms');
    add(backprojectKernel, { geometry, pairs }, 'filtered', recipe.variant);
  }
  if (encoding.type !== 'float32' || maskRadius !== undefined) {
    add(exportKernel, { geometry, slices: 2 * pairs, encoding, maskRadius }, 'slices');
  }
  return steps;
}

/** The size of every buffer that a batch of `pairs` needs on the device. */
export function batchBuffers(recipe: Recipe, pairs: number, device: DeviceInfo): number[] {
  return stepsOf(recipe, 0, pairs, device).flatMap((step) => {
    const scratch = Object.values(step.plan().scratch ?? {});
    return [step.outputBytes, ...scratch.filter((shape) => typeof shape === 'number')];
  });
}

/** Turns batches of sinograms on the device into slices in the output's encoding. */
export class SliceMaker {
  private readonly outputs: GPUBuffer[];

  constructor(
    private readonly executor: Executor,
    private readonly recipe: Recipe,
    batchPairs: number,
  ) {
    const steps = stepsOf(recipe, 0, batchPairs, executor.gpu.info);
    this.outputs = steps.map((step) => executor.arena.buffer('batch', step.outputBytes));
    // Compiled while the first slab is read. A failure comes back when the step is run.
    void Promise.allSettled(steps.map((step) => executor.compile(step.plan())));
  }

  /** Submits a batch, and gives the buffer that holds its slices until the next is submitted. */
  async make(sinograms: GPUBuffer, firstPair: number, pairs: number): Promise<GPUBuffer> {
    const steps = stepsOf(this.recipe, firstPair, pairs, this.executor.gpu.info);
    let input = sinograms;
    for (const [index, step] of steps.entries()) {
      await step.run(this.executor, input, this.outputs[index]);
      input = this.outputs[index];
    }
    return input;
  }
}
