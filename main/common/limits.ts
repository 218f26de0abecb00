// What a header may announce. It is checked before any memory is taken for it.
import { InputError } from './errors.js';
import { divideUp } from './numbers.js';

export const MAX_SIDE = 65536;
export const MAX_PIXELS = 2 ** 27;
/** In one TIFF, EDF or NumPy file. */
export const MAX_IMAGES = 1_000_000;
/** In one HDF5 dataset, and so also the values in a list. */
export const MAX_FRAMES = 10_000_000;
/** What is known of a frame takes up to half a KiB, whether or not it was ever written. */
const FRAMES_PER_MIB = 512;
/** A projection also has an angle, weights and tables, and takes up to 2 KiB. */
export const PROJECTION_WEIGHT = 4;
const FRAMES_ALWAYS_ALLOWED = 2 ** 17;
/** No deflated stream unpacks to more than this many times its length. */
export const DEFLATE_RATIO = 1032;

export function checkSides(path: string, height: number, width: number, most = MAX_PIXELS): void {
  const isSound = (side: number): boolean =>
    Number.isInteger(side) && side >= 1 && side <= MAX_SIDE;
  if (isSound(height) && isSound(width) && height * width <= most) return;
  throw new InputError(
    `${path} gives its size as ${width} x ${height} pixels. ` +
      `The limits are ${MAX_SIDE} a side and ${most} in all.`,
  );
}

/** `things` is a plural, such as `frames`. */
export function checkCount(name: string, count: number, things: string, most: number): void {
  if (count > most) throw new InputError(`${name} has more than ${most} ${things}, the limit.`);
}

/** The frames that an input may announce under `--memory`. */
export function framesWithin(memoryMib: number): number {
  return FRAMES_PER_MIB * memoryMib;
}

/** `most` is from `framesWithin`. A frame counts `weight` times towards it. */
export function checkFrames(name: string, count: number, most = Infinity, weight = 1): void {
  checkCount(name, count, 'frames', MAX_FRAMES);
  const limit = Math.floor(Math.max(most, FRAMES_ALWAYS_ALLOWED) / weight);
  if (count <= limit) return;
  throw new InputError(
    `${name} announces ${count} frames, and the limit is ${limit} with this --memory. ` +
      `If they are really there, give --memory ${divideUp(weight * count, FRAMES_PER_MIB)}.`,
  );
}

/** No job has more parts than this, so that more tasks would find nothing to do. */
export const MOST_PARTS = 128;
