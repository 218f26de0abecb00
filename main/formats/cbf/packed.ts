// x-CBF_PACKED and x-CBF_PACKED_V2: CCP4's bit stream, with predictions of CBF's own.
import { SAMPLE_ARRAYS, viewBytes, type Samples, type SampleType } from '../../common/samples.js';
import { fewestPackedBytes, mostPackedBytes, unpackOffsets } from '../pages/ccp4-pack.js';
import { wrongSize, type Section } from './section.js';

/** Four words of 64 bits come first. Only the first, the number of pixels, is of use. */
const PREAMBLE_BYTES = 32;
/** Otherwise the widest offsets are as wide as a pixel. */
const WIDEST_FLAT_OFFSET = 65;

export function fitsPacked({ length, pixels, height, width, isFlat }: Section): boolean {
  // In a single column, a pixel would be predicted from itself.
  if (width === 1 && height > 1 && !isFlat) return false;
  const bytes = length - PREAMBLE_BYTES;
  return bytes >= fewestPackedBytes(pixels) && bytes <= mostPackedBytes(pixels, WIDEST_FLAT_OFFSET);
}

/** Predicts each pixel after `start` by the one before it. */
function addPrevious(pixels: Samples, start: number, end: number): void {
  for (let pixel = start + 1; pixel < end; pixel++) pixels[pixel] += pixels[pixel - 1];
}

/**
 * Predicts each pixel of a row by the mean of its neighbours: the one before and the three above,
 * or two at either end. With `back` pixels to the image before, as many of that image count too.
 */
function addMeans(pixels: Samples, start: number, width: number, back: number): void {
  const spareBits = 32 - 8 * pixels.BYTES_PER_ELEMENT;
  const last = start + width - 1;
  const sumAbove = (pixel: number, at: number): number => {
    if (pixel === last) return pixels[at];
    return pixels[at] + pixels[at + 1] + (pixel === start ? 0 : pixels[at - 1]);
  };
  for (let pixel = start; pixel <= last; pixel++) {
    let sum = sumAbove(pixel, pixel - width) + (pixel === start ? 0 : pixels[pixel - 1]);
    let halvings = pixel === start || pixel === last ? 1 : 2;
    if (back > 0) {
      sum += sumAbove(pixel, pixel - width - back) + (pixel === start ? 0 : pixels[pixel - back]);
      halvings++;
    }
    // The writer's sum overflows as a signed number of the pixels' width.
    const wrapped = (sum << spareBits) >> spareBits;
    pixels[pixel] += (wrapped + (1 << (halvings - 1))) >> halvings;
  }
}

function addPredictions(pixels: Samples, { height, width, isCorrelated }: Section): void {
  const area = height * width;
  for (let first = 0; first < pixels.length; first += area) {
    if (first > 0) pixels[first] += pixels[first - area];
    addPrevious(pixels, first, first + width);
    const back = first > 0 && isCorrelated ? area : 0;
    for (let row = 1; row < height; row++) addMeans(pixels, first + row * width, width, back);
  }
}

export function expandPacked(path: string, packed: Buffer, section: Section): Uint8Array {
  if (packed.readBigUInt64LE(0) !== BigInt(section.pixels)) throw wrongSize(path, section);
  const pixels = new SAMPLE_ARRAYS[section.type as SampleType](section.pixels);
  const widest = section.isFlat ? WIDEST_FLAT_OFFSET : 8 * pixels.BYTES_PER_ELEMENT;
  const stream = packed.subarray(PREAMBLE_BYTES);
  if (unpackOffsets(stream, section.version, widest, pixels) !== stream.length) {
    throw wrongSize(path, section);
  }
  if (section.isFlat) addPrevious(pixels, 0, pixels.length);
  else addPredictions(pixels, section);
  return viewBytes(pixels);
}
