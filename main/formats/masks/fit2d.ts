// Fit2D's .msk: a header, then a bit for each pixel, with rows padded to 32 bits.
import { checkSides } from '../../common/limits.js';
import { divideUp } from '../../common/numbers.js';
import type { HeaderReader } from '../../io/header-reader.js';
import type { Page } from '../pages/page.js';

export const FIT2D_MAGIC = 'M\0\0\0A\0\0\0S\0\0\0K';

const HEADER_BYTES = 1024;

export async function readFit2dMask(reader: HeaderReader): Promise<Page[]> {
  const header = await reader.bytes(0, HEADER_BYTES);
  const [width, height] = [header.readInt32LE(16), header.readInt32LE(20)];
  checkSides(reader.path, height, width);
  const rowBytes = 4 * divideUp(width, 32);
  reader.require(HEADER_BYTES, height * rowBytes);
  const decode = async (source: HeaderReader): Promise<Uint8Array> => {
    const bits = await source.bytes(HEADER_BYTES, height * rowBytes);
    return new Uint8Array(height * width).map((_, pixel) => {
      const column = pixel % width;
      return (bits[Math.floor(pixel / width) * rowBytes + (column >> 3)] >> (column & 7)) & 1;
    });
  };
  return [{ shape: { height, width, type: 'uint8' }, fields: new Map(), decode }];
}
