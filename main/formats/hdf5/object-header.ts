// The parts of an HDF5 file's own structure that lead to a dataset's messages.
import type { HeaderReader } from '../header-reader.js';

const SIGNATURE = '894844460d0a1a0a';
const UNDEFINED_ADDRESS = 0xffffffffffffffffn;
const MESSAGES = { externalFiles: 0x07, layout: 0x08, continuation: 0x10 };
const MAX_HEADER_BLOCKS = 1000;

/** The superblock is at 0, or after a user block of 512 bytes times a power of two. */
export async function findSuperblock(reader: HeaderReader): Promise<number | undefined> {
  for (let position = 0; position + 8 <= reader.size; position = Math.max(512, 2 * position)) {
    if ((await reader.bytes(position, 8)).toString('hex') === SIGNATURE) return position;
  }
  return undefined;
}

export function addressAt(bytes: Buffer, offset: number): number | undefined {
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

/** A dataset's layout message, if the file is of the usual kind: no user block, 8-byte sizes. */
export async function readLayout(
  reader: HeaderReader,
  header: number,
): Promise<Buffer | undefined> {
  if ((await findSuperblock(reader)) !== 0) return undefined;
  const superblock = await reader.bytes(0, 16);
  const sizesAt = superblock[8] < 2 ? 13 : 9;
  if (superblock[sizesAt] !== 8 || superblock[sizesAt + 1] !== 8) return undefined;
  const messages = await readMessages(reader, header);
  return messages.has(MESSAGES.externalFiles) ? undefined : messages.get(MESSAGES.layout);
}
