// The parts of an HDF5 file's own structure that lead to a dataset's messages.
import { InputError } from '../../common/errors.js';
import { HeaderReader } from '../../io/header-reader.js';
import { errorCode } from '../../system/file-errors.js';

const SIGNATURE = '894844460d0a1a0a';
const UNDEFINED_ADDRESS = 0xffffffffffffffffn;
export const MESSAGES = {
  dataspace: 0x01,
  fillValue: 0x05,
  externalFiles: 0x07,
  layout: 0x08,
  continuation: 0x10,
};
const MAX_HEADER_BLOCKS = 1000;
/** Of one block of a header, an index or a heap. A file of frames is long enough for any length. */
export const MAX_PART_BYTES = 2 ** 26;

export function damagedIndex({ path }: HeaderReader): InputError {
  return new InputError(
    `Cannot read ${path}: the file is damaged (the index of its chunks is not sound).`,
  );
}

/** A field past its block's end is damage. */
function asDamage(reader: HeaderReader, error: unknown): unknown {
  const isOutside = /^ERR_(OUT_OF_RANGE|BUFFER_OUT_OF_BOUNDS)$/.test(errorCode(error) ?? '');
  return isOutside ? damagedIndex(reader) : error;
}

/** Runs a reader of the file's own structure. */
export function readStructure<Result>(
  file: string,
  read: (reader: HeaderReader) => Promise<Result>,
): Promise<Result> {
  return HeaderReader.use(file, (reader) =>
    read(reader).catch((error: unknown) => {
      throw asDamage(reader, error);
    }),
  );
}

export function readStructureSync<Result>(
  file: string,
  read: (reader: HeaderReader) => Result,
): Result {
  return HeaderReader.useSync(file, (reader) => {
    try {
      return read(reader);
    } catch (error) {
      throw asDamage(reader, error);
    }
  });
}

export function readPartSync(reader: HeaderReader, address: number, length: number): Buffer {
  if (length > MAX_PART_BYTES) throw damagedIndex(reader);
  return reader.bytesSync(address, length);
}

export function readPart(reader: HeaderReader, address: number, length: number): Promise<Buffer> {
  if (length > MAX_PART_BYTES) throw damagedIndex(reader);
  return reader.bytes(address, length);
}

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
function parseMessages(reader: HeaderReader, address: number): Map<number, Buffer> {
  const prefix = reader.bytesSync(address, Math.min(40, reader.size - address));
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
  for (const block of blocks) {
    const bytes = readPartSync(reader, block.start, block.length);
    for (let at = 0; at + headLength <= bytes.length;) {
      const type = modern ? bytes[at] : bytes.readUInt16LE(at);
      const end = at + headLength + bytes.readUInt16LE(at + (modern ? 1 : 2));
      const body = bytes.subarray(at + headLength, end);
      messages.set(type, body);
      if (type === MESSAGES.continuation) {
        // A modern block has a signature before its messages and a checksum after them.
        const frame = modern ? 4 : 0;
        const start = Number(body.readBigUInt64LE(0)) + frame;
        if (blocks.length === MAX_HEADER_BLOCKS) throw damagedIndex(reader);
        blocks.push({ start, length: Number(body.readBigUInt64LE(8)) - 2 * frame });
      }
      at = end;
    }
  }
  return messages;
}

/** An object's messages, if the file is of the usual kind: no user block, 8-byte sizes. */
export function readMessages(
  reader: HeaderReader,
  header: number,
): Map<number, Buffer> | undefined {
  const superblock = reader.bytesSync(0, 16);
  if (superblock.toString('hex', 0, 8) !== SIGNATURE) return undefined;
  const sizesAt = superblock[8] < 2 ? 13 : 9;
  if (superblock[sizesAt] !== 8 || superblock[sizesAt + 1] !== 8) return undefined;
  return parseMessages(reader, header);
}

/** A dataset's layout message, unless its data are in raw files of their own. */
export async function readLayout(
  reader: HeaderReader,
  header: number,
): Promise<Buffer | undefined> {
  const messages = (await findSuperblock(reader)) === 0 ? readMessages(reader, header) : undefined;
  return messages?.has(MESSAGES.externalFiles) ? undefined : messages?.get(MESSAGES.layout);
}
