// Filters along one detector row.
import { clamp, median, sumOf } from '../../../main/common/numbers.js';

/** Of the Gaussian with which each level of a pyramid is differentiated, in that level's columns. */
const SIGMA = 1.3;
const REACH = 4;
const TAPS = 2 * REACH + 2;
/** A derivative this near to either end of a row is spoilt by it, and is set to 0. */
export const MARGIN = 3;
/** A pyramid has no narrower level. */
const LEAST_WIDTH = 20;
/** A pixel is a speck if it is this many median deviations from its neighbours' median. */
const SPECK_DEVIATIONS = 8;
/** A step is this many median bends from the median of the slopes within this reach. */
const STEP = { deviations: 4, reach: 6 };
/** The median deviation is taken from about this many columns. */
const SAMPLED_COLUMNS = 64;

/** The first or second derivative of a smoothed profile, `fraction` of a column further on. */
export function derivativeOf(profile: Float32Array, order: 1 | 2, fraction = 0): Float32Array {
  const taps = new Float64Array(TAPS);
  for (let tap = 0; tap < taps.length; tap++) {
    const distance = (tap - REACH - fraction) / SIGMA;
    const shape = order === 1 ? distance : (distance * distance - 1) / SIGMA;
    taps[tap] = shape * Math.exp(-0.5 * distance * distance);
  }
  // The beam's level must not come through, so the taps add up to exactly 0.
  taps[REACH] -= sumOf(taps);
  const padded = new Float32Array(profile.length + taps.length);
  padded
    .fill(profile[0], 0, REACH)
    .fill(profile[profile.length - 1], REACH)
    .set(profile, REACH);
  const derivative = new Float32Array(profile.length);
  for (let column = MARGIN; column < profile.length - MARGIN; column++) {
    let sum = 0;
    for (let tap = 0; tap < TAPS; tap++) sum += taps[tap] * padded[column + tap];
    derivative[column] = sum;
  }
  return derivative;
}

/** Half as many columns. Column k lies where 2 k + 0.5 did. */
export function halved(profile: Float32Array): Float32Array {
  const last = profile.length - 1;
  const half = new Float32Array(profile.length >> 1);
  for (let column = 0; column < half.length; column++) {
    const outer = profile[Math.max(2 * column - 1, 0)] + profile[Math.min(2 * column + 2, last)];
    half[column] = (outer + 3 * (profile[2 * column] + profile[2 * column + 1])) / 8;
  }
  return half;
}

/** How many levels a pyramid has, the profile itself included. */
export function levelsOf(width: number): number {
  return 1 + Math.max(Math.floor(Math.log2(width / LEAST_WIDTH)), 0);
}

/** A column of level 0 among those of another level. */
export function toLevel(column: number, level: number): number {
  return (column + 0.5) / 2 ** level - 0.5;
}

export function fromLevel(column: number, level: number): number {
  return (column + 0.5) * 2 ** level - 0.5;
}

function medianOfThree(a: number, b: number, c: number): number {
  return Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
}

/** Without zingers and faulty columns, which would each mirror themselves. */
export function withoutSpecks(profile: Float32Array): Float32Array {
  const medians = profile.slice();
  for (let column = 2; column < profile.length - 2; column++) {
    const a = profile[column - 2];
    const b = profile[column - 1];
    const c = profile[column + 1];
    const d = profile[column + 2];
    const low = Math.max(Math.min(a, b), Math.min(c, d));
    const high = Math.min(Math.max(a, b), Math.max(c, d));
    medians[column] = medianOfThree(low, high, profile[column]);
  }
  const deviations: number[] = [];
  const stride = Math.ceil(profile.length / SAMPLED_COLUMNS);
  for (let column = 1; column < profile.length - 1; column += stride) {
    deviations.push(Math.abs(profile[column] - (profile[column - 1] + profile[column + 1]) / 2));
  }
  const limit = SPECK_DEVIATIONS * median(deviations);
  for (let column = 0; column < profile.length; column++) {
    if (Math.abs(profile[column] - medians[column]) <= limit) medians[column] = profile[column];
  }
  return medians;
}

/**
 * Without the steps that stand out from the slopes around them, such as a blemish's edges. It treats
 * both directions alike, and so keeps any symmetry. Undefined if there are none.
 */
export function withoutSteps(profile: Float32Array): Float32Array | undefined {
  const slopes = profile.subarray(1).map((value, column) => value - profile[column]);
  const bends = slopes.subarray(1).map((slope, column) => Math.abs(slope - slopes[column]));
  const limit = STEP.deviations * median(bends);
  const mended = new Float32Array(profile.length);
  let found = 0;
  slopes.forEach((slope, column) => {
    const near = slopes.subarray(Math.max(column - STEP.reach, 0), column + STEP.reach + 1);
    const usual = Math.abs(slope) > limit ? median(near) : slope;
    const isStep = Math.abs(slope - usual) > limit;
    mended[column + 1] = mended[column] + (isStep ? usual : slope);
    found += Number(isStep);
  });
  return found > 0 ? mended : undefined;
}

/** Catmull-Rom interpolation, with the ends repeated. */
export function cubicAt(values: ArrayLike<number>, position: number): number {
  const last = values.length - 1;
  const whole = Math.floor(position);
  const t = position - whole;
  const a = values[clamp(whole - 1, 0, last)];
  const b = values[clamp(whole, 0, last)];
  const c = values[clamp(whole + 1, 0, last)];
  const d = values[clamp(whole + 2, 0, last)];
  return b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

/** What was at column t + shift comes to column t. */
export function movedBack(profile: Float32Array, shift: number): Float32Array {
  const moved = new Float32Array(profile.length);
  for (let column = 0; column < moved.length; column++) {
    moved[column] = cubicAt(profile, column + shift);
  }
  return moved;
}

export function weightedSum(
  profiles: readonly Float32Array[],
  weights: readonly number[],
): Float32Array {
  const sum = new Float32Array(profiles[0].length);
  profiles.forEach((profile, index) => {
    const weight = weights[index];
    for (let column = 0; column < sum.length; column++) sum[column] += weight * profile[column];
  });
  return sum;
}

export function meanProfile(profiles: readonly Float32Array[]): Float32Array {
  return weightedSum(profiles, new Array<number>(profiles.length).fill(1 / profiles.length));
}
