// How frames lie in a device buffer, and which of their values are measurements.
import { roundUp } from '../../../main/common/numbers.js';
import { bytesPerSample, type SampleType } from '../../../main/common/samples.js';
import type { Params } from '../../core/kernel.js';

/** The ring of a pixel that is masked, out of range, or padding. */
export const NO_RING = 0xffff;

/** Frames are padded to this many pixels, so that no kernel has a ragged end. */
export const STRIDE_UNIT = 8192;

const LARGEST_FLOAT = 3.4028234663852886e38;
const SIGN_BIT = 2 ** 31;

export function strideOf(pixels: number): number {
  return roundUp(pixels, STRIDE_UNIT);
}

/** Values from `lowest` to `highest` are measurements, unless they are within `dummy`. */
export interface ValidRange {
  readonly lowest: number;
  readonly highest: number;
  readonly dummy?: readonly [number, number];
  /** Values above `highest` are saturated up to this one, and markers beyond it. */
  readonly lastSaturated?: number;
}

export interface Batch {
  readonly frames: number;
  readonly pixels: number;
  readonly type: SampleType;
}

export function batchBytes({ frames, pixels, type }: Batch): number {
  return frames * strideOf(pixels) * bytesPerSample(type);
}

export function isValid(value: number, { lowest, highest, dummy }: ValidRange): boolean {
  const isDummy = dummy !== undefined && value >= dummy[0] && value <= dummy[1];
  return Number.isFinite(value) && value >= lowest && value <= highest && !isDummy;
}

/** The least and the greatest finite value of a type. */
export function extremesOf(type: SampleType): [number, number] {
  if (type === 'float32') return [-LARGEST_FLOAT, LARGEST_FLOAT];
  const values = 2 ** (8 * bytesPerSample(type));
  return type.startsWith('u') ? [0, values - 1] : [-values / 2, values / 2 - 1];
}

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

/** The CPU version of `keyOf` in pixels.wgsl. */
function keyOf(type: SampleType, value: number): number {
  if (type !== 'float32') return type.startsWith('u') ? value : value + SIGN_BIT;
  float[0] = value;
  return floatBits[0] >= SIGN_BIT ? ~floatBits[0] >>> 0 : floatBits[0] + SIGN_BIT;
}

/** The first and the last key of the values in a range. */
export function keysOf(type: SampleType, [low, high]: readonly [number, number]): [number, number] {
  const [least, greatest] = extremesOf(type);
  const isFloat = type === 'float32';
  const first = Math.max(isFloat ? low : Math.ceil(low), least);
  const last = Math.min(isFloat ? high : Math.floor(high), greatest);
  if (first > last) return [1, 0];
  // A float has two zeros.
  return [keyOf(type, first === 0 ? -0 : first), keyOf(type, last)];
}

/** The uniform `batch` of pixels.wgsl. */
export function batchParams({ pixels, type }: Batch, valid: ValidRange): Params {
  return {
    stride: strideOf(pixels),
    validKeys: keysOf(type, [valid.lowest, valid.highest]),
    dummyKeys: keysOf(type, valid.dummy ?? [1, 0]),
  };
}

export const NORM_UNITS = 2 ** 30;
