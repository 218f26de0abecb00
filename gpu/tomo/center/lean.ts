// In laminography a point t columns from the axis moves by -t sin(lean) rows a radian, whatever its depth.
// So the change of a row's sum is sin(lean) times the slope, down the image, of the rows' first moments.
import { dot } from '../../../main/common/least-squares.js';
import { sumOf } from '../../../main/common/numbers.js';
import { derivativeOf } from './filters.js';

/** Two neighbouring projections as rows of attenuation, and the angle from the first to the second. */
export interface Neighbours {
  readonly images: readonly (readonly Float32Array[])[];
  readonly turn: number;
}

/** From -1 to 1: above 0 if what moves in the projections bears out an axis that leans by more than 0. */
export function leanCorrelation(pairs: readonly Neighbours[], center: number): number {
  const sums = { both: 0, changes: 0, slopes: 0 };
  for (const { images, turn } of pairs) {
    const [first, second] = images;
    const offsets = first[0].map((_, column) => column - center);
    const change = Float32Array.from(first, (row, at) => (sumOf(second[at]) - sumOf(row)) / turn);
    const moment = Float32Array.from(
      first,
      (row, at) => dot(row, offsets) + dot(second[at], offsets),
    );
    // One more derivative takes a changing beam out.
    const [changes, slopes] = [derivativeOf(change, 1), derivativeOf(moment, 2)];
    sums.both += dot(changes, slopes);
    sums.changes += dot(changes, changes);
    sums.slopes += dot(slopes, slopes);
  }
  return sums.both / Math.sqrt(sums.changes * sums.slopes) || 0;
}
