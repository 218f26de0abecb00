// Arithmetic on the profiles of a survey.
import { median, quantileOfSorted } from '../../../common/numbers.js';

/** Of the values that are numbers; NaN if none is. */
export function levelOf(profile: Float32Array): number {
  let sum = 0;
  let count = 0;
  for (let column = 0; column < profile.length; column++) {
    if (Number.isNaN(profile[column])) continue;
    sum += profile[column];
    count++;
  }
  return sum / count;
}

/** The means of up to `count` stretches of equal length. */
export function blocksOf(profile: Float32Array, count: number): Float32Array {
  const blocks = new Float32Array(Math.min(count, profile.length));
  const border = (block: number): number => Math.round((block * profile.length) / blocks.length);
  for (let block = 0; block < blocks.length; block++) {
    blocks[block] = levelOf(profile.subarray(border(block), border(block + 1)));
  }
  return blocks;
}

/** Gives each value that is no number that of the last one which is. */
export function fillGaps(profile: Float32Array): Float32Array {
  let last = profile.find(Number.isFinite) ?? 0;
  for (let column = 0; column < profile.length; column++) {
    if (Number.isFinite(profile[column])) last = profile[column];
    else profile[column] = last;
  }
  return profile;
}

/** The mean square of the difference, apart from its mean, which a changing beam makes. */
export function distance(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  let squares = 0;
  for (let column = 0; column < a.length; column++) {
    sum += a[column] - b[column];
    squares += (a[column] - b[column]) ** 2;
  }
  return squares / a.length - (sum / a.length) ** 2;
}

/** The median of each value's neighbourhood, which is moved inwards at the ends. */
export function runningMedian(values: readonly number[], reach: number): number[] {
  const lastStart = Math.max(values.length - 2 * reach - 1, 0);
  return values.map((_, at) => {
    const start = Math.min(Math.max(at - reach, 0), lastStart);
    return median(values.slice(start, start + 2 * reach + 1));
  });
}

export function quantile(values: ArrayLike<number>, share: number): number {
  return quantileOfSorted(Float64Array.from(values).sort(), share);
}
