// A calibrant's frame on the device, and the kernels that are run on it.
import { quantileOfSorted, sumOf } from '../../../main/common/numbers.js';
import { viewSamples } from '../../../main/common/samples.js';
import type { Buffers, Executor } from '../../core/executor.js';
import type { Kernel } from '../../core/kernel.js';
import { Readback, uploadArray } from '../../core/staging.js';
import type { FrameShape } from '../geometry.js';
import {
  coneKernel,
  pointTable,
  poseAt,
  poseTable,
  type FittedPose,
  type Fitting,
} from './kernels/cones.js';
import { isHole } from './kernels/holes.js';
import { pieceTable, profileKernel, type Piece } from './kernels/profiles.js';
import {
  areaOf,
  cellsOf,
  ridgeKernel,
  shrinkKernel,
  shrunkShape,
  type ShrinkProblem,
} from './kernels/ridges.js';
import type { Point, Pose } from './pose.js';

/** The finest level has about so many pixels at most, and each next one a quarter of them. */
const LEVELS = { mostPixels: 1.5e6, count: 4, leastSide: 20 };
/** In sides of the detector. */
const LEAST_RANGE = 0.08;
const SAMPLES = 20_000;

/** It has HOLE where a pixel is left out. */
export interface Image extends FrameShape {
  readonly values: Float32Array;
}

/** The output of the kernel `ridges` at one scale. */
export interface RidgeLevel {
  /** The frame's pixels along a side of one of its own. */
  readonly step: number;
  readonly cells: FrameShape;
  readonly ridges: Float32Array;
}

export interface Trial {
  readonly start: Pose;
  /** For each group, tan θ, or 0 if that is free. */
  readonly targets: readonly number[];
}

/** The scale turns logarithmic above most of the background. */
function scaleOf({ values }: Image): Pick<ShrinkProblem, 'low' | 'knee'> {
  const stride = Math.max(values.length / SAMPLES + Math.SQRT1_2, 1);
  const sample = new Float32Array(Math.floor(values.length / stride))
    .map((_, at) => values[Math.floor(at * stride)])
    .filter((value) => !isHole(value))
    .sort();
  const [low, ...others] = [0.05, 0.75, 0.99, 1].map((share) => quantileOfSorted(sample, share));
  return { low: low || 0, knee: (others.find((value) => value > low) ?? low) - low || 1 };
}

export class FrameOnDevice {
  private readonly readback: Readback;

  private constructor(
    private readonly executor: Executor,
    readonly image: Image,
    private readonly buffer: GPUBuffer,
  ) {
    this.readback = new Readback(executor);
  }

  static async upload(executor: Executor, image: Image): Promise<FrameOnDevice> {
    const shape = { height: image.height, width: image.width };
    executor.expect(coneKernel, {
      trials: 1,
      groups: 1,
      rounds: 1,
      softness: 1,
      isFirm: false,
      leastRange: 1,
    });
    executor.expect(ridgeKernel, shape);
    executor.expect(profileKernel, { ...shape, pieces: 1, pixels: 1 });
    return new FrameOnDevice(executor, image, await uploadArray(executor, image.values));
  }

  /** The finest first. */
  async levels(): Promise<RidgeLevel[]> {
    const { executor, image } = this;
    const factor = Math.ceil(Math.sqrt(areaOf(image) / LEVELS.mostPixels));
    let problem = { height: image.height, width: image.width, factor, ...scaleOf(image) };
    let source = this.buffer;
    const levels: RidgeLevel[] = [];
    for (let step = factor; levels.length < LEVELS.count; step *= 2) {
      const shape = shrunkShape(problem);
      if (Math.min(shape.height, shape.width) < LEVELS.leastSide) break;
      const shrunk = executor.arena.buffer('shrunk', 4 * areaOf(shape));
      await executor.run(shrinkKernel, problem, { image: source, shrunk });
      const ridges = await this.outputOf(ridgeKernel, shape, { image: shrunk });
      levels.push({ step, cells: cellsOf(shape), ridges });
      [problem, source] = [{ ...shape, factor: 2, low: 0, knee: 0 }, shrunk];
    }
    return levels;
  }

  async fit(
    groups: readonly (readonly Point[])[],
    trials: readonly Trial[],
    fitting: Fitting,
  ): Promise<FittedPose[]> {
    if (trials.length === 0) return [];
    const leastRange = LEAST_RANGE * Math.max(this.image.height, this.image.width);
    const fits = await this.outputOf(
      coneKernel,
      { ...fitting, groups: groups.length, trials: trials.length, leastRange },
      {},
      {
        points: pointTable(groups),
        starts: poseTable(trials.map(({ start }) => start)),
        targets: Float32Array.from(trials.flatMap(({ targets }) => targets)),
      },
    );
    return trials.map((_, trial) => poseAt(fits, trial));
  }

  profiles(pieces: readonly Piece[]): Promise<Float32Array> {
    if (pieces.length === 0) return Promise.resolve(new Float32Array());
    const { height, width } = this.image;
    const pixels =
      sumOf(pieces.map(({ halfLength, reach }) => 4 * halfLength * reach)) / pieces.length;
    const problem = { height, width, pieces: pieces.length, pixels };
    return this.outputOf(
      profileKernel,
      problem,
      { image: this.buffer },
      { pieces: pieceTable(pieces) },
    );
  }

  private async outputOf<Problem>(
    kernel: Kernel<Problem>,
    problem: Problem,
    buffers: Buffers,
    tables: Readonly<Record<string, Float32Array>> = {},
  ): Promise<Float32Array> {
    const { arena } = this.executor;
    const { name, length } = kernel.output(problem);
    const own: Record<string, GPUBuffer> = { [name]: arena.buffer(name, 4 * length) };
    for (const [key, values] of Object.entries(tables)) own[key] = arena.table(key, values);
    await this.executor.run(kernel, problem, { ...buffers, ...own });
    const [bytes] = await this.readback.read([{ source: own[name], bytes: 4 * length }]);
    for (const buffer of Object.values(own)) arena.free(buffer);
    return viewSamples('float32', bytes) as Float32Array;
  }
}
