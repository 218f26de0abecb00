// Streams the frames of a sweep to the device in batches, and decodes packed ones there.
import { InputError } from '../../main/common/errors.js';
import type { FrameSource } from '../../main/common/frame-source.js';
import { clamp, indicesOf, lengthOf, upTo, type Span } from '../../main/common/numbers.js';
import { allFinished } from '../../main/common/pool.js';
import { bytesPerSample } from '../../main/common/samples.js';
import type { Executor } from '../core/executor.js';
import { DownloadRing, PIECE_BYTES, UploadRing } from '../core/staging.js';
import { batchBytes, type Batch } from './kernels/batch.js';
import { layOutChunks, unpackKernel } from './kernels/unpack.js';

const MAX_UPLOADS = 16;
/** Packed frames are only copied, and making a staging buffer takes as long as filling it so many times. */
const LEAST_FILLS = 4;
const FAULT_DOWNLOADS = 4;

/** A frame that is stored as one bitshuffle-LZ4 chunk. */
export interface Packing {
  readonly bytes: number;
  readonly blockBytes: number;
}

export interface Sweep extends FrameSource {
  packingOf(frame: number): Packing | undefined;
  readPacked(frame: number, target: Uint8Array): Promise<void>;
  /** For messages, such as `frame 7 (data_000002.h5)`. */
  nameOf(frame: number): string;
}

/** Frames of a sweep that lie decoded in a device buffer, until the next batch replaces them. */
export interface LoadedBatch extends Batch {
  readonly span: Span;
  readonly buffer: GPUBuffer;
  /** Rejects if a frame turns out to be damaged. No result may be handed on before it resolves. */
  checked(): Promise<void>;
}

export interface Streaming {
  readonly batchFrames: number;
  /** What the staging buffers may take. */
  readonly hostBytes: number;
}

/** Where the frames of a batch go in the buffer that they are uploaded to. */
interface BatchLayout {
  readonly span: Span;
  /** Set if the frames are packed. */
  readonly blockBytes?: number;
  /** Each frame's offset and length in bytes. */
  readonly table: readonly number[];
  readonly bytes: number;
}

export function batchOf({ height, width, type }: Sweep, frames: number): Batch {
  return { frames, pixels: height * width, type };
}

function layOut(sweep: Sweep, span: Span): BatchLayout {
  const blockBytes = sweep.packingOf(span.start)?.blockBytes;
  if (blockBytes !== undefined) {
    const lengths = indicesOf(span).map((frame) => (sweep.packingOf(frame) as Packing).bytes);
    return { span, blockBytes, ...layOutChunks(lengths) };
  }
  const length = sweep.height * sweep.width * bytesPerSample(sweep.type);
  const stride = batchBytes(batchOf(sweep, 1));
  const table = indicesOf(upTo(lengthOf(span))).flatMap((frame) => [frame * stride, length]);
  return { span, table, bytes: lengthOf(span) * stride };
}

/** The frames of a batch are all packed alike, or all plain. */
function batchesOf(sweep: Sweep, batchFrames: number): BatchLayout[] {
  const batches: BatchLayout[] = [];
  const blockBytesOf = (frame: number): number | undefined => sweep.packingOf(frame)?.blockBytes;
  for (let start = 0, end = 1; end <= sweep.frames; end++) {
    const isFull = end === sweep.frames || end - start === batchFrames;
    if (isFull || blockBytesOf(end) !== blockBytesOf(start)) {
      batches.push(layOut(sweep, { start, end }));
      start = end;
    }
  }
  return batches;
}

/** Whole frames of a batch, by their place in it, that are uploaded together. */
interface Piece {
  readonly frames: Span;
  readonly bytes: Span;
}

function piecesOf({ span, table, bytes }: BatchLayout): Piece[] {
  const count = lengthOf(span);
  const startOf = (frame: number): number => (frame === count ? bytes : table[2 * frame]);
  const pieces: Piece[] = [];
  for (let start = 0, end = 1; end <= count; end++) {
    if (end < count && startOf(end + 1) - startOf(start) <= PIECE_BYTES) continue;
    const firstByte = start === 0 ? 0 : startOf(start);
    pieces.push({ frames: { start, end }, bytes: { start: firstByte, end: startOf(end) } });
    start = end;
  }
  return pieces;
}

async function fillPiece(
  sweep: Sweep,
  batch: BatchLayout,
  piece: Piece,
  memory: Uint8Array,
): Promise<void> {
  const { span, table, blockBytes } = batch;
  const isPacked = blockBytes !== undefined;
  if (isPacked && piece.bytes.start === 0)
    new Uint32Array(memory.buffer, 0, table.length).set(table);
  const reads = indicesOf(piece.frames).map((place) => {
    const offset = table[2 * place] - piece.bytes.start;
    const target = memory.subarray(offset, offset + table[2 * place + 1]);
    const frame = span.start + place;
    if (isPacked) return sweep.readPacked(frame, target);
    return sweep.read({ start: frame, end: frame + 1 }, upTo(sweep.height), target);
  });
  await allFinished(reads);
}

function checkFaults(sweep: Sweep, span: Span, memory: Uint8Array): Promise<void> {
  const damaged = new Uint32Array(memory.buffer, 0, lengthOf(span)).findIndex(
    (fault) => fault !== 0,
  );
  if (damaged < 0) return Promise.resolve();
  const name = sweep.nameOf(span.start + damaged);
  return Promise.reject(
    new InputError(`Cannot read ${name}: its bitshuffle-LZ4 chunk is damaged.`),
  );
}

function largest(values: readonly number[]): number {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

/** Begins to compile what the sweep's first frames need. */
export function expectSweep(executor: Executor, sweep: Sweep, batchFrames: number): void {
  const blockBytes = sweep.packingOf(0)?.blockBytes;
  if (blockBytes === undefined) return;
  executor.expect(unpackKernel, { ...batchOf(sweep, batchFrames), blockBytes });
}

/** Calls `use` for each batch in order. It must submit its kernels before it resolves. */
export async function streamSweep(
  executor: Executor,
  sweep: Sweep,
  { batchFrames, hostBytes }: Streaming,
  use: (batch: LoadedBatch) => Promise<void>,
): Promise<void> {
  const { arena } = executor;
  const batches = batchesOf(sweep, batchFrames);
  const packed = batches.filter(({ blockBytes }) => blockBytes !== undefined);
  const frames = arena.buffer('frames', batchBytes(batchOf(sweep, batchFrames)));
  const chunks = arena.buffer('chunks', largest(packed.map(({ bytes }) => bytes)));
  const faults = arena.buffer('faults', 4 * batchFrames);

  const pieces = batches.flatMap(piecesOf);
  const bytesEach = largest(pieces.map(({ bytes }) => lengthOf(bytes)));
  const worthwhile = packed.length === batches.length ? pieces.length / LEAST_FILLS : Infinity;
  const buffers = clamp(Math.floor(Math.min(hostBytes / bytesEach, worthwhile)), 2, MAX_UPLOADS);
  const uploads = new UploadRing(executor, { buffers, bytesEach });
  const downloads = new DownloadRing(executor, {
    buffers: FAULT_DOWNLOADS,
    bytesEach: 4 * batchFrames,
  });

  const consume = async ({ span, blockBytes }: BatchLayout): Promise<void> => {
    const batch = batchOf(sweep, lengthOf(span));
    if (blockBytes !== undefined) {
      await executor.run(unpackKernel, { ...batch, blockBytes }, { chunks, frames, faults });
      const drain = (memory: Uint8Array): Promise<void> => checkFaults(sweep, span, memory);
      await downloads.fetch({ source: faults, offset: 0, bytes: 4 * batch.frames, drain });
    }
    const drained = downloads.drained();
    await use({ ...batch, span, buffer: frames, checked: () => drained });
  };

  try {
    for (const batch of batches) {
      for (const piece of piecesOf(batch)) {
        await uploads.send({
          bytes: lengthOf(piece.bytes),
          fill: (memory) => fillPiece(sweep, batch, piece, memory),
          target: batch.blockBytes === undefined ? frames : chunks,
          targetOffset: piece.bytes.start,
          consume:
            piece.bytes.end === batch.bytes ? (): Promise<void> => consume(batch) : undefined,
        });
      }
    }
    await uploads.submitted();
    await downloads.finish();
  } finally {
    await uploads.idle();
    await downloads.idle();
  }
}
