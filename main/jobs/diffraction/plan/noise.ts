// Measures how the values scatter from pixel to pixel, to tell photon counts from anything else.
import { isValid, type ValidRange } from '../../../../gpu/diffraction/kernels/batch.js';
import type { Detector } from '../../../../gpu/diffraction/map-request.js';
import { photonSignal, type Noise } from '../../../../gpu/diffraction/noise.js';
import { divideUp, meanOf, median, quantileOfSorted } from '../../../common/numbers.js';
import type { Samples } from '../../../common/samples.js';
import type { Sample } from './sample.js';

const TILE = { side: 16, most: 1024, fewest: 4 };
/** Pixels this far apart have independent noise, also behind a phosphor. */
const LAG = 3;
/** Counts have a variance within these multiples of their mean. */
const COUNTING = { least: 0.5, leastOverDark: 0.65, most: 2 };
/** A smooth pattern differs less than this between neighbours, as a share of the variance at LAG. */
const SMOOTH = 0.05;
/** Below this correlation of neighbours they count as independent. */
const LEAST_CORRELATION = 0.15;
/** With such a share of negative values, their size gives the read noise. */
const LEAST_NEGATIVE = 0.05;
/** Single photons lie this many read noises above 0, and there must be so many of them. */
const PHOTONS = { noises: 5, fewest: 20 };
/** Floats that show nothing but read noise get a gain of this share of it. */
const BLANK_GAIN = 0.05;
const OUTLIER_SIGMAS = 4;
/** Noise leaves no greater share of the pixels equal to the next. */
const MOST_REPEATS = 0.7;

interface Tile {
  /** Of the values as stored, and less the dark. */
  readonly raw: number;
  readonly mean: number;
  /** From pixels LAG apart, and from neighbours. */
  readonly variance: number;
  readonly nearVariance: number;
  /** NaN where a pixel does not count. */
  readonly signals: Float64Array;
}

export interface MeasuredNoise extends Noise {
  /** The variance over that of as many photons as the values say. */
  readonly excess: number;
  /** The gain by which outliers are judged. Over a pedestal it is higher than the one that gives the variance. */
  readonly outlierGain: number;
}

/** A mixed second difference, which a slope along rows or columns leaves alone. */
function varianceAt(signals: Float64Array, lag: number): number {
  const { side } = TILE;
  let [squares, terms] = [0, 0];
  for (let at = 0; at < side * (side - lag); at++) {
    const below = at + lag * side;
    const difference = signals[at] - signals[at + lag] - signals[below] + signals[below + lag];
    if (at % side >= side - lag || Number.isNaN(difference)) continue;
    squares += difference * difference;
    terms++;
  }
  return terms < side * side * 0.4 ? NaN : squares / terms / 4;
}

function variancesOf(signals: Float64Array): Omit<Tile, 'raw' | 'mean'> {
  return { signals, variance: varianceAt(signals, LAG), nearVariance: varianceAt(signals, 1) };
}

/** The tile's level stays. */
function withoutResponses(signals: Float64Array, responseAt: (at: number) => number): Float64Array {
  const responses = signals.map((signal, at) => (Number.isNaN(signal) ? NaN : responseAt(at)));
  const usual = meanOf(responses.filter(Number.isFinite));
  return signals.map((signal, at) => (signal * usual) / responses[at]);
}

/** `corner` is its first pixel. Its variance is NaN if too few pixels count. */
function tileAt(values: Samples, corner: number, detector: Detector, valid: ValidRange): Tile {
  const { width, mask, dark, flat } = detector;
  const pixelAt = (at: number): number =>
    corner + Math.floor(at / TILE.side) * width + (at % TILE.side);
  const signals = new Float64Array(TILE.side ** 2).fill(NaN);
  let [raw, signal, pixels] = [0, 0, 0];
  for (let at = 0; at < signals.length; at++) {
    const pixel = pixelAt(at);
    if (mask?.[pixel] || !isValid(values[pixel], valid)) continue;
    signals[at] = values[pixel] - (dark?.[pixel] ?? 0);
    raw += values[pixel];
    signal += signals[at];
    pixels++;
  }
  // A flat may take the pixels' differing responses out of the noise, or add its own.
  const own = variancesOf(signals);
  const flattened = flat ? variancesOf(withoutResponses(signals, (at) => flat[pixelAt(at)])) : own;
  return {
    raw: raw / pixels,
    mean: signal / pixels,
    ...(flattened.variance < own.variance ? flattened : own),
  };
}

function tilesOf({ frames, height, width }: Sample, detector: Detector, valid: ValidRange): Tile[] {
  const across = Math.floor(width / TILE.side);
  const each = across * Math.floor(height / TILE.side);
  // An odd step keeps the tiles from lining up in columns.
  const step = divideUp(frames.length * each, TILE.most) | 1;
  const tiles: Tile[] = [];
  for (let tile = 0; tile < frames.length * each; tile += step) {
    const [row, column] = [Math.floor((tile % each) / across), tile % across];
    tiles.push(
      tileAt(frames[Math.floor(tile / each)], TILE.side * (row * width + column), detector, valid),
    );
  }
  return tiles.filter(({ variance }) => variance >= 0);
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

function gainOf(tiles: readonly Tile[], signals: readonly number[], isFloat: boolean): number {
  const negatives = signals.filter((signal) => signal < 0);
  const hasReadNoise = negatives.length > LEAST_NEGATIVE * signals.length;
  const readNoise = hasReadNoise ? Math.sqrt(meanOf(negatives.map((signal) => signal ** 2))) : 0;
  const photon = hasReadNoise ? photonPeak(signals, readNoise) : undefined;
  if (photon !== undefined) return photon;
  const lit = tiles.filter(({ mean }) => mean > 2 * readNoise);
  const ratios = lit.map(({ mean, variance }) => (variance - readNoise ** 2) / mean);
  const least = lowQuartile(ratios);
  const gain =
    lit.length >= TILE.fewest ? median(ratios.filter((ratio) => ratio < 2 * least)) : NaN;
  if (gain > 0) return gain;
  return isFloat ? BLANK_GAIN * readNoise : 1;
}

/** The gain at which counting statistics allow a deviation as large as the values' spread and skew ask for. */
function gainBySkew(tiles: readonly Tile[]): number {
  const skewTerm = (OUTLIER_SIGMAS ** 2 - 1) / 6;
  const gains = tiles.map(({ mean, variance, signals }) => {
    const offsets = signals.filter(Number.isFinite).map((signal) => signal - mean);
    const photon =
      meanOf(offsets.map((offset) => offset ** 3)) / meanOf(offsets.map((offset) => offset ** 2));
    const wanted = OUTLIER_SIGMAS * Math.sqrt(variance) + skewTerm * Math.max(photon || 0, 0);
    const linear = OUTLIER_SIGMAS * Math.sqrt(mean);
    return ((Math.sqrt(linear ** 2 + 4 * skewTerm * wanted) - linear) / (2 * skewTerm)) ** 2;
  });
  return median(gains);
}

/** Whether a tile is drawn or computed, and has no noise to measure. */
function isNoiseless({ raw, variance, signals }: Tile, isFloat: boolean): boolean {
  const repeats = signals.filter((signal, at) => signal !== 0 && signal === signals[at + 1]).length;
  if (repeats > MOST_REPEATS * signals.length) return true;
  return isFloat ? variance <= 1e-10 * raw ** 2 : variance < 0.5 && raw > 2;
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
  const isFloat = sample.type === 'float32';
  const tiles = tilesOf(sample, detector, valid).filter(
    ({ raw, variance }) => raw !== 0 || variance > 0,
  );
  const nearness = median(tiles.map(({ variance, nearVariance }) => nearVariance / variance || 0));
  const noiseless = tiles.filter((tile) => isNoiseless(tile, isFloat)).length;
  if (tiles.length < TILE.fewest || noiseless > tiles.length / 4 || nearness < SMOOTH)
    return typedGain === undefined
      ? undefined
      : { gain: typedGain, floor: 0, excess: typedGain, outlierGain: typedGain };

  // Noise that neighbours share makes more false spots than its size suggests.
  const correlation = 1 - Math.sqrt(nearness);
  const sharing = correlation < LEAST_CORRELATION ? 1 : 1 + 2 * correlation;
  const excess = sharing * lowQuartile(tiles.map(({ raw, variance }) => variance / Math.abs(raw)));
  const isNear = (ratio: number, least: number): boolean =>
    ratio >= least && ratio <= COUNTING.most;
  const fitsCounts = isNear(excess, detector.dark ? COUNTING.leastOverDark : COUNTING.least);
  if (fitsCounts && typedGain === undefined) return undefined;

  const signals = tiles.flatMap((tile) => Array.from(tile.signals).filter(Number.isFinite));
  const measured = sharing * gainOf(tiles, signals, isFloat);
  const gain = typedGain ?? (!isFloat && isNear(measured, 1) ? 1 : measured);
  if (!(gain > 0)) return undefined;
  const lit = (tile: Tile): number =>
    meanOf(tile.signals.filter(Number.isFinite).map((own) => photonSignal(own, gain)));
  const hasOffset = detector.dark !== undefined || signals.some((signal) => signal < 0);
  const floor = hasOffset ? median(tiles.map((tile) => tile.variance - gain * lit(tile))) : 0;
  const least = hasOffset ? 1e-4 * gain ** 2 : 0;
  return {
    gain,
    floor: Math.max(floor, least),
    excess,
    outlierGain: typedGain ?? (hasOffset ? gain : Math.max(gain, gainBySkew(tiles))),
  };
}
