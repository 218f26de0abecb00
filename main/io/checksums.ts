// CRC-32 of what a job writes, by which a resumed job tells whether it is still there.
import { crc32 } from 'node:zlib';
import { cut, indicesOf, lengthOf, MIB, upTo, type Span } from '../common/numbers.js';
import { OpenFile } from './open-file.js';
import { naming } from '../system/file-errors.js';

/** Larger blocks are sampled: summing every byte of a volume would take longer than making it. */
const WHOLE_BYTES = 2 ** 18;
const SAMPLES = 16;
const SAMPLE_BYTES = 4096;

/** The first sample is at the block's start, and the last at its end. */
function samplesOf(length: number): Span[] {
  if (length <= WHOLE_BYTES) return [upTo(length)];
  return indicesOf(upTo(SAMPLES)).map((sample) => {
    const start = Math.floor((sample * (length - SAMPLE_BYTES)) / (SAMPLES - 1));
    return { start, end: start + SAMPLE_BYTES };
  });
}

/** `seed` is the checksum of what comes before, or the number of the item that the block is of. */
export function blockChecksum(bytes: Uint8Array, seed: number): number {
  let checksum = seed;
  for (const { start, end } of samplesOf(bytes.length)) {
    checksum = crc32(bytes.subarray(start, end), checksum);
  }
  return checksum;
}

/** Of every byte in some spans of a file. It is an InputError if the file lacks any. */
export function readChecksum(path: string, spans: readonly Span[], seed = 0): Promise<number> {
  const pieces = spans.flatMap((span) => cut(span, MIB));
  const buffer = new Uint8Array(pieces.reduce((most, piece) => Math.max(most, lengthOf(piece)), 0));
  const reading = OpenFile.use(path, 'r', async (file) => {
    let checksum = seed;
    for (const piece of pieces) {
      const bytes = buffer.subarray(0, lengthOf(piece));
      await file.read(bytes, piece.start);
      checksum = crc32(bytes, checksum);
    }
    return checksum;
  });
  return naming('read', path, reading);
}

/** What `blockChecksum` gave for these blocks of a file, one after the other. */
export function readBlockChecksum(
  path: string,
  blocks: readonly Span[],
  seed: number,
): Promise<number> {
  const spans = blocks.flatMap((block) =>
    samplesOf(lengthOf(block)).map(({ start, end }) => ({
      start: block.start + start,
      end: block.start + end,
    })),
  );
  return readChecksum(path, spans, seed);
}
