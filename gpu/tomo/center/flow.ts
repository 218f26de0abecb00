// How a point moves up and down the detector does not depend on its depth: u columns from the axis and v rows from the
// source's height, it moves by -u sin(lean) rows a radian in laminography, and by u v / D in a cone. So the change of
// each row's sum follows from the rows' first moments, with a sign that tells which way the stage turns.
import { dot } from '../../../main/common/least-squares.js';
import { sumOf } from '../../../main/common/numbers.js';
import { derivativeOf } from './filters.js';

/** Two neighbouring projections as rows of attenuation, and the angle from the first to the second. */
export interface Neighbours {
  readonly images: readonly (readonly Float32Array[])[];
  readonly turn: number;
}

/** `expected` gives the slope, down the image, of the change of the rows' sums. That slope has no changing beam in it. */
function correlation(
  pairs: readonly Neighbours[],
  center: number,
  expected: (moments: Float32Array) => Float32Array,
): number {
  const sums = { both: 0, changes: 0, slopes: 0 };
  for (const { images, turn } of pairs) {
    const [first, second] = images;
    const offsets = first[0].map((_, column) => column - center);
    const change = Float32Array.from(first, (row, at) => (sumOf(second[at]) - sumOf(row)) / turn);
    const moments = Float32Array.from(
      first,
      (row, at) => dot(row, offsets) + dot(second[at], offsets),
    );
    const [changes, slopes] = [derivativeOf(change, 1), expected(moments)];
    sums.both += dot(changes, slopes);
    sums.changes += dot(changes, changes);
    sums.slopes += dot(slopes, slopes);
  }
  return sums.both / Math.sqrt(sums.changes * sums.slopes) || 0;
}

/** From -1 to 1: above 0 if what moves in the projections bears out an axis that leans by more than 0. */
export function leanCorrelation(pairs: readonly Neighbours[], center: number): number {
  return correlation(pairs, center, (moments) => derivativeOf(moments, 2));
}

/** The same for a cone whose stage turns as its angles say. `middleRow` is among the images' rows. */
export function coneCorrelation(
  pairs: readonly Neighbours[],
  center: number,
  middleRow: number,
): number {
  return correlation(pairs, center, (moments) =>
    derivativeOf(moments, 2).map((bend, row) => (middleRow - row) * bend),
  );
}
