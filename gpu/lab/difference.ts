import { divideUp, roundDown } from '../../main/common/numbers.js';
import type { Samples } from '../../main/common/samples.js';
import type { Output } from '../core/kernel.js';

const MAX_FOLDED_SIDE = 1024;

export interface DifferenceImage {
  readonly height: number;
  readonly width: number;
  readonly values: Float32Array;
}

/** B less A, in the image that holds output `around`. Outputs that are no images are folded. */
export function differenceImage(
  a: Samples,
  b: Samples,
  { image }: Output,
  around: number,
): DifferenceImage {
  const width = image?.width ?? Math.min(Math.ceil(Math.sqrt(a.length)), MAX_FOLDED_SIDE);
  const height = image?.height ?? Math.min(divideUp(a.length, width), MAX_FOLDED_SIDE);
  const first = roundDown(around, height * width);
  const values = new Float32Array(height * width).map((_, pixel) =>
    first + pixel < a.length ? b[first + pixel] - a[first + pixel] : 0,
  );
  return { height, width, values };
}
