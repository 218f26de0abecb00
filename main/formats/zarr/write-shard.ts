// Compresses rows of a slab into one Zarr shard, in a worker: its chunks, and then their index.
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { rowBytes, type StackShape } from '../../common/frame-source.js';
import { cut, divideUp, lengthOf, upTo, type Span } from '../../common/numbers.js';
import { bytesPerSample, viewBytes } from '../../common/samples.js';
import { readBlockChecksum } from '../../io/checksums.js';
import { OpenFile } from '../../io/open-file.js';
import { naming } from '../../system/file-errors.js';
import { CHECKSUM_BYTES, checksumAfter } from './checksum.js';
import { ChunkPacker } from './pack-chunk.js';
import { CHUNK_SIDE, SHARD_ROWS } from './pyramid.js';

/** In the index, for a chunk that lies beyond the array's end. */
const NO_CHUNK = 2n ** 64n - 1n;

export interface ShardOrder {
  /** For each slice of one level of the slab: an open file, and its place in that. */
  readonly slices: readonly { readonly descriptor: number; readonly position: number }[];
  readonly slab: StackShape;
  /** The slices in a chunk. The last slab may have fewer. */
  readonly depth: number;
  readonly rows: Span;
  readonly path: string;
  /** The output's, for messages. */
  readonly name: string;
}

/** Fresh memory would cost more than filling it. */
const kept = { band: Buffer.alloc(0), packed: Buffer.alloc(0) };

function keptMemory(use: keyof typeof kept, bytes: number): Buffer {
  if (kept[use].length < bytes) kept[use] = Buffer.alloc(bytes);
  return kept[use];
}

/** Some rows of all the slab's slices. */
function readBand({ slices, slab, name }: ShardOrder, rows: Span): Uint8Array {
  const length = lengthOf(rows) * rowBytes(slab);
  const band = new Uint8Array(keptMemory('band', slab.frames * length).buffer);
  for (const [slice, { descriptor, position }] of slices.entries()) {
    const target = band.subarray(slice * length, (slice + 1) * length);
    OpenFile.borrow(name, descriptor).readSync(target, position + rows.start * rowBytes(slab));
  }
  return band;
}

/** Chunks always have their full size. What lies beyond the array's end is zero. */
function fillChunk(chunk: Uint8Array, band: Uint8Array, shape: StackShape, columns: Span): void {
  const sampleBytes = bytesPerSample(shape.type);
  const length = lengthOf(columns) * sampleBytes;
  if (shape.frames * shape.height * length < chunk.length) chunk.fill(0);
  for (let slice = 0; slice < shape.frames; slice++) {
    for (let row = 0; row < shape.height; row++) {
      const from = ((slice * shape.height + row) * shape.width + columns.start) * sampleBytes;
      const to = (slice * CHUNK_SIDE + row) * CHUNK_SIDE * sampleBytes;
      chunk.set(band.subarray(from, from + length), to);
    }
  }
}

async function writeChunks(file: OpenFile, order: ShardOrder): Promise<void> {
  const { slab, depth } = order;
  const chunksInBand = divideUp(slab.width, CHUNK_SIDE);
  // Each chunk's offset and length.
  const index = new BigUint64Array(2 * (SHARD_ROWS / CHUNK_SIDE) * chunksInBand).fill(NO_CHUNK);
  const packer = new ChunkPacker(depth * CHUNK_SIDE ** 2, bytesPerSample(slab.type));
  const packedBand = keptMemory('packed', chunksInBand * (packer.mostBytes + CHECKSUM_BYTES));
  let [number, end] = [0, 0];
  for (const rows of cut(order.rows, CHUNK_SIDE)) {
    const band = readBand(order, rows);
    let filled = 0;
    for (const columns of cut(upTo(slab.width), CHUNK_SIDE)) {
      fillChunk(packer.values, band, { ...slab, height: lengthOf(rows) }, columns);
      const packed = packer.pack(packedBand.subarray(filled));
      packedBand.set(checksumAfter(packed), filled + packed.length);
      const length = packed.length + CHECKSUM_BYTES;
      index.set([BigInt(end + filled), BigInt(length)], 2 * number++);
      filled += length;
    }
    await file.write(end, packedBand.subarray(0, filled));
    end += filled;
  }
  await file.write(end, viewBytes(index), checksumAfter(viewBytes(index)));
  await file.flush();
}

/** Of a shard's length and of samples of it. It is an InputError if the file is missing. */
export async function shardChecksum(path: string): Promise<number> {
  const size = await naming(
    'read',
    path,
    OpenFile.use(path, 'r', (file) => file.size()),
  );
  return readBlockChecksum(path, [upTo(size)], size >>> 0);
}

/** Gives its `shardChecksum`. A worker writes one shard at a time. */
export async function writeShard(order: ShardOrder): Promise<number> {
  const { name, path } = order;
  await naming('write', name, mkdir(dirname(path), { recursive: true }));
  const writing = OpenFile.use(path, 'w', (file) => writeChunks(file, order));
  await naming('write', name, writing);
  return shardChecksum(path);
}
