// x-CBF_BYTE_OFFSET: the differences between pixels, in as few bytes as each needs.
import { SAMPLE_ARRAYS, viewBytes, type SampleType } from '../../common/samples.js';
import { damaged, type Section } from './section.js';

/** The marks of 1, 2 and 4 bytes, and a difference of 8. */
const LONGEST_STEP = 15;

export function fitsByteOffsets({ length, pixels }: Section): boolean {
  return length >= pixels && length <= LONGEST_STEP * pixels;
}

/** The smallest value of each width says that a wider difference follows. */
export function expandByteOffsets(path: string, packed: Buffer, section: Section): Uint8Array {
  const pixels = new SAMPLE_ARRAYS[section.type as SampleType](section.pixels);
  let value = 0;
  let at = 0;
  const take = (bytes: number): number => {
    if (at + bytes > packed.length) throw damaged(path, 'its data end before its last pixel');
    at += bytes;
    return packed.readIntLE(at - bytes, Math.min(bytes, 4));
  };
  for (let pixel = 0; pixel < pixels.length; pixel++) {
    let step = at < packed.length ? (packed[at++] << 24) >> 24 : take(1);
    if (step === -(2 ** 7)) {
      step = take(2);
      if (step === -(2 ** 15)) step = take(4);
      if (step === -(2 ** 31)) step = take(8);
    }
    value = (value + step) | 0;
    pixels[pixel] = value;
  }
  return viewBytes(pixels);
}
