// The bit stream of CCP4's packed images, in mar345 and CBF files. Each pixel is stored as its
// offset from a prediction. Bits run from each byte's lowest, in blocks: 3 bits with the logarithm
// of the number of offsets, 3 bits (4 in version 2) that choose their width, and the offsets.
import { divideUp } from '../../common/numbers.js';
import type { Samples } from '../../common/samples.js';

export type PackVersion = 1 | 2;

const COUNT_BITS = 3;
const LONGEST_BLOCK = 128;
const WIDTH_BITS: Readonly<Record<PackVersion, number>> = { 1: 3, 2: 4 };
/** One more code stands for the widest offsets, whose width depends on the format. */
const WIDTHS: Readonly<Record<PackVersion, readonly number[]>> = {
  1: [0, 4, 5, 6, 7, 8, 16],
  2: [0, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16],
};
/** A word that is read from any bit of a byte holds at least this many. */
const BITS_AT_ONCE = 24;

/** What a blank image takes. */
export function fewestPackedBytes(pixels: number): number {
  return divideUp(divideUp(pixels, LONGEST_BLOCK) * (COUNT_BITS + WIDTH_BITS[1]), 8);
}

/** More than any image takes, with each pixel in a block of its own. */
export function mostPackedBytes(pixels: number, widest: number): number {
  return pixels * divideUp(COUNT_BITS + WIDTH_BITS[2] + widest, 8);
}

/** The bits from one on, in the low end of a word. Bytes past the end count as zeros. */
function wordAt(bytes: Uint8Array, bit: number): number {
  const at = Math.floor(bit / 8);
  const word = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
  return word >>> (bit & 7);
}

/** A signed offset. No pixel has more than 32 bits, so those beyond them do not matter. */
function offsetAt(bytes: Uint8Array, bit: number, width: number): number {
  if (width <= BITS_AT_ONCE) return (wordAt(bytes, bit) << (32 - width)) >> (32 - width);
  return (wordAt(bytes, bit) & 0xffff) | (wordAt(bytes, bit + 16) << 16);
}

/**
 * Fills `offsets`, which must be zeros, and gives the number of bytes that they took. Undefined
 * if the blocks do not fit the bytes or the image. `widest` is 8, 16, or 32 or more.
 */
export function unpackOffsets(
  bytes: Uint8Array,
  version: PackVersion,
  widest: number,
  offsets: Samples,
): number | undefined {
  const widths = [...WIDTHS[version], widest];
  const headerBits = COUNT_BITS + WIDTH_BITS[version];
  let bit = 0;
  let pixel = 0;
  while (pixel < offsets.length) {
    const header = wordAt(bytes, bit) & ((1 << headerBits) - 1);
    const count = 1 << (header & ((1 << COUNT_BITS) - 1));
    const width = widths[header >> COUNT_BITS];
    bit += headerBits;
    if (pixel + count > offsets.length || bit + count * width > 8 * bytes.length) return undefined;
    for (let place = 0; width > 0 && place < count; place++) {
      offsets[pixel + place] = offsetAt(bytes, bit + place * width, width);
    }
    pixel += count;
    bit += count * width;
  }
  return divideUp(bit, 8);
}
