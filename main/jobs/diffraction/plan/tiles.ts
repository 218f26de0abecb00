// Measures the noise of a sample's frames in small tiles, between their rings and spots.
import { isValid, type ValidRange } from '../../../../gpu/diffraction/kernels/batch.js';
import type { Detector } from '../../../../gpu/diffraction/map-request.js';
import { divideUp, meanOf } from '../../../common/numbers.js';
import type { Samples } from '../../../common/samples.js';
import type { Sample } from './sample.js';

const SIDE = 20;
const MOST_TILES = 512;
/** Pixels this far apart have independent noise, also behind a phosphor. */
const LAG = 3;
/** The share of a tile's squares that are used, and how many those must be. */
const CALM = { share: 0.35, fewest: 30 };

export interface Tile {
  /** The values that the variance is from, less the dark, and their mean. */
  readonly signals: readonly number[];
  readonly mean: number;
  readonly dark: number;
  /** From pixels LAG apart, and from neighbours. */
  readonly variance: number;
  readonly nearVariance: number;
  /** The share of the pixels that are not 0 and equal the next. */
  readonly repeats: number;
}

/** The four corners of the squares with the dimmest surroundings. A corner's own value has no say in that. */
function calmSquares(signals: Float64Array, lag: number): number[][] {
  const squares: number[] = [];
  const levels = new Float32Array(signals.length);
  for (let at = SIDE; at < SIDE * (SIDE - lag - 1); at++) {
    if (at % SIDE === 0 || (at % SIDE) + lag + 1 >= SIDE) continue;
    const below = at + lag * SIDE;
    const own = signals[at] + signals[at + lag] + signals[below] + signals[below + lag];
    if (Number.isNaN(own)) continue;
    let sum = -own;
    let pixels = -4;
    for (let row = at - SIDE; row <= below + SIDE; row += SIDE) {
      for (let pixel = row - 1; pixel <= row + lag + 1; pixel++) {
        if (Number.isNaN(signals[pixel])) continue;
        sum += signals[pixel];
        pixels++;
      }
    }
    // Rounding must not let the corners decide between surroundings that are alike.
    levels[at] = Math.abs(sum) < 1e-9 * Math.abs(own) ? 0 : sum / pixels;
    squares.push(at);
  }
  const calm = squares.sort((a, b) => levels[a] - levels[b]).slice(0, CALM.share * squares.length);
  if (calm.length < CALM.fewest) return [];
  return calm.map((at) => {
    const below = at + lag * SIDE;
    return [signals[at], signals[at + lag], signals[below], signals[below + lag]];
  });
}

/** By a mixed second difference, which a slope along rows or columns leaves alone. NaN without squares. */
function varianceOf(squares: readonly number[][]): number {
  return meanOf(squares.map(([a, b, c, d]) => (a - b - c + d) ** 2 / 4));
}

function noiseIn(all: Float64Array): Omit<Tile, 'dark' | 'repeats'> {
  const squares = calmSquares(all, LAG);
  // `flat` would take as long as finding the squares.
  const signals = ([] as number[]).concat(...squares);
  return {
    signals,
    mean: meanOf(signals),
    variance: varianceOf(squares),
    nearVariance: varianceOf(calmSquares(all, 1)),
  };
}

/** The tile's level stays. */
function withoutResponses(signals: Float64Array, responseAt: (at: number) => number): Float64Array {
  const responses = signals.map((signal, at) => (Number.isNaN(signal) ? NaN : responseAt(at)));
  const usual = meanOf(responses.filter(Number.isFinite));
  return signals.map((signal, at) => (signal * usual) / responses[at]);
}

/** `corner` is its first pixel. */
function tileAt(values: Samples, corner: number, detector: Detector, valid: ValidRange): Tile {
  const { width, mask, dark, flat } = detector;
  const pixelAt = (at: number): number => corner + Math.floor(at / SIDE) * width + (at % SIDE);
  const signals = new Float64Array(SIDE ** 2).fill(NaN);
  let [darks, repeats, pixels] = [0, 0, 0];
  for (let at = 0; at < signals.length; at++) {
    const pixel = pixelAt(at);
    if (mask?.[pixel] || !isValid(values[pixel], valid)) continue;
    signals[at] = values[pixel] - (dark?.[pixel] ?? 0);
    darks += dark?.[pixel] ?? 0;
    if (signals[at] !== 0 && signals[at] === signals[at - 1]) repeats++;
    pixels++;
  }
  // A flat may take the pixels' differing responses out of the noise, or add its own.
  const own = noiseIn(signals);
  const flattened = flat ? noiseIn(withoutResponses(signals, (at) => flat[pixelAt(at)])) : own;
  const better = flattened.variance < own.variance ? flattened : own;
  return { ...better, dark: darks / pixels, repeats: repeats / pixels };
}

/** Without those that have too few valid pixels, or nothing but zeros. */
export function tilesOf(
  { frames, height, width }: Sample,
  detector: Detector,
  valid: ValidRange,
): Tile[] {
  const across = Math.floor(width / SIDE);
  const each = across * Math.floor(height / SIDE);
  // An odd step keeps the tiles from lining up in columns.
  const step = divideUp(frames.length * each, MOST_TILES) | 1;
  const tiles: Tile[] = [];
  for (let tile = 0; tile < frames.length * each; tile += step) {
    const [row, column] = [Math.floor((tile % each) / across), tile % across];
    tiles.push(
      tileAt(frames[Math.floor(tile / each)], SIDE * (row * width + column), detector, valid),
    );
  }
  return tiles.filter(
    ({ mean, dark, variance }) => variance > 0 || (variance === 0 && mean + dark !== 0),
  );
}
