// Reads a NeXus pixel mask, which as a large detector's is the most that its master file holds.
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';
import { flagsOfChunk } from '../../../gpu/diffraction/kernels/bitshuffle.js';
import { InputError } from '../../common/errors.js';
import { cut, roundUp, upTo } from '../../common/numbers.js';
import { HeaderReader } from '../../io/header-reader.js';
import { numberingOf } from './chunk-grid.js';
import { isBitshuffleLz4 } from './dataset.js';
import { reading } from './library.js';
import type { Hdf5Node } from './node.js';
import { lendNumbers, storedType } from './raw-values.js';
import { findStorage } from './storage.js';

/** The upper bits only tag a pixel. */
const REJECTING_BITS = 16;
const PIXELS_AT_ONCE = 2 ** 18;

function markRejected(flags: ArrayLike<number>, mask: Uint8Array): void {
  const rejecting = 2 ** REJECTING_BITS - 1;
  for (let at = 0; at < flags.length; at++) if (flags[at] & rejecting) mask[at] = 1;
}

function readByLibrary(node: Hdf5Node, { height, width }: FrameShape): Uint8Array {
  const shape = node.dataset?.shape ?? [];
  const mask = new Uint8Array(height * width);
  // A few rows at a time need little fresh memory, but no chunk is to be decoded twice.
  const chunkRows = node.dataset?.metadata.chunks?.at(-2) ?? 1;
  const step = shape.at(-2) === height ? roundUp(PIXELS_AT_ONCE / width, chunkRows) : undefined;
  for (const rows of cut(upTo(height), step ?? height)) {
    const spans = step ? shape.map(upTo).with(-2, rows) : shape.map(upTo);
    const part = mask.subarray(rows.start * width);
    reading(node.name, () => lendNumbers(node, spans, (flags) => markRejected(flags, part)));
  }
  return mask;
}

/**
 * A mask of 32 bits in one bitshuffle-LZ4 chunk is read from its planes of bits, which the library
 * would first transpose. Undefined for any other.
 */
async function readPlanes(node: Hdf5Node, pixels: number): Promise<Uint8Array | undefined> {
  const { dataset, file } = node;
  if (!dataset || !isBitshuffleLz4(dataset) || !storedType(node)?.endsWith('int32'))
    return undefined;
  const { shape, chunks, littleEndian } = dataset.metadata;
  const numbering = numberingOf(dataset.metadata);
  if (!littleEndian || !numbering || chunks?.join() !== shape?.join()) return undefined;
  const storage = await findStorage(file, node.address, numbering.grid, numbering.growth);
  const only = storage?.kind === 'chunked' ? storage.chunks.get(0) : undefined;
  const { offset = 0, bytes = Infinity, skipped } = only ?? {};
  if (skipped !== 0 || bytes > 8 * pixels) return undefined;
  const chunk = await HeaderReader.use(file, (reader) => reader.bytes(offset, bytes));
  return flagsOfChunk(chunk, { pixels, pixelBytes: 4, lowBits: REJECTING_BITS });
}

/** 1 for each pixel that is rejected. Undefined if the detector has no mask for such frames. */
export async function maskOf(
  detector: Hdf5Node,
  frame: FrameShape,
  channel: number,
): Promise<Uint8Array | undefined> {
  const paths = [
    `threshold_${channel + 1}_channel/pixel_mask`,
    'pixel_mask',
    'detectorSpecific/pixel_mask',
  ];
  const node = paths
    .map((path) => detector.findIfSound(path))
    .find((found) => found && storedType(found));
  const shape = node?.dataset?.shape ?? [];
  const pixels = shape.reduce((product, length) => product * length, 1);
  // A mask for each frame, or for the whole of a detector that was cropped, is not this frame's.
  if (!node || shape.at(-1) !== frame.width || pixels !== frame.height * frame.width)
    return undefined;
  // The library has the last word on one that seems damaged.
  const quick = await readPlanes(node, pixels).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
  });
  return quick ?? readByLibrary(node, frame);
}
