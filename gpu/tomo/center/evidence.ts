// Scores every centre at once.
import { clamp, nextPowerOfTwo } from '../../../main/common/numbers.js';
import { fft, inverseFft, zeroSignal } from '../../fft/host-fft.js';
import { derivativesOf, type Comparison } from './comparisons.js';
import { cubicAt, MARGIN, toLevel } from './filters.js';

/** Curves have this many points a column, beginning at column 0. */
export const POINTS_A_COLUMN = 4;
/** Interpolation between a curve's points is no more exact than this share of a perfect match. */
const LEAST_MISMATCH = 0.02;
/** Independent values for each column that carries a slope, as they are in white noise. */
const INDEPENDENT = { pair: 0.85, ownMirror: 0.6 };
/** Slopes below this are the rounding of float32. */
const LEAST_SLOPE = 1e-6;
/** The most that the still part can count for, since a blemish mirrors itself as well as a rod. */
const STILL_LIMIT = 14;

/** Log-likelihoods that the axis is at each column, against the views' being unrelated. */
export interface Evidence {
  /** From the parts that are free of stripes. */
  readonly moving: Float32Array;
  readonly still: Float32Array;
}

/** Indexed by twice the centre: the mirror images' correlation, and how many values it rests on. */
function correlate({ pairs, isOwnMirror }: Comparison): Record<'match' | 'count', Float64Array> {
  const width = pairs[0][0].length;
  const length = nextPowerOfTwo(2 * width);
  const [squares, signal] = [zeroSignal(length), zeroSignal(length)];
  const [energyBefore, fourthBefore] = [new Float64Array(width + 1), new Float64Array(width + 1)];
  for (const pair of pairs) {
    const [a, b] = derivativesOf(pair, 1);
    signal.real.fill(0).set(a);
    signal.imaginary.fill(0).set(b);
    fft(signal);
    // The imaginary part of a + i b, convolved with itself, is twice a convolved with b.
    for (let k = 0; k < length; k++) {
      squares.real[k] += signal.real[k] ** 2 - signal.imaginary[k] ** 2;
      squares.imaginary[k] += 2 * signal.real[k] * signal.imaginary[k];
    }
    for (let column = 0; column < width; column++) {
      const energy = a[column] * a[column] + b[column] * b[column];
      energyBefore[column + 1] += energy;
      fourthBefore[column + 1] += energy * energy;
    }
  }
  inverseFft(squares);
  for (let column = 0; column < width; column++) {
    energyBefore[column + 1] += energyBefore[column];
    fourthBefore[column + 1] += fourthBefore[column];
  }

  const [match, count] = [new Float64Array(2 * width - 1), new Float64Array(2 * width - 1)];
  const least = Math.max(1e-5 * energyBefore[width], width * LEAST_SLOPE ** 2);
  const independent = isOwnMirror ? INDEPENDENT.ownMirror : INDEPENDENT.pair;
  for (let doubled = 0; doubled < match.length; doubled++) {
    const first = clamp(doubled - (width - 1 - MARGIN), 0, width);
    const end = clamp(doubled - MARGIN + 1, 0, width);
    const energy = energyBefore[end] - energyBefore[first];
    if (!(energy > least)) continue;
    // Mirroring turns a slope over.
    match[doubled] = -squares.imaginary[doubled] / energy;
    const carrying = energy ** 2 / (fourthBefore[end] - fourthBefore[first]);
    // Any one edge fits any other, at some centre.
    count[doubled] = Math.max(
      independent * Math.min(carrying, pairs.length * (end - first)) - 1,
      0,
    );
  }
  return { match, count };
}

/** Raises `best`, a curve over the comparison's own columns, to its evidence. */
function keepBest(comparison: Comparison, best: Float32Array): void {
  const { match, count } = correlate(comparison);
  for (let point = 0; point < best.length; point++) {
    const doubled = (2 * point) / POINTS_A_COLUMN;
    const correlation = cubicAt(match, doubled);
    if (correlation <= 0) continue;
    const mismatch = Math.max(1 - correlation * correlation, LEAST_MISMATCH);
    best[point] = Math.max(best[point], -0.5 * count[Math.floor(doubled)] * Math.log(mismatch));
  }
}

/** Each part and level counts once, with the views that suit it best. */
export function evidenceOf(comparisons: readonly Comparison[], width: number): Evidence {
  const curves = new Map<string, { comparison: Comparison; best: Float32Array }>();
  for (const comparison of comparisons) {
    const key = `${comparison.part} ${comparison.level}`;
    const points = POINTS_A_COLUMN * (comparison.pairs[0][0].length - 1) + 1;
    const curve = curves.get(key) ?? { comparison, best: new Float32Array(points) };
    curves.set(key, curve);
    keepBest(comparison, curve.best);
  }
  const points = POINTS_A_COLUMN * (width - 1) + 1;
  const evidence = { moving: new Float32Array(points), still: new Float32Array(points) };
  for (const { comparison, best } of curves.values()) {
    const sum = comparison.part === 'still' ? evidence.still : evidence.moving;
    const [start, stride] = [
      POINTS_A_COLUMN * toLevel(0, comparison.level),
      2 ** -comparison.level,
    ];
    for (let point = 0; point < points; point++) {
      sum[point] += best[clamp(Math.round(start + point * stride), 0, best.length - 1)];
    }
  }
  return evidence;
}

/** Both kinds together, summed over the bands. */
export function weigh(moving: number, still: number): number {
  return moving + (STILL_LIMIT * still) / (STILL_LIMIT + still);
}
