// Reads the two kinds of array in which HDF5 1.10 and later list a dataset's chunks.
import { divideUp } from '../../common/numbers.js';
import type { HeaderReader } from '../../io/header-reader.js';
import { checksumOf } from './checksum.js';
import { addressAt, damagedIndex, readPart } from './object-header.js';

export { damagedIndex };

const ADDRESS_BYTES = 8;
const CHECKSUM_BYTES = 4;
/** A block's signature, version, client and the address of its header. */
const BLOCK_PREFIX = 14;

export interface Chunk {
  readonly offset: number;
  /** As stored. The arrays give it only for filtered chunks. */
  readonly bytes?: number;
  /** A bit for each filter that was skipped. */
  readonly skipped: number;
}

/** By their number in row-major order. Those never written are left out. */
export type Chunks = Map<number, Chunk>;

/** A block without the checksum that follows it. */
export async function readChecked(
  reader: HeaderReader,
  address: number,
  length: number,
  signature = '',
): Promise<Buffer> {
  const bytes = await readPart(reader, address, length + CHECKSUM_BYTES);
  const body = bytes.subarray(0, length);
  const isSigned = body.toString('latin1', 0, signature.length) === signature;
  if (!isSigned || checksumOf(body) !== bytes.readUInt32LE(length)) throw damagedIndex(reader);
  return body;
}

class ElementReader {
  readonly chunks: Chunks = new Map();

  constructor(
    private readonly reader: HeaderReader,
    readonly elementBytes: number,
    readonly pageElements: number,
  ) {
    if (elementBytes < ADDRESS_BYTES) throw damagedIndex(reader);
  }

  add(elements: Buffer, firstNumber: number): void {
    const sizeBytes = this.elementBytes - ADDRESS_BYTES - 4;
    for (let at = 0; at < elements.length; at += this.elementBytes) {
      const offset = addressAt(elements, at);
      if (offset === undefined) continue;
      const isFiltered = sizeBytes > 0;
      this.chunks.set(firstNumber + at / this.elementBytes, {
        offset,
        bytes: isFiltered
          ? elements.readUIntLE(at + ADDRESS_BYTES, Math.min(sizeBytes, 6))
          : undefined,
        skipped: isFiltered ? elements.readUInt32LE(at + this.elementBytes - 4) : 0,
      });
    }
  }

  /** A large block's elements follow it in pages, of which only some may have been written. */
  async addPages(
    address: number,
    count: number,
    firstNumber: number,
    isWritten: (page: number) => boolean,
  ): Promise<void> {
    const { reader, elementBytes, pageElements } = this;
    for (let page = 0; page * pageElements < count; page++) {
      if (!isWritten(page)) continue;
      const start = address + page * (pageElements * elementBytes + CHECKSUM_BYTES);
      const length = Math.min(pageElements, count - page * pageElements) * elementBytes;
      this.add(await readChecked(reader, start, length), firstNumber + page * pageElements);
    }
  }
}

function bitAt(bitmap: Buffer, index: number): boolean {
  return (bitmap[index >> 3] & (0x80 >> (index & 7))) !== 0;
}

export async function readFixedArray(reader: HeaderReader, address: number): Promise<Chunks> {
  const header = await readChecked(reader, address, 24, 'FAHD');
  const elements = new ElementReader(reader, header[6], 2 ** header[7]);
  const count = Number(header.readBigUInt64LE(8));
  const block = addressAt(header, 16);
  if (block === undefined) return elements.chunks;

  const pages = divideUp(count, elements.pageElements);
  const length = BLOCK_PREFIX + (pages > 1 ? divideUp(pages, 8) : count * elements.elementBytes);
  const contents = (await readChecked(reader, block, length, 'FADB')).subarray(BLOCK_PREFIX);
  if (pages <= 1) elements.add(contents, 0);
  else
    await elements.addPages(block + length + CHECKSUM_BYTES, count, 0, (page) =>
      bitAt(contents, page),
    );
  return elements.chunks;
}

/**
 * The first elements are in the index block. The rest are in data blocks, in groups that double
 * in turn the blocks' length and their number. The index block points at the first groups' data
 * blocks itself, and at a secondary block for each later group.
 */
export async function readExtensibleArray(reader: HeaderReader, address: number): Promise<Chunks> {
  const header = await readChecked(reader, address, 68, 'EAHD');
  const [elementBytes, countBits, inIndex, shortestBlock, fewestPointers, pageBits] =
    header.subarray(6);
  const elements = new ElementReader(reader, elementBytes, 2 ** pageBits);
  const indexAddress = addressAt(header, 60);
  if (indexAddress === undefined) return elements.chunks;

  const groups = 1 + countBits - Math.log2(shortestBlock);
  const directGroups = 2 * Math.log2(fewestPointers);
  const pointerCount = 2 * (fewestPointers - 1) + groups - directGroups;
  if (!Number.isInteger(pointerCount) || pointerCount < 0) throw damagedIndex(reader);
  let pointerAt = BLOCK_PREFIX + inIndex * elementBytes;
  const index = await readChecked(
    reader,
    indexAddress,
    pointerAt + ADDRESS_BYTES * pointerCount,
    'EAIB',
  );
  elements.add(index.subarray(BLOCK_PREFIX, pointerAt), 0);

  const prefix = BLOCK_PREFIX + divideUp(countBits, 8);
  let firstNumber = inIndex;
  for (let group = 0; group < groups; group++) {
    const blocks = 2 ** Math.floor(group / 2);
    const count = 2 ** Math.ceil(group / 2) * shortestBlock;
    const pages = count > elements.pageElements ? count / elements.pageElements : 0;
    let pointers = index.subarray(pointerAt, pointerAt + ADDRESS_BYTES * blocks);
    let bitmap: Buffer = Buffer.alloc(0);
    if (group >= directGroups) {
      const secondary = addressAt(index, pointerAt);
      const bitmapEnd = prefix + blocks * divideUp(pages, 8);
      const body =
        secondary === undefined
          ? Buffer.alloc(0)
          : await readChecked(reader, secondary, bitmapEnd + ADDRESS_BYTES * blocks, 'EASB');
      [bitmap, pointers] = [body.subarray(prefix, bitmapEnd), body.subarray(bitmapEnd)];
    }
    pointerAt += ADDRESS_BYTES * (group < directGroups ? blocks : 1);

    for (let block = 0; block < pointers.length / ADDRESS_BYTES; block++) {
      const start = addressAt(pointers, ADDRESS_BYTES * block);
      const first = firstNumber + block * count;
      if (start === undefined) continue;
      if (pages === 0) {
        const body = await readChecked(reader, start, prefix + count * elementBytes, 'EADB');
        elements.add(body.subarray(prefix), first);
      } else {
        const isWritten = (page: number): boolean => bitAt(bitmap, block * pages + page);
        await elements.addPages(start + prefix + CHECKSUM_BYTES, count, first, isWritten);
      }
    }
    firstNumber += blocks * count;
  }
  return elements.chunks;
}
