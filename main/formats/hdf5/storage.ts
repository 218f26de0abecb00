// Finds where a dataset's bytes lie in an HDF5 file, so that they can be moved without the
// library. Whatever is not understood here is left to the library.
import type { HeaderReader } from '../../io/header-reader.js';
import { readExtensibleArray, readFixedArray, type Chunk, type Chunks } from './chunk-arrays.js';
import { readChunkBtree } from './chunk-btree.js';
import {
  inRowMajorOrder,
  numberAt,
  type ChunkGrid,
  type ChunkNumbering,
  type LaterGrowth,
} from './chunk-grid.js';
import {
  addressAt,
  damagedIndex,
  findSuperblock,
  readLayout,
  readPart,
  readStructure,
} from './object-header.js';

const LAYOUTS = { contiguous: 1, chunked: 2 };
const INDEXES = { single: 1, fixedArray: 3, extensibleArray: 4, btree: 5 };
const SINGLE_IS_FILTERED = 2;
const MAX_ADDRESS = 2 ** 50;

export type Storage =
  | { readonly kind: 'contiguous'; readonly offset: number }
  /** A dataset of which nothing has been written has no chunks. */
  | { readonly kind: 'chunked'; readonly chunks: Chunks };

/**
 * Walks a version 1 B-tree, whose keys give each chunk's first element. It has no checksums, so a
 * key that is off the grid or out of order is all that shows of damage.
 */
async function readChunkTree(
  reader: HeaderReader,
  layout: Buffer,
  grid: ChunkGrid,
): Promise<Chunks> {
  // The element counts as a last dimension.
  const keyBytes = 8 + 8 * layout[2];
  const root = addressAt(layout, 3);
  const chunks: Chunks = new Map();
  const nodes = new Set(root === undefined ? [] : [root]);
  let latest = -1;
  for (const node of nodes) {
    const head = await reader.bytes(node, 24);
    if (head.toString('latin1', 0, 4) !== 'TREE') throw damagedIndex(reader);
    const isLeaf = head[5] === 0;
    const entries = await readPart(reader, node + 24, head.readUInt16LE(6) * (keyBytes + 8));
    for (let at = 0; at < entries.length; at += keyBytes + 8) {
      const offset = Number(entries.readBigUInt64LE(at + keyBytes));
      if (!isLeaf) {
        if (nodes.has(offset)) throw damagedIndex(reader);
        nodes.add(offset);
        continue;
      }
      const along = (axis: number): number =>
        Number(entries.readBigUInt64LE(at + 8 + 8 * axis)) / layout.readUInt32LE(11 + 4 * axis);
      const number = grid.reduce((before, room, axis) => before * room + along(axis + 1), along(0));
      const isOnGrid = [Infinity, ...grid].every(
        (room, axis) => Number.isInteger(along(axis)) && along(axis) < room,
      );
      if (!isOnGrid || number <= latest) throw damagedIndex(reader);
      latest = number;
      chunks.set(number, {
        offset,
        bytes: entries.readUInt32LE(at),
        skipped: entries.readUInt32LE(at + 4),
      });
    }
  }
  return chunks;
}

function singleChunk(description: Buffer, isFiltered: boolean): Chunks {
  const offset = addressAt(description, isFiltered ? 12 : 0);
  if (offset === undefined) return new Map();
  const chunk: Chunk = isFiltered
    ? { offset, bytes: Number(description.readBigUInt64LE()), skipped: description.readUInt32LE(8) }
    : { offset, skipped: 0 };
  return new Map([[0, chunk]]);
}

async function readNumberedBtree(
  reader: HeaderReader,
  address: number | undefined,
  rank: number,
  grid: ChunkGrid,
): Promise<Chunks> {
  const chunks: Chunks = new Map();
  if (address === undefined) return chunks;
  for (const { place, ...chunk } of await readChunkBtree(reader, address, rank)) {
    const number = numberAt(place, grid);
    if (number !== undefined) chunks.set(number, chunk);
  }
  return chunks;
}

async function readChunkIndex(
  reader: HeaderReader,
  layout: Buffer,
  { grid, growth }: ChunkNumbering,
): Promise<Chunks | undefined> {
  const [, , flags, dimensions, dimensionBytes] = layout;
  const typeAt = 5 + dimensions * dimensionBytes;
  const type = layout[typeAt];
  const description = layout.subarray(typeAt + 1);
  if (type === INDEXES.single) return singleChunk(description, (flags & SINGLE_IS_FILTERED) !== 0);
  // The element counts as a last dimension.
  if (type === INDEXES.btree)
    return readNumberedBtree(reader, addressAt(description, 6), dimensions - 1, grid);
  if (type !== INDEXES.fixedArray && type !== INDEXES.extensibleArray) return undefined;
  const isFixed = type === INDEXES.fixedArray;
  const address = addressAt(description, isFixed ? 1 : 5);
  if (address === undefined) return new Map();
  if (isFixed) return readFixedArray(reader, address);
  const listed = await readExtensibleArray(reader, address);
  return growth ? inRowMajorOrder(listed, grid, growth) : listed;
}

/** An address past the end is found when it is read: the file may still be growing. */
function checkAddress(reader: HeaderReader, address: number): void {
  if (address === 0 || address > MAX_ADDRESS) throw damagedIndex(reader);
}

async function readStorage(
  reader: HeaderReader,
  header: number,
  numbering: ChunkNumbering,
): Promise<Storage | undefined> {
  const layout = await readLayout(reader, header);
  if (!layout || layout[0] < 3) return undefined;
  const [version, layoutClass] = layout;
  if (layoutClass === LAYOUTS.contiguous) {
    const offset = addressAt(layout, 2);
    if (offset === undefined) return { kind: 'chunked', chunks: new Map() };
    checkAddress(reader, offset);
    return { kind: 'contiguous', offset };
  }
  if (layoutClass !== LAYOUTS.chunked) return undefined;
  const chunks = await (version === 3
    ? readChunkTree(reader, layout, numbering.grid)
    : readChunkIndex(reader, layout, numbering));
  for (const { offset } of chunks?.values() ?? []) checkAddress(reader, offset);
  return chunks && { kind: 'chunked', chunks };
}

/** A file's addresses count from the end of its user block. */
function afterUserBlock(storage: Storage, blockBytes: number): Storage {
  if (storage.kind === 'contiguous') return { ...storage, offset: storage.offset + blockBytes };
  const chunks: Chunks = new Map();
  for (const [number, chunk] of storage.chunks)
    chunks.set(number, { ...chunk, offset: chunk.offset + blockBytes });
  return { ...storage, chunks };
}

/** Where the dataset with this object header keeps its data, if that can be told. */
export function findStorage(
  file: string,
  header: number,
  grid: ChunkGrid = [],
  growth?: LaterGrowth,
): Promise<Storage | undefined> {
  return readStructure(file, async (reader) => {
    const blockBytes = (await findSuperblock(reader)) ?? 0;
    const storage = await readStorage(reader.from(blockBytes), header, { grid, growth });
    return storage && blockBytes > 0 ? afterUserBlock(storage, blockBytes) : storage;
  });
}
