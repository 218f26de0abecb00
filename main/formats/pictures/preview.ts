import { encode } from 'fast-png';
import { clamp, quantileOfSorted } from '../../common/numbers.js';

const MAX_SAMPLES = 2 ** 18;

export interface Window {
  readonly low: number;
  readonly high: number;
}

/** At most some 260,000 of the values, taken at a stride that is no multiple of a row's length. */
export function thinned(values: ArrayLike<number>): Float32Array {
  const stride = values.length <= MAX_SAMPLES ? 1 : values.length / MAX_SAMPLES + Math.SQRT1_2;
  const length = Math.floor(values.length / stride);
  return new Float32Array(length).map((_, index) => values[Math.floor(index * stride)]);
}

/** The values at two percentiles. A flat image gets a window around its one value. */
export function percentileWindow(values: Float32Array, [low, high]: readonly number[]): Window {
  const sorted = values.toSorted();
  const window = {
    low: quantileOfSorted(sorted, low / 100),
    high: quantileOfSorted(sorted, high / 100),
  };
  const margin = window.high > window.low ? 0 : Math.abs(window.low) / 2 || 1;
  return { low: window.low - margin, high: window.high + margin };
}

/** An image in 8-bit grey, with automatic contrast. */
export function encodePreview(
  values: ArrayLike<number>,
  width: number,
  height: number,
): Uint8Array {
  const { low, high } = percentileWindow(thinned(values), [0.1, 99.9]);
  const data = new Uint8Array(width * height).map((_, pixel) =>
    Math.round(255 * clamp((values[pixel] - low) / (high - low), 0, 1)),
  );
  return encode({ width, height, data, channels: 1, depth: 8 });
}
