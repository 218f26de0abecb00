// Least squares with a penalty on each slice's total variation, by FISTA (Beck and Teboulle, 2009).
//
// The residual is weighted by a ramp, which makes A'WA nearly the identity wherever there are data.
// So a round gains as much as a filtered back projection, and the weight is in the slice's own unit.
import { cut, lengthOf, meanOf, upTo } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import { viewSamples } from '../../../main/common/samples.js';
import { downloadBytes } from '../../core/staging.js';
import {
  flowKernel,
  gainsOf,
  sharpenKernel,
  smoothKernel,
  type CappedRamp,
} from './image-kernels.js';
import type { ParallelProjector } from './projectors.js';
import { findResidual, floorOf, type Residuals, type Solver, type Solving } from './solvers.js';
import { bytesOf, type Vector } from './vectors.js';

/** Steps on the dual problem in each round. They go on from the last round's. */
const SMOOTHING_STEPS = 8;
/** The largest eigenvalue is found by so many rounds from noise, which leave it too low by less than this factor. */
const POWER = { rounds: 10, margin: 1.1 };
/** A prime, so that the repeats of the noise make no pattern. */
const NOISE_ELEMENTS = 65521;
/** At `weight` 1: these shares of a slice's usual attenuation, and of its noise after filtered back projection. */
const PENALTY = { signal: 0.02, noise: 0.6 };
/** The mean size of the second differences of noise, in standard deviations. */
const ROUGHNESS_OF_NOISE = Math.sqrt(12 / Math.PI);

export class TotalVariation implements Solver {
  private readonly ramp: CappedRamp;
  private stepLength: number | undefined;

  /** `gain` is the angle, in radians, that a projection usually stands for. */
  constructor(
    private readonly solving: Solving<ParallelProjector>,
    gain: number,
  ) {
    const { width, size } = solving.projector.grid;
    // Beyond that, a single projection would overshoot.
    this.ramp = { width, gain, most: 1 / size };
  }

  async solve(data: Vector, residuals: Residuals): Promise<Vector> {
    const { vectors, projector, iteration } = this.solving;
    const stepLength = (this.stepLength ??= await this.findStepLength());
    const [shape] = projector.imageShapes(data[0].quads);
    let [images, last] = [0, 1].map(() => vectors.zeros([shape]));
    const step = vectors.zeros([shape]);
    const flows = [0, 1].map(() => vectors.zeros([{ ...shape, length: 2 * shape.length }]));
    let [residual, lastResidual] = [await vectors.copyOf(data), await vectors.copyOf(data)];
    await vectors.addUp(data, vectors.totals('squares'));
    await vectors.addUp(data, vectors.totals('roughness'), true);

    await residuals.note(residual);
    for (let round = 0; round < iteration.rounds; round++) {
      // The residual of the extrapolated images is the same extrapolation of the residuals.
      const momentum = Math.max(round - 1, 0) / (round + 2);
      const factors = [1 + momentum, -momentum] as const;
      await vectors.combine(last, { first: images, second: last, factors });
      await vectors.combine(lastResidual, { first: residual, second: lastResidual, factors });
      await this.sharpenAndBackProject(lastResidual, step);
      await vectors.combine(step, { first: last, second: step, factors: [1, stepLength] });
      await this.smooth(step, flows, last, stepLength);
      await findResidual(this.solving, last, data, lastResidual);
      [images, last, residual, lastResidual] = [last, images, lastResidual, residual];
      await residuals.note(residual);
    }
    vectors.giveBack(last, step, ...flows, residual, lastResidual);
    return images;
  }

  private async sharpenAndBackProject(data: Vector, images: Vector): Promise<void> {
    const { vectors, projector } = this.solving;
    const weighted = vectors.zeros(data);
    const problem = { ramp: this.ramp, lines: data[0].quads * projector.grid.angles.length };
    const buffers = { rows: data[0].buffer, sharpened: weighted[0].buffer };
    await vectors.executor.run(sharpenKernel, problem, buffers);
    await projector.backProject(vectors.executor, weighted, images);
    vectors.giveBack(weighted);
  }

  /** What the root of a sinogram's squares, and its roughness, add to its slice's weight. */
  private weighting(stepLength: number): [number, number] {
    const { projector, iteration } = this.solving;
    const { angles, width } = projector.grid;
    const samples = angles.length * width;
    const noiseGain = Math.sqrt(angles.length * meanOf(gainsOf(this.ramp).map((own) => own ** 2)));
    const scale = iteration.weight * stepLength;
    return [
      (scale * PENALTY.signal) / Math.sqrt(samples) / width,
      (scale * PENALTY.noise * noiseGain) / ROUGHNESS_OF_NOISE / samples,
    ];
  }

  private async smooth(
    [rough]: Vector,
    flows: Vector[],
    [smoothed]: Vector,
    stepLength: number,
  ): Promise<void> {
    const { vectors, projector, iteration } = this.solving;
    const problem = {
      size: projector.grid.size,
      quads: rough.quads,
      floor: floorOf(iteration),
      weighting: this.weighting(stepLength),
    };
    const buffers = (): Record<string, GPUBuffer> => ({
      images: rough.buffer,
      flows: flows[0][0].buffer,
      nextFlows: flows[1][0].buffer,
      squares: vectors.totals('squares'),
      roughness: vectors.totals('roughness'),
      smoothed: smoothed.buffer,
    });
    for (let step = 0; step < SMOOTHING_STEPS; step++) {
      await vectors.executor.run(flowKernel, problem, buffers());
      flows.reverse();
    }
    await vectors.executor.run(smoothKernel, problem, buffers());
  }

  /** One over the largest eigenvalue of A'WA. */
  private async findStepLength(): Promise<number> {
    const { vectors, projector } = this.solving;
    const { executor } = vectors;
    const images = vectors.zeros(projector.imageShapes(1));
    const data = vectors.zeros(projector.dataShapes(1));
    const start = executor.arena.table('noise', noise(4 * NOISE_ELEMENTS, -1, 1, 1));
    executor.submit((encoder) => {
      for (const piece of cut(upTo(bytesOf(images[0])), start.size))
        encoder.copyBufferToBuffer(start, 0, images[0].buffer, piece.start, lengthOf(piece));
    });
    const squares: number[] = [];
    for (let round = 0; round < POWER.rounds; round++) {
      await projector.project(executor, images, data);
      await this.sharpenAndBackProject(data, images);
      if (round < POWER.rounds - 2) continue;
      await vectors.addUp(images, vectors.totals('squares'));
      const totals = await downloadBytes(executor, vectors.totals('squares'), 16);
      squares.push(meanOf(viewSamples('float32', totals)));
    }
    vectors.giveBack(images, data);
    return Math.sqrt(squares[0] / squares[1]) / POWER.margin;
  }
}
