// From the unpacked rows of a strip or tile to pixels.
import { viewBytes, viewSamples } from '../../common/samples.js';
import { swapBytes } from '../pages/byte-order.js';
import { toSamples, type StoredType } from '../pages/page.js';
import { lumaOf } from '../pictures/pictures.js';
import type { Layout } from './layout.js';
import { PREDICTORS } from './tags.js';

/** Each number is stored as its difference from the one `stride` before it in its row. */
function addUp({ buffer, length }: Uint8Array, size: number, rowLength: number, stride = 1): void {
  const Numbers = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[size] ?? BigUint64Array;
  // Adding is spelt the same for both kinds of number.
  const values = new Numbers(buffer as ArrayBuffer, 0, length / size) as Uint32Array;
  for (let start = 0; start < values.length; start += rowLength) {
    for (let at = start + stride; at < start + rowLength; at++) values[at] += values[at - stride];
  }
}

/** A row holds the highest byte of all its pixels, then the next, and so on. */
function joinPlanes(planes: Uint8Array, size: number, width: number): Uint8Array {
  const bytes = new Uint8Array(planes.length);
  for (let source = 0; source < planes.length;) {
    const row = source;
    for (let part = size - 1; part >= 0; part--) {
      for (let column = 0; column < width; column++) {
        bytes[row + column * size + part] = planes[source++];
      }
    }
  }
  return bytes;
}

function spreadBits(bytes: Uint8Array, { bits, block }: Layout): Float32Array {
  const pixels = new Float32Array((bytes.length / block.rowBytes) * block.width);
  for (let source = 0, sink = 0; sink < pixels.length;) {
    let held = 0;
    let heldBits = 0;
    for (let column = 0; column < block.width; column++) {
      for (; heldBits < bits; heldBits += 8) held = 256 * held + bytes[source++];
      heldBits -= bits;
      pixels[sink++] = Math.floor(held / (1 << heldBits));
      held %= 1 << heldBits;
    }
  }
  return pixels;
}

function greyOf(bytes: Uint8Array, { shape, channels }: Layout): Uint8Array {
  const colours = viewSamples(shape.type, bytes);
  const grey = colours.slice(0, colours.length / channels);
  for (let pixel = 0; pixel < grey.length; pixel++) grey[pixel] = lumaOf(colours, channels * pixel);
  return viewBytes(grey);
}

/** `rows` are whole rows of a block. The pixels have the type of the layout's shape. */
export function samplesOf(rows: Uint8Array, layout: Layout, bigEndian: boolean): Uint8Array {
  if (layout.isPacked) return viewBytes(spreadBits(rows, layout));
  const { block, predictor, channels } = layout;
  const size = layout.bits / 8;
  let bytes: Uint8Array = new Uint8Array(rows);
  if (predictor === PREDICTORS.floatingPoint) {
    addUp(bytes, 1, block.rowBytes);
    bytes = joinPlanes(bytes, size, block.width);
  } else {
    if (bigEndian) swapBytes(bytes, size);
    if (predictor === PREDICTORS.horizontal) addUp(bytes, size, block.width * channels, channels);
  }
  if (channels > 1) return greyOf(bytes, layout);
  return toSamples(bytes, { type: layout.storedType as StoredType, bigEndian: false });
}
