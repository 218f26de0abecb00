// Reads the version 2 B-tree in which HDF5 1.10 and later list the chunks of a dataset that can
// grow along several axes.
import type { HeaderReader } from '../../io/header-reader.js';
import { readChecked, type Chunk } from './chunk-arrays.js';
import { addressAt, damagedIndex } from './object-header.js';

const HEADER_BYTES = 34;
const ADDRESS_BYTES = 8;
const COORDINATE_BYTES = 8;
const FILTER_MASK_BYTES = 4;
/** A node's signature, version and type. */
const NODE_PREFIX = 6;
/** The same with its checksum. */
const NODE_OVERHEAD = 10;
const RECORD_TYPES = { plain: 10, filtered: 11 };
/** Far more than any number of chunks needs. */
const MAX_DEPTH = 16;

export interface PlacedChunk extends Chunk {
  /** Along each axis, counted in chunks. */
  readonly place: readonly number[];
}

interface TreeNode {
  readonly address: number;
  readonly records: number;
  /** 0 for a leaf. */
  readonly depth: number;
}

function bytesToHold(count: number): number {
  return Math.floor(Math.log2(count) / 8) + 1;
}

/**
 * A pointer to a child has its address, its number of records, and unless it is a leaf the number in
 * its whole subtree. The file does not state how wide those are: each just holds the most there can be.
 */
function pointerWidths(
  nodeBytes: number,
  recordBytes: number,
  depth: number,
): { countBytes: number; bytesAtDepth: number[] } {
  let mostBelow = Math.floor((nodeBytes - NODE_OVERHEAD) / recordBytes);
  const countBytes = bytesToHold(mostBelow);
  const bytesAtDepth = [0];
  for (let level = 1; level <= depth; level++) {
    const pointer = ADDRESS_BYTES + countBytes + (level > 1 ? bytesToHold(mostBelow) : 0);
    const most = Math.floor((nodeBytes - NODE_OVERHEAD - pointer) / (recordBytes + pointer));
    mostBelow = (most + 1) * mostBelow + most;
    bytesAtDepth.push(pointer);
  }
  return { countBytes, bytesAtDepth };
}

/** A filtered chunk has its size and its skipped filters between its address and its place. */
function parseRecord(record: Buffer, rank: number, isFiltered: boolean): PlacedChunk {
  const placeAt = record.length - rank * COORDINATE_BYTES;
  const place = Array.from({ length: rank }, (_, axis) =>
    Number(record.readBigUInt64LE(placeAt + axis * COORDINATE_BYTES)),
  );
  const offset = Number(record.readBigUInt64LE());
  if (!isFiltered) return { place, offset, skipped: 0 };
  const maskAt = placeAt - FILTER_MASK_BYTES;
  const bytes = record.readUIntLE(ADDRESS_BYTES, Math.min(maskAt - ADDRESS_BYTES, 6));
  return { place, offset, bytes, skipped: record.readUInt32LE(maskAt) };
}

/** In no particular order. `rank` is the dataset's number of axes. */
export async function readChunkBtree(
  reader: HeaderReader,
  address: number,
  rank: number,
): Promise<PlacedChunk[]> {
  const header = await readChecked(reader, address, HEADER_BYTES, 'BTHD');
  const type = header[5];
  const nodeBytes = header.readUInt32LE(6);
  const recordBytes = header.readUInt16LE(10);
  const depth = header.readUInt16LE(12);
  const isSound =
    Object.values(RECORD_TYPES).includes(type) &&
    recordBytes >= ADDRESS_BYTES + rank * COORDINATE_BYTES &&
    nodeBytes >= NODE_OVERHEAD + recordBytes &&
    depth <= MAX_DEPTH;
  if (!isSound) throw damagedIndex(reader);
  const root = addressAt(header, 16);
  if (root === undefined) return [];

  const { countBytes, bytesAtDepth } = pointerWidths(nodeBytes, recordBytes, depth);
  const nodes: TreeNode[] = [{ address: root, records: header.readUInt16LE(24), depth }];
  const seen = new Set<number>();
  const chunks: PlacedChunk[] = [];
  for (const node of nodes) {
    if (seen.has(node.address)) throw damagedIndex(reader);
    seen.add(node.address);
    const pointerBytes = bytesAtDepth[node.depth];
    const pointersAt = NODE_PREFIX + node.records * recordBytes;
    const length = pointersAt + (node.records + 1) * pointerBytes;
    const body = await readChecked(reader, node.address, length, node.depth > 0 ? 'BTIN' : 'BTLF');
    for (let at = NODE_PREFIX; at < pointersAt; at += recordBytes) {
      const record = body.subarray(at, at + recordBytes);
      chunks.push(parseRecord(record, rank, type === RECORD_TYPES.filtered));
    }
    for (let at = pointersAt; at < length; at += pointerBytes) {
      nodes.push({
        address: Number(body.readBigUInt64LE(at)),
        records: body.readUIntLE(at + ADDRESS_BYTES, countBytes),
        depth: node.depth - 1,
      });
    }
  }
  if (chunks.length !== Number(header.readBigUInt64LE(26))) throw damagedIndex(reader);
  return chunks;
}
