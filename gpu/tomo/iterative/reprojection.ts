// Measures each projection's sideways shift against the projections of a reconstruction, from coarse to fine.
import { dot, nearestCombination } from '../../../main/common/least-squares.js';
import { clamp, divideUp, meanOf, roundUp } from '../../../main/common/numbers.js';
import { viewBytes, viewSamples } from '../../../main/common/samples.js';
import type { Gpu } from '../../core/device.js';
import { withExecutor, type Executor } from '../../core/executor.js';
import { downloadBytes, Uploader } from '../../core/staging.js';
import { derivativeOf, halved, levelsOf, movedBack, toLevel } from '../center/filters.js';
import { NEAREST_SOURCE } from '../cone/beam.js';
import { ConeProjector, ParallelProjector, type Projector } from './projectors.js';
import { Cgls, Residuals } from './solvers.js';
import { bytesOf, Vectors } from './vectors.js';

/** Each level is aligned so often, or until the shifts change by less than so many of its columns. */
const PASSES = { most: 10, settled: 0.01 };
const ROUNDS = 12;
/** A level has no more columns than this multiple of the angles. A finer slice would follow each projection. */
const COLUMNS_PER_ANGLE = 1.5;
/** In a level's columns: no pass moves a projection further. */
const LONGEST_STEP = 1.5;
/** The slice follows a projection part of the way, so its shift is this many times what is seen. */
const OVERSHOOT = 1.2;
/** Slow movements are nearly consistent with some other slice, and yield only to steps that go on by this share. */
const MOMENTUM = 0.6;

export interface Alignment {
  /** In radians. */
  readonly angles: readonly number[];
  /** For each slice, the attenuation in each projection, all about one centre. A fan has one slice. */
  readonly sinograms: readonly (readonly Float32Array[])[];
  readonly center: number;
  /** The side of a slice that holds the sample. */
  readonly size: number;
  /** 1 / D, in columns. */
  readonly divergence: number;
}

function atLevel(alignment: Alignment, level: number): Alignment {
  if (level === 0) return alignment;
  const { sinograms, center, size, divergence } = atLevel(alignment, level - 1);
  return {
    ...alignment,
    sinograms: sinograms.map((profiles) => profiles.map(halved)),
    center: toLevel(center, 1),
    size: Math.ceil(size / 2),
    divergence: 2 * divergence,
  };
}

function projectorFor(
  { gpu }: Executor,
  { angles, sinograms, center, size, divergence }: Alignment,
  shifts: readonly number[],
): Projector {
  const centers = shifts.map((shift) => center + shift);
  const grid = { angles, centers, width: sinograms[0][0].length, size };
  if (divergence === 0) return new ParallelProjector(grid);
  // Four like rows, whose rays stay within eight slices.
  const cone = { divergence, middleRow: 1.5, middleSlice: 3.5 };
  const largest = Math.floor(1 / divergence / NEAREST_SOURCE);
  return new ConeProjector(
    { ...grid, ...cone, size: Math.min(size, largest) },
    { slices: 8, rows: 4, rowUnit: 4 },
    gpu.info,
  );
}

/** Slices side by side in fours, with the last repeated. */
function interleaved({ sinograms, angles }: Alignment): Float32Array {
  const samples = angles.length * sinograms[0][0].length;
  const values = new Float32Array(roundUp(sinograms.length, 4) * samples);
  for (let slice = 0; slice * samples < values.length; slice++) {
    let at = 4 * (slice >> 2) * samples + (slice % 4);
    for (const profile of sinograms[Math.min(slice, sinograms.length - 1)]) {
      for (const value of profile) values[(at += 4) - 4] = value;
    }
  }
  return values;
}

/** By how many columns each projection lies to the right of its reprojection. */
function shiftsFrom({ sinograms, angles }: Alignment, reprojected: ArrayLike<number>): number[] {
  return angles.map((_, angle) => {
    let [pull, strength] = [0, 0];
    sinograms.forEach((profiles, slice) => {
      const measured = profiles[angle];
      const first = 4 * ((slice >> 2) * angles.length + angle) * measured.length + (slice % 4);
      const model = measured.map((__, column) => reprojected[first + 4 * column]);
      // Slopes are compared, so that a changing beam does not count.
      const [own, expected] = [measured, model].map((profile) => derivativeOf(profile, 1));
      const [behind, ahead] = [-0.5, 0.5].map((shift) => movedBack(expected, shift));
      const bend = ahead.map((value, column) => value - behind[column]);
      pull += dot(expected, bend) - dot(own, bend);
      strength += dot(bend, bend);
    });
    return clamp((OVERSHOOT * pull) / strength || 0, -LONGEST_STEP, LONGEST_STEP);
  });
}

/** A sample that stands elsewhere would give the shifts a cosine and a sine. The mean stays. */
function withoutTranslation(shifts: readonly number[], angles: readonly number[]): number[] {
  const functions = [angles.map(() => 1), angles.map(Math.cos), angles.map(Math.sin)];
  const fit = nearestCombination(functions, shifts);
  const [ones, ...others] = functions;
  const apart = nearestCombination(others, ones).map((part) => 1 - part);
  const mean = dot(apart, shifts) / dot(apart, apart) || 0;
  return shifts.map((shift, at) => shift - fit[at] + mean);
}

async function alignLevel(
  executor: Executor,
  alignment: Alignment,
  start: readonly number[],
): Promise<readonly number[]> {
  const quads = divideUp(alignment.sinograms.length, 4);
  const vectors = new Vectors(executor, quads, alignment.divergence !== 0);
  const shapes = projectorFor(executor, alignment, start).dataShapes(quads);
  const [data, reprojected] = [0, 1].map(() => vectors.lasting(shapes));
  await new Uploader(executor, data[0].buffer).send(viewBytes(interleaved(alignment)));

  const iteration = {
    method: 'cgls',
    rounds: ROUNDS,
    weight: 0,
    isNonnegative: true,
    margin: 0,
  } as const;
  let [shifts, moves] = [start, start.map(() => 0)];
  for (let pass = 0; pass < PASSES.most; pass++) {
    const projector = projectorFor(executor, alignment, shifts);
    const residuals = new Residuals(vectors, quads, ROUNDS);
    const images = await new Cgls({ vectors, projector, iteration }).solve(data, residuals);
    await projector.project(executor, images, reprojected);
    vectors.giveBack(images);
    const bytes = await downloadBytes(executor, reprojected[0].buffer, bytesOf(reprojected[0]));
    const steps = withoutTranslation(
      shiftsFrom(alignment, viewSamples('float32', bytes)),
      alignment.angles,
    );
    moves = steps.map((step, at) => step + MOMENTUM * moves[at]);
    shifts = shifts.map((shift, at) => shift + moves[at]);
    if (meanOf(moves.map((move) => move ** 2)) < PASSES.settled ** 2) break;
  }
  return shifts;
}

/** In columns, to be added to the centre. */
export async function shiftsByReprojection(
  gpu: Gpu,
  signal: AbortSignal | undefined,
  alignment: Alignment,
  onLevel: (done: number, total: number) => void,
): Promise<number[]> {
  const { angles, sinograms } = alignment;
  const { length: width } = sinograms[0][0];
  const coarsest = levelsOf(width) - 1;
  const finest = clamp(
    Math.ceil(Math.log2(width / angles.length / COLUMNS_PER_ANGLE)),
    0,
    coarsest,
  );
  let shifts = angles.map(() => 0);
  for (let level = coarsest; level >= finest; level--) {
    onLevel(coarsest - level, coarsest - finest + 1);
    const start = shifts.map((shift) => shift / 2 ** level);
    const found = await withExecutor(gpu, signal, (executor) =>
      alignLevel(executor, atLevel(alignment, level), start),
    );
    shifts = found.map((shift) => shift * 2 ** level);
  }
  return shifts;
}
