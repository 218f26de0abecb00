import { isArrayName } from '../../common/arrays.js';
import { rowBytes, type FrameSource } from '../../common/frame-source.js';
import {
  cutAligned,
  indicesOf,
  lengthOf,
  MIB,
  roundDown,
  type Span,
} from '../../common/numbers.js';
import { allFinished } from '../../common/pool.js';
import type { FileStack } from '../../formats/file-stack.js';
import { storedLayout } from '../../formats/stack-views.js';
import type { Decoders } from '../../formats/workers/protocol.js';
import type { PlaceOf, SinogramCache, Store } from './sinogram-cache.js';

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
  readonly onDecoded: (bytes: number) => void;
}

async function eachBlock(
  stack: FileStack,
  rows: Span,
  { threads, signal, onDecoded }: Decoding,
  decode: (block: Block) => Promise<void>,
): Promise<void> {
  const waiting = blocksOf(stack, rows);
  const work = async (): Promise<void> => {
    try {
      for (let block = waiting.shift(); block; block = waiting.shift()) {
        signal.throwIfAborted();
        await decode(block);
        onDecoded(lengthOf(block.frames) * lengthOf(block.rows) * rowBytes(stack));
      }
    } finally {
      waiting.length = 0;
    }
  };
  // One more than there are threads, so that none waits while a block is stored.
  await allFinished(Array.from({ length: threads + 1 }, work));
}

/** Decodes some rows of every frame into a store laid out as [frame][row][column]. */
export function decodeRows(
  stack: FileStack,
  rows: Span,
  store: Store,
  decoding: Decoding,
): Promise<void> {
  return eachBlock(stack, rows, decoding, async (block) => {
    const length = lengthOf(block.rows) * rowBytes(stack);
    const bytes = new Uint8Array(lengthOf(block.frames) * length);
    await stack.read(block.frames, block.rows, bytes);
    const run = lengthOf(block.rows) === lengthOf(rows) ? bytes.length : length;
    for (let done = 0; done < bytes.length; done += run) {
      const frame = block.frames.start + done / length;
      const row = frame * lengthOf(rows) + block.rows.start - rows.start;
      await store(bytes.subarray(done, done + run), row * rowBytes(stack));
    }
  });
}

export interface Caching extends Omit<Decoding, 'threads'> {
  /** What the threads may take. */
  readonly memoryBytes: number;
}

/** Decodes some rows of every frame into the cache. Where they can, the workers write them there themselves. */
export function cacheRows(
  cache: SinogramCache,
  stack: FileStack,
  rows: Span,
  caching: Caching,
): Promise<FrameSource> {
  const { files, stored } = stack;
  const isInArray = stored.some((frame) => frame.kind === 'raw' && isArrayName(frame.file));
  const layout = isInArray ? undefined : storedLayout(stack);
  if (!layout) {
    const decoding = { ...caching, threads: files.workers.size };
    return cache.add(stack, rows, (store) => decodeRows(stack, rows, store, decoding));
  }
  const copy = (threads: Decoders, block: Block, placeOf: PlaceOf): Promise<void> => {
    const skipped = (block.rows.start - rows.start) * rowBytes(stack);
    return threads.run('copies', 'copyFrames', {
      ...layout,
      frames: stored.slice(block.frames.start, block.frames.end),
      rows: block.rows,
      places: indicesOf(block.frames)
        .map(placeOf)
        .map(({ file, position }) => ({ file, position: position + skipped })),
      target: cache.name,
    });
  };
  return cache.add(stack, rows, (_, placeOf) =>
    files.withThreads(caching.memoryBytes, (threads) =>
      eachBlock(stack, rows, { ...caching, threads: threads.size }, (block) =>
        copy(threads, block, placeOf),
      ),
    ),
  );
}
