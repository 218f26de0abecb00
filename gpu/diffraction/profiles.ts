// From the kernels' sums to intensities and their errors, and arithmetic on those.
import { InputError } from '../../main/common/errors.js';
import { NORM_UNITS } from './kernels/batch.js';
import { BIN_FIELDS, BIN_FLOATS } from './kernels/gather.js';
import { RING_FIELDS, ringSum } from './kernels/integrate.js';
import type { RingTotals } from './ring-totals.js';

/** One frame's bins. An empty bin has 0 in all three. */
export interface Profile {
  readonly intensity: Float64Array;
  readonly sigma: Float64Array;
  /** Pixels; a fraction if they are split. */
  readonly count: Float64Array;
  /** What the signal was divided by, if that was asked for. */
  readonly norm?: Float64Array;
}

export function emptyProfile(bins: number): Profile {
  const zeros = (): Float64Array => new Float64Array(bins);
  return { intensity: zeros(), sigma: zeros(), count: zeros() };
}

export function setBin(
  profile: Profile,
  bin: number,
  signal: number,
  variance: number,
  norm: number,
  count: number,
): void {
  const isEmpty = !(count > 0 && norm > 0);
  profile.intensity[bin] = isEmpty ? 0 : signal / norm;
  profile.sigma[bin] = isEmpty ? 0 : Math.sqrt(variance) / norm;
  profile.count[bin] = isEmpty ? 0 : count;
  if (profile.norm) profile.norm[bin] = norm;
}

/** Reads one frame of the integrate kernel's output. */
export function readRingSums(words: Uint32Array, totals: RingTotals, profile: Profile): void {
  const bins = totals.pixels.length;
  const sum = (field: number, ring: number): number => ringSum(words, bins, field, ring);
  for (let ring = 0; ring < bins; ring++) {
    const signal = sum(RING_FIELDS.signal, ring);
    const variance = signal + sum(RING_FIELDS.zeros, ring);
    const norm = (totals.norm[ring] - sum(RING_FIELDS.lostNorm, ring)) / NORM_UNITS;
    const count = totals.pixels[ring] - sum(RING_FIELDS.lostPixels, ring);
    setBin(profile, ring, signal, variance, norm, count);
  }
}

/** Reads one frame of the gather kernel's output. */
export function readBinSums(floats: Float32Array, profile: Profile, frameName: () => string): void {
  const { intensity, sigma, count } = profile;
  const { signal: signalAt, variance: varianceAt, norm: normAt, count: countAt } = BIN_FIELDS;
  // A sum of float32s is finite in float64 if they all are.
  let check = 0;
  for (let bin = 0, at = 0; bin < count.length; bin++, at += BIN_FLOATS) {
    const signal = floats[at + signalAt];
    const variance = floats[at + varianceAt];
    const norm = floats[at + normAt];
    const pixels = floats[at + countAt];
    check += signal + variance;
    if (pixels > 0 && norm > 0) {
      intensity[bin] = signal / norm;
      sigma[bin] = Math.sqrt(variance) / norm;
      count[bin] = pixels;
    } else {
      intensity[bin] = sigma[bin] = count[bin] = 0;
    }
  }
  profile.norm?.set(profile.norm.map((_, bin) => floats[bin * BIN_FLOATS + normAt]));
  if (Number.isFinite(check)) return;
  throw new InputError(
    `The values of ${frameName()} are too large to add up. Leave them out with --saturation.`,
  );
}

export function scaleProfile({ intensity, sigma }: Profile, factor: number): void {
  if (factor === 1) return;
  for (let bin = 0; bin < intensity.length; bin++) {
    intensity[bin] *= factor;
    sigma[bin] *= Math.abs(factor);
  }
}

export type SumState = readonly ArrayLike<number>[];

/** Making a typed array sets off the collector. Only beyond so many bins does a plain one cost more. */
const MOST_PLAIN_BINS = 2 ** 14;

/** Adds up profiles whose errors are independent. */
export class ProfileSum {
  private readonly intensity: Float64Array;
  private readonly variance: Float64Array;
  private readonly count: Float64Array;
  /** How many profiles had pixels in each bin. */
  readonly terms: Float64Array;

  constructor(bins: number) {
    this.intensity = new Float64Array(bins);
    this.variance = new Float64Array(bins);
    this.count = new Float64Array(bins);
    this.terms = new Float64Array(bins);
  }

  add({ intensity, sigma, count }: Profile): void {
    const { intensity: intensities, variance: variances, count: counts, terms } = this;
    for (let bin = 0; bin < count.length; bin++) {
      // An empty bin holds nothing else either.
      if (count[bin] === 0) continue;
      intensities[bin] += intensity[bin];
      variances[bin] += sigma[bin] * sigma[bin];
      counts[bin] += count[bin];
      terms[bin]++;
    }
  }

  /** Gives what has been added, and begins again from zero. */
  take(): SumState {
    return this.arrays().map((array) => {
      const values = array.length > MOST_PLAIN_BINS ? array.slice() : Array.from(array);
      array.fill(0);
      return values;
    });
  }

  addState(state: SumState): void {
    this.arrays().forEach((array, field) => {
      const values = state[field];
      for (let bin = 0; bin < array.length; bin++) array[bin] += values[bin];
    });
  }

  total(): Profile {
    const { intensity, variance, count } = this;
    const sigma = new Float64Array(variance.length);
    for (let bin = 0; bin < sigma.length; bin++) sigma[bin] = Math.sqrt(variance[bin]);
    return { intensity: intensity.slice(), sigma, count: count.slice() };
  }

  mean(): Profile {
    const { intensity, sigma, count } = this.total();
    const perTerm = (value: number, bin: number): number => value / Math.max(this.terms[bin], 1);
    return { intensity: intensity.map(perTerm), sigma: sigma.map(perTerm), count };
  }

  private arrays(): Float64Array[] {
    return [this.intensity, this.variance, this.count, this.terms];
  }
}

/**
 * Takes a background off, `times` over in each bin if the profile is a sum: the one background's
 * error then adds up linearly. A bin that is empty in either becomes empty.
 */
export function subtractBackground(
  profile: Profile,
  background: Profile,
  times?: Float64Array,
): void {
  const { intensity, sigma, count } = profile;
  for (let bin = 0; bin < count.length; bin++) {
    const factor = times ? times[bin] : 1;
    const isEmpty = count[bin] === 0 || background.count[bin] === 0;
    intensity[bin] = isEmpty ? 0 : intensity[bin] - factor * background.intensity[bin];
    sigma[bin] = isEmpty ? 0 : Math.sqrt(sigma[bin] ** 2 + (factor * background.sigma[bin]) ** 2);
    if (isEmpty) count[bin] = 0;
  }
}
