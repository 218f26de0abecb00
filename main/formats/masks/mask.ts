// Mask files. Any value but 0 leaves a pixel out.
import { extname } from 'node:path';
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';
import { InputError } from '../../common/errors.js';
import { encodeEdf } from '../edf/edf.js';
import { encodeNpy } from '../npy/npy.js';
import { encodeTiff } from '../tiff/header.js';

type Encoder = (mask: Uint8Array, shape: FrameShape) => Buffer;

const asTiff: Encoder = (mask, shape) => encodeTiff(mask, { ...shape, type: 'uint8' }, 'mask');

const ENCODERS: Readonly<Record<string, Encoder>> = {
  '.edf': encodeEdf,
  '.npy': encodeNpy,
  '.tif': asTiff,
  '.tiff': asTiff,
  '.mask': (mask, shape) => asTiff(withRowsReversed(mask, shape), shape),
};

/** Dioptas shows frames with their rows reversed, and saves its masks as it shows them. */
export function isDioptasMask(path: string): boolean {
  return extname(path).toLowerCase() === '.mask';
}

export function withRowsReversed(mask: Uint8Array, { height, width }: FrameShape): Uint8Array {
  const reversed = new Uint8Array(mask.length);
  for (let row = 0; row < height; row++) {
    reversed.set(mask.subarray(row * width, (row + 1) * width), (height - 1 - row) * width);
  }
  return reversed;
}

export function maskEncoder(path: string): Encoder {
  const ending = extname(path).toLowerCase();
  if (Object.hasOwn(ENCODERS, ending)) return ENCODERS[ending];
  throw new InputError(
    `Cannot write ${path}: end a mask's name in .edf, .npy or .tif, or in .mask for Dioptas.`,
  );
}
