// Measures how the values scatter from pixel to pixel, to tell photon counts from anything else.
import type { ValidRange } from '../../../../gpu/diffraction/kernels/batch.js';
import type { Detector } from '../../../../gpu/diffraction/map-request.js';
import { photonSignal, type Noise } from '../../../../gpu/diffraction/noise.js';
import { meanOf, median, quantileOfSorted } from '../../../common/numbers.js';
import { holdsIntegers } from '../open-measurement.js';
import type { Sample } from './sample.js';
import { tilesOf, type Tile } from './tiles.js';

const FEWEST_TILES = 4;
/** Counts have a variance within these multiples of their mean. */
const COUNTING = { least: 0.45, leastOverDark: 0.6, most: 2 };
/** A smooth pattern differs less than this between neighbours, as a share of the variance further apart. */
const SMOOTH = 0.05;
/** Below this correlation of neighbours they count as independent. */
const LEAST_CORRELATION = 0.15;
/** With such a share of negative values, their size gives the read noise. */
const LEAST_NEGATIVE = 0.05;
/** Single photons lie this many read noises above 0, and there must be so many of them. */
const PHOTONS = { noises: 5, fewest: 20 };
/** Floats that show nothing but read noise get a gain of this share of it. */
const BLANK_GAIN = 0.05;
/** In square photons: no pixel's variance is taken to be less. */
const LEAST_FLOOR = 1e-4;
/** In standard errors, which are too small since a pixel may be counted several times. */
const SKEW_ERRORS = 10;
const OUTLIER_SIGMAS = 4;
/** Noise leaves no greater share of the pixels equal to the next. */
const MOST_REPEATS = 0.7;

export interface MeasuredNoise extends Noise {
  /** The variance over that of as many photons as the values say. */
  readonly excess: number;
  /** The gain by which outliers are judged. Over a pedestal it is higher than the one that gives the variance. */
  readonly outlierGain: number;
}

/** Undefined if none was found. */
export function readNoiseOf({ gain, floor }: Noise): number | undefined {
  return floor > LEAST_FLOOR * gain ** 2 ? Math.sqrt(floor) : undefined;
}

/** Rings and spots only ever add to a tile's variance. */
function lowQuartile(values: ArrayLike<number>): number {
  return quantileOfSorted(Float64Array.from(values).sort(), 0.25);
}

/** The value of single photons, if they stand apart from the read noise. */
function photonPeak(signals: readonly number[], readNoise: number): number | undefined {
  const lit = signals.filter((signal) => signal > PHOTONS.noises * readNoise);
  if (lit.length < PHOTONS.fewest) return undefined;
  const near = (middle: number, reach: number): number[] =>
    signals.filter((signal) => Math.abs(signal - middle) < reach);
  const guess = lowQuartile(lit);
  const peak = near(guess, guess / 8);
  return near(guess / 2, guess / 8).length < peak.length / 2
    ? median(near(guess, guess / 3))
    : undefined;
}

/** A figure over the mean, in the tiles where that is no outlier. */
function usualRatio(tiles: readonly Tile[], above: (tile: Tile) => number): number {
  const limit = 2.5 * lowQuartile(tiles.map((tile) => above(tile) / tile.mean));
  const usual = tiles.filter((tile) => above(tile) / tile.mean <= limit);
  return meanOf(usual.map((tile) => above(tile) / tile.mean));
}

/** Read noise is symmetric, so the third moment is the photons' alone. NaN if it shows none. */
function sparseGain(signals: readonly number[]): number {
  const mean = meanOf(signals);
  const moment = (power: number): number =>
    meanOf(signals.map((signal) => (signal - mean) ** power));
  const error = Math.sqrt((6 * moment(2) ** 3) / signals.length);
  return moment(3) > SKEW_ERRORS * error ? Math.sqrt(moment(3) / mean) : NaN;
}

function gainOf(tiles: readonly Tile[], signals: readonly number[], isFloat: boolean): number {
  const negatives = signals.filter((signal) => signal < 0);
  const hasReadNoise = negatives.length > LEAST_NEGATIVE * signals.length;
  const readNoise = hasReadNoise ? Math.sqrt(meanOf(negatives.map((signal) => signal ** 2))) : 0;
  const photon = hasReadNoise ? photonPeak(signals, readNoise) : undefined;
  if (photon !== undefined) return photon;
  const lit = tiles.filter(({ mean }) => mean > 2 * readNoise);
  const gain =
    lit.length >= FEWEST_TILES
      ? usualRatio(lit, ({ variance }) => variance - readNoise ** 2)
      : sparseGain(signals);
  if (gain > 0) return gain;
  return isFloat ? BLANK_GAIN * readNoise : 1;
}

/** The gain at which counting statistics allow a deviation as large as the values' spread and skew ask for. */
function gainBySkew(tiles: readonly Tile[]): number {
  const skewTerm = (OUTLIER_SIGMAS ** 2 - 1) / 6;
  const gains = tiles.map(({ mean, variance, signals }) => {
    const offsets = signals.map((signal) => signal - mean);
    const photon =
      meanOf(offsets.map((offset) => offset ** 3)) / meanOf(offsets.map((offset) => offset ** 2));
    const wanted = OUTLIER_SIGMAS * Math.sqrt(variance) + skewTerm * Math.max(photon || 0, 0);
    const linear = OUTLIER_SIGMAS * Math.sqrt(mean);
    return ((Math.sqrt(linear ** 2 + 4 * skewTerm * wanted) - linear) / (2 * skewTerm)) ** 2;
  });
  return median(gains);
}

/** Whether a tile is drawn or computed, and has no noise to measure. */
function isNoiseless({ mean, dark, variance, repeats }: Tile, isFloat: boolean): boolean {
  if (repeats > MOST_REPEATS) return true;
  return isFloat ? variance <= 1e-10 * (mean + dark) ** 2 : variance < 0.5 && mean + dark > 2;
}

/** The variance of a pixel without photons. */
function floorOf(tiles: readonly Tile[], gain: number): number {
  const dimmer = tiles.toSorted((a, b) => a.mean - b.mean).slice(0, Math.ceil(tiles.length / 2));
  const unexplained = dimmer.map(
    ({ variance, signals }) =>
      variance - gain * meanOf(signals.map((own) => photonSignal(own, gain))),
  );
  return Math.max(median(unexplained), LEAST_FLOOR * gain ** 2);
}

/**
 * Undefined if the values are photon counts, or have no noise to go by. With a `typedGain`, only the
 * floor is measured.
 */
export function measureNoise(
  sample: Sample,
  detector: Detector,
  valid: ValidRange,
  typedGain?: number,
): MeasuredNoise | undefined {
  const isFloat = !holdsIntegers(sample);
  const tiles = tilesOf(sample, detector, valid);
  const nearness = median(tiles.map(({ variance, nearVariance }) => nearVariance / variance || 0));
  const noiseless = tiles.filter((tile) => isNoiseless(tile, isFloat)).length;
  if (tiles.length < FEWEST_TILES || noiseless > tiles.length / 4 || nearness < SMOOTH) {
    if (typedGain === undefined) return undefined;
    return { gain: typedGain, floor: 0, excess: typedGain, outlierGain: typedGain };
  }

  // Noise that neighbours share makes more false spots than its size suggests.
  const correlation = 1 - Math.sqrt(nearness);
  const sharing = correlation < LEAST_CORRELATION ? 1 : 1 + 2 * correlation;
  const excess =
    sharing *
    lowQuartile(tiles.map(({ mean, dark, variance }) => variance / Math.abs(mean + dark)));
  const signals = tiles.flatMap((tile) => tile.signals);
  const measured = sharing * gainOf(tiles, signals, isFloat);
  const isNear = (ratio: number, least: number): boolean =>
    ratio >= least && ratio <= COUNTING.most;
  // A gain above 1 and an offset may give the variance of counts by chance, but only in the background.
  const hasOffset =
    median(tiles.map(({ mean, dark }) => dark - mean)) > 0 && measured > COUNTING.most;
  const fitsCounts =
    isNear(excess, detector.dark ? COUNTING.leastOverDark : COUNTING.least) &&
    !(detector.dark && hasOffset);
  if (fitsCounts && typedGain === undefined) return undefined;

  const gain = typedGain ?? (!isFloat && isNear(measured, 0.8) ? 1 : measured);
  if (!(gain > 0)) return undefined;
  const hasZero = detector.dark !== undefined || signals.some((signal) => signal < 0);
  const outlierGain = typedGain ?? (hasZero ? gain : Math.max(gain, gainBySkew(tiles)));
  return { gain, floor: hasZero ? floorOf(tiles, gain) : 0, excess, outlierGain };
}
