// Decodes a box of a Zarr array, in a worker.
import { SAMPLE_ARRAYS, viewBytes } from '../../common/samples.js';
import type { Box, ZarrArray } from './array.js';
import { copyBox, cutBox, mapBox, voxelsIn } from './boxes.js';
import { readChunk } from './library.js';

/** As [frame][row][column]. Only one chunk is held at a time. */
export async function decodeBox(array: ZarrArray, box: Box): Promise<Uint8Array> {
  const { order, chunk, stored } = array;
  const values = new SAMPLE_ARRAYS[array.type](voxelsIn(box));
  for (const part of cutBox(box, chunk)) {
    const numbers = part.map(({ start }, axis) => Math.floor(start / chunk[axis]));
    // All other dimensions have the length 1.
    const place = stored.shape.map((_, dimension) => numbers[order.indexOf(dimension)] ?? 0);
    const decoded = await readChunk(array, place);
    const whole = mapBox(part, (_, axis) => ({
      start: numbers[axis] * chunk[axis],
      end: (numbers[axis] + 1) * chunk[axis],
    }));
    const strides = order.map((dimension) =>
      dimension === undefined ? 0 : decoded.strides[dimension],
    );
    copyBox({ box: whole, values: decoded.values, strides }, { box, values }, part);
  }
  return viewBytes(values);
}
