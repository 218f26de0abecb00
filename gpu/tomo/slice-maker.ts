import { bytesPerSample } from '../../main/common/samples.js';
import type { DeviceInfo } from '../core/device-info.js';
import type { Executor } from '../core/executor.js';
import { chooseVariant, type Kernel } from '../core/kernel.js';
import { pixelsOf } from './geometry.js';
import { SliceSolver, solverBuffers } from './iterative/slice-solver.js';
import { backprojectKernel } from './kernels/backproject.js';
import { exportKernel } from './kernels/export.js';
import { filterKernel } from './kernels/filter.js';
import { fourierKernel } from './kernels/fourier.js';
import type { SinogramProblem } from './kernels/padded-row.js';
import { ringKernel } from './kernels/rings.js';
import { stripeKernel } from './kernels/stripes.js';
import type { Recipe } from './recipe.js';

/** One kernel of the chain from sinograms to stored slices. It reads the output of the last. */
interface Step {
  /** The sizes of its output, and then of its working space. */
  buffers(): number[];
  compile?(executor: Executor): Promise<unknown>;
  run(executor: Executor, input: GPUBuffer, output: GPUBuffer): Promise<void>;
}

type Solve = (input: GPUBuffer, problem: SinogramProblem, output: GPUBuffer) => Promise<void>;

function stepOf<Problem>(
  kernel: Kernel<Problem>,
  problem: Problem,
  reads: string,
  device: DeviceInfo,
  wanted?: string,
): Step {
  const variant = chooseVariant(kernel, device, problem, wanted);
  const { name, type, length } = kernel.output(problem);
  return {
    buffers() {
      const scratch = Object.values(variant.plan(problem, device).scratch ?? {});
      return [
        length * bytesPerSample(type),
        ...scratch.filter((shape) => typeof shape === 'number'),
      ];
    },
    compile: (executor) => executor.compile(variant.plan(problem, device)),
    run: (executor, input, output) =>
      executor.run(kernel, problem, { [reads]: input, [name]: output }, variant),
  };
}

/** Undefined unless rings are removed. */
export function ringStep(
  { geometry, ringMedianWidth: medianWidth, ringMethod }: Recipe,
  firstPair: number,
  pairs: number,
  device: DeviceInfo,
): Step | undefined {
  if (medianWidth === undefined) return undefined;
  const sinograms = { geometry, firstPair, pairs };
  return ringMethod === 'all'
    ? stepOf(stripeKernel, sinograms, 'sinograms', device)
    : stepOf(ringKernel, { ...sinograms, medianWidth }, 'sinograms', device);
}

/** The chain for `pairs` pairs of slices, beginning at `firstPair` of a slab. */
function stepsOf(
  recipe: Recipe,
  firstPair: number,
  pairs: number,
  device: DeviceInfo,
  solve?: Solve,
): Step[] {
  const { geometry, method, iteration, variant, encoding, maskRadius } = recipe;
  const rings = ringStep(recipe, firstPair, pairs, device);
  const steps = rings ? [rings] : [];
  const sinograms = { geometry, firstPair: rings ? 0 : firstPair, pairs };
  if (iteration) {
    steps.push({
      buffers: () => [8 * pairs * pixelsOf(geometry), ...solverBuffers(recipe, iteration, pairs)],
      run: async (_, input, output) => solve?.(input, sinograms, output),
    });
  } else if (method === 'dfi') {
    steps.push(stepOf(fourierKernel, sinograms, 'sinograms', device, variant));
  } else {
    steps.push(
      stepOf(filterKernel, sinograms, 'sinograms', device),
      stepOf(backprojectKernel, { geometry, pairs }, 'filtered', device, variant),
    );
  }
  if (encoding.type !== 'float32' || maskRadius !== undefined) {
    const problem = { geometry, slices: 2 * pairs, encoding, maskRadius };
    steps.push(stepOf(exportKernel, problem, 'slices', device));
  }
  return steps;
}

/** The size of every buffer that a batch of `pairs` needs on the device. */
export function batchBuffers(recipe: Recipe, pairs: number, device: DeviceInfo): number[] {
  return stepsOf(recipe, 0, pairs, device).flatMap((step) => step.buffers());
}

/** Turns batches of sinograms on the device into slices in the output's encoding. */
export class SliceMaker {
  /** Of each slice of the latest batch, if the method is an iterative one. */
  residuals: number[][] | undefined;
  private readonly outputs: GPUBuffer[];
  private readonly solver: SliceSolver | undefined;

  constructor(
    private readonly executor: Executor,
    private readonly recipe: Recipe,
    batchPairs: number,
  ) {
    const steps = stepsOf(recipe, 0, batchPairs, executor.gpu.info);
    this.outputs = steps.map((step) => executor.arena.buffer('batch', step.buffers()[0]));
    const { iteration } = recipe;
    this.solver = iteration && new SliceSolver(executor, recipe, iteration, batchPairs);
    // Compiled while the first slab is read. A failure comes back when the step is run.
    void Promise.allSettled(steps.flatMap((step) => step.compile?.(executor) ?? []));
  }

  /** Submits a batch, and gives the buffer that holds its slices until the next is submitted. */
  async make(sinograms: GPUBuffer, firstPair: number, pairs: number): Promise<GPUBuffer> {
    const solve: Solve = async (own, problem, slices) => {
      this.residuals = await this.solver?.solve(own, problem.firstPair, pairs, slices);
    };
    const steps = stepsOf(this.recipe, firstPair, pairs, this.executor.gpu.info, solve);
    let input = sinograms;
    for (const [index, step] of steps.entries()) {
      await step.run(this.executor, input, this.outputs[index]);
      input = this.outputs[index];
    }
    return input;
  }
}
