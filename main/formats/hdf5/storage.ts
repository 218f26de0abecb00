// Finds where a dataset's bytes lie in an HDF5 file, so that they can be moved without the
// library. Whatever is not understood here is left to the library.
import { HeaderReader } from '../header-reader.js';

const SIGNATURE = '894844460d0a1a0a';
const UNDEFINED_ADDRESS = 0xffffffffffffffffn;
const MESSAGES = { externalFiles: 0x07, layout: 0x08, continuation: 0x10 };
const LAYOUTS = { contiguous: 1, chunked: 2 };
const MAX_HEADER_BLOCKS = 1000;

export type Storage =
  | { readonly kind: 'contiguous'; readonly offset: number }
  /** The file offset of each chunk that has been written, by its index along the first axis. */
  | { readonly kind: 'chunked'; readonly offsets: ReadonlyMap<number, number> };

/** The superblock is at 0, or after a user block of 512 bytes times a power of two. */
export async function findSuperblock(reader: HeaderReader): Promise<number | undefined> {
  for (let position = 0; position + 8 <= reader.size; position = Math.max(512, 2 * position)) {
    if ((await reader.bytes(position, 8)).toString('hex') === SIGNATURE) return position;
  }
  return undefined;
}

function addressAt(bytes: Buffer, offset: number): number | undefined {
  const address = bytes.readBigUInt64LE(offset);
  return address === UNDEFINED_ADDRESS ? undefined : Number(address);
}

interface Block {
  readonly start: number;
  readonly length: number;
}

/** An object's header messages by type, from version 1 and version 2 headers. */
async function readMessages(reader: HeaderReader, address: number): Promise<Map<number, Buffer>> {
  const prefix = await reader.bytes(address, Math.min(40, reader.size - address));
  const modern = prefix.toString('latin1', 0, 4) === 'OHDR';
  let blocks: Block[] = [{ start: address + 16, length: prefix.readUInt32LE(8) }];
  let headLength = 8;
  if (modern) {
    const flags = prefix[5];
    const sizeAt = 6 + (flags & 0x20 ? 16 : 0) + (flags & 0x10 ? 4 : 0);
    const sizeBytes = 1 << (flags & 3);
    const length = prefix.readUIntLE(sizeAt, Math.min(sizeBytes, 6));
    blocks = [{ start: address + sizeAt + sizeBytes, length }];
    headLength = flags & 0x04 ? 6 : 4;
  }

  const messages = new Map<number, Buffer>();
  for (let index = 0; index < Math.min(blocks.length, MAX_HEADER_BLOCKS); index++) {
    const bytes = await reader.bytes(blocks[index].start, blocks[index].length);
    for (let at = 0; at + headLength <= bytes.length;) {
      const type = modern ? bytes[at] : bytes.readUInt16LE(at);
      const end = at + headLength + bytes.readUInt16LE(at + (modern ? 1 : 2));
      const body = bytes.subarray(at + headLength, end);
      messages.set(type, body);
      if (type === MESSAGES.continuation) {
        // A modern block has a signature before its messages and a checksum after them.
        const frame = modern ? 4 : 0;
        const start = Number(body.readBigUInt64LE(0)) + frame;
        blocks.push({ start, length: Number(body.readBigUInt64LE(8)) - 2 * frame });
      }
      at = end;
    }
  }
  return messages;
}

/** Walks a version 1 B-tree of chunks. `dimensions` counts the element as the last one. */
async function readChunkTree(
  reader: HeaderReader,
  root: number,
  dimensions: number,
  chunkLength: number,
): Promise<Storage | undefined> {
  const keyBytes = 8 + 8 * dimensions;
  const offsets = new Map<number, number>();
  const nodes = new Set([root]);
  for (const node of nodes) {
    const head = await reader.bytes(node, 24);
    if (head.toString('latin1', 0, 4) !== 'TREE') return undefined;
    const isLeaf = head[5] === 0;
    const entries = await reader.bytes(node + 24, head.readUInt16LE(6) * (keyBytes + 8));
    for (let at = 0; at < entries.length; at += keyBytes + 8) {
      const child = Number(entries.readBigUInt64LE(at + keyBytes));
      if (isLeaf) offsets.set(Number(entries.readBigUInt64LE(at + 8)) / chunkLength, child);
      else nodes.add(child);
    }
  }
  return { kind: 'chunked', offsets };
}

async function readStorage(reader: HeaderReader, header: number): Promise<Storage | undefined> {
  if ((await findSuperblock(reader)) !== 0) return undefined;
  const superblock = await reader.bytes(0, 16);
  const sizesAt = superblock[8] < 2 ? 13 : 9;
  if (superblock[sizesAt] !== 8 || superblock[sizesAt + 1] !== 8) return undefined;

  const messages = await readMessages(reader, header);
  const layout = messages.get(MESSAGES.layout);
  if (!layout || messages.has(MESSAGES.externalFiles)) return undefined;
  const [version, layoutClass] = layout;
  if (version >= 3 && layoutClass === LAYOUTS.contiguous) {
    const offset = addressAt(layout, 2);
    return offset === undefined ? undefined : { kind: 'contiguous', offset };
  }
  if (version === 3 && layoutClass === LAYOUTS.chunked) {
    const root = addressAt(layout, 3);
    if (root !== undefined) return readChunkTree(reader, root, layout[2], layout.readUInt32LE(11));
  }
  return undefined;
}

/** Where the dataset with this object header keeps its data, if that can be told. */
export function findStorage(file: string, header: number): Promise<Storage | undefined> {
  return HeaderReader.use(file, (reader) => readStorage(reader, header));
}
