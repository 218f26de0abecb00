import { rowBytes } from '../../common/frame-source.js';
import { cutAligned, lengthOf, MIB, roundDown, type Span } from '../../common/numbers.js';
import { allFinished } from '../../common/pool.js';
import type { FileStack } from '../../formats/file-stack.js';
import type { Store } from './sinogram-cache.js';

/** A worker decodes about this much at a time, or one chunk if that is more. */
const BLOCK_BYTES = 8 * MIB;

interface Block {
  readonly frames: Span;
  readonly rows: Span;
}

/** Cuts rows of a stack along the borders of its chunks, so that each chunk is decoded once. */
function blocksOf(stack: FileStack, rows: Span): Block[] {
  const groups: Span[] = [];
  for (let start = 0, end = 1; end <= stack.frames; end++) {
    const isFull = (end - start) * lengthOf(rows) * rowBytes(stack) >= BLOCK_BYTES;
    if (end === stack.frames || (isFull && stack.beginsChunk(end))) {
      groups.push({ start, end });
      start = end;
    }
  }
  const chunkRows = stack.rowsReadTogether;
  return groups.flatMap((frames) => {
    const fitting = (2 * BLOCK_BYTES) / (lengthOf(frames) * rowBytes(stack));
    const step = Math.max(roundDown(fitting, chunkRows), chunkRows);
    return cutAligned(rows, step, chunkRows).map((part) => ({ frames, rows: part }));
  });
}

export interface Decoding {
  /** How many blocks are decoded at a time. */
  readonly threads: number;
  readonly signal: AbortSignal;
  onDecoded(bytes: number): void;
}

/** Decodes some rows of every frame into a store laid out as [frame][row][column]. */
export async function decodeRows(
  stack: FileStack,
  rows: Span,
  store: Store,
  decoding: Decoding,
): Promise<void> {
  const waiting = blocksOf(stack, rows);
  const decode = async (block: Block): Promise<void> => {
    const length = lengthOf(block.rows) * rowBytes(stack);
    const bytes = new Uint8Array(lengthOf(block.frames) * length);
    await stack.read(block.frames, block.rows, bytes);
    const run = lengthOf(block.rows) === lengthOf(rows) ? bytes.length : length;
    for (let done = 0; done < bytes.length; done += run) {
      const frame = block.frames.start + done / length;
      const row = frame * lengthOf(rows) + block.rows.start - rows.start;
      await store(bytes.subarray(done, done + run), row * rowBytes(stack));
    }
    decoding.onDecoded(bytes.length);
  };
  const work = async (): Promise<void> => {
    try {
      for (let block = waiting.shift(); block; block = waiting.shift()) {
        decoding.signal.throwIfAborted();
        await decode(block);
      }
    } finally {
      waiting.length = 0;
    }
  };
  // One more than there are threads, so that none waits while a block is stored.
  await allFinished(Array.from({ length: decoding.threads + 1 }, work));
}
