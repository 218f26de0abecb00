// Reads which parts of which datasets a virtual dataset is made of. The library names the sources
// but not the parts.
import { MAX_FRAMES } from '../../common/limits.js';
import type { HeaderReader } from '../../io/header-reader.js';
import { HEAP_PREFIX, heapLength, heapObjects } from './global-heap.js';
import {
  addressAt,
  MESSAGES,
  readMessages,
  readPartSync,
  readStructureSync,
} from './object-header.js';

const VIRTUAL_LAYOUT = 3;
const SELECTIONS = { hyperslab: 2, all: 3 };
const IS_REGULAR = 1;
/** Since HDF5 2.0, a mapping may give the number of an earlier one in place of a name. */
const NAME_FLAGS = { sharedFile: 1, sharedPath: 2, ownFile: 4 };
const HAS_FILL_VALUE = 0x20;

/** Indices along one axis: `count` blocks of `block`, `stride` apart. */
export interface Pattern {
  readonly start: number;
  readonly stride: number;
  readonly count: number;
  readonly block: number;
}

/** Boxes in the order of their elements, each a pattern for every axis; or the whole dataset. */
export type Region = readonly (readonly Pattern[])[] | 'all';

export interface Mapping {
  readonly file: string;
  readonly path: string;
  readonly source: Region;
  readonly target: Region;
}

export interface VirtualLayout {
  readonly mappings: readonly Mapping[];
  /** As it was written. An unlimited axis goes by what the sources hold now. */
  readonly shape: readonly number[];
  /** In the dataset's type; empty for zero. */
  readonly fill: Buffer;
}

/** Thrown for what is left to the library. */
class Unfamiliar extends Error {}

class Cursor {
  private at = 0;

  constructor(private readonly bytes: Buffer) {}

  integer(length: number): number {
    if (this.at + length > this.bytes.length || length < 1) throw new Unfamiliar();
    const part = this.bytes.subarray(this.at, (this.at += length));
    return part.every((byte) => byte === 255) ? Infinity : part.readUIntLE(0, Math.min(length, 6));
  }

  text(): string {
    const end = this.bytes.indexOf(0, this.at);
    if (end < 0) throw new Unfamiliar();
    const text = this.bytes.toString('utf8', this.at, end);
    this.at = end + 1;
    return text;
  }

  /** Reads one after the other, so that a damaged count runs out of bytes and not of memory. */
  repeat<Item>(count: number, read: () => Item): Item[] {
    const items: Item[] = [];
    while (items.length < count) items.push(read());
    return items;
  }
}

function readRegion(cursor: Cursor): Region {
  const [type, version] = [cursor.integer(4), cursor.integer(4)];
  if (version === 1) cursor.integer(8);
  if (type === SELECTIONS.all) return 'all';
  if (type !== SELECTIONS.hyperslab || version > 3) throw new Unfamiliar();

  const flags = version === 1 ? 0 : cursor.integer(1);
  if (version === 2) cursor.integer(4);
  const width = version === 3 ? cursor.integer(1) : 4 * version;
  const rank = cursor.integer(4);
  if (rank === 0) throw new Unfamiliar();
  const number = (): number => cursor.integer(width);
  if (flags & IS_REGULAR) {
    return [
      cursor.repeat(rank, () => ({
        start: number(),
        stride: number(),
        count: number(),
        block: number(),
      })),
    ];
  }
  return cursor.repeat(number(), () =>
    cursor
      .repeat(rank, number)
      .map((start) => ({ start, stride: 1, count: 1, block: number() - start + 1 })),
  );
}

function readHeapObject(reader: HeaderReader, address: number, index: number): Buffer {
  const length = heapLength(reader.bytesSync(address, HEAP_PREFIX)) ?? 0;
  const object = heapObjects(readPartSync(reader, address, length))?.get(index);
  if (!object) throw new Unfamiliar();
  return object;
}

function parseMappings(cursor: Cursor): Mapping[] {
  const version = cursor.integer(1);
  if (version > 1) throw new Unfamiliar();
  const mappings: Mapping[] = [];
  const name = (key: 'file' | 'path', isShared: number): string => {
    const text = isShared ? mappings.at(cursor.integer(8))?.[key] : cursor.text();
    if (text === undefined) throw new Unfamiliar();
    return text;
  };
  for (const count = cursor.integer(8); mappings.length < count;) {
    const flags = version === 0 ? 0 : cursor.integer(1);
    mappings.push({
      file: flags & NAME_FLAGS.ownFile ? '.' : name('file', flags & NAME_FLAGS.sharedFile),
      path: name('path', flags & NAME_FLAGS.sharedPath),
      source: readRegion(cursor),
      target: readRegion(cursor),
    });
  }
  return mappings;
}

function parseShape(dataspace: Buffer | undefined): number[] {
  if (!dataspace) throw new Unfamiliar();
  const [version, rank] = dataspace;
  const cursor = new Cursor(dataspace.subarray(version === 1 ? 8 : 4));
  return cursor.repeat(rank, () => cursor.integer(8));
}

function parseFill(message: Buffer | undefined): Buffer {
  const isOld = message !== undefined && message[0] < 3;
  const isDefined = isOld ? message[3] !== 0 : ((message?.[1] ?? 0) & HAS_FILL_VALUE) !== 0;
  if (!message || !isDefined) return Buffer.alloc(0);
  const start = isOld ? 8 : 6;
  return message.subarray(start, start + message.readUInt32LE(start - 4));
}

/** Undefined if the dataset with this object header is not virtual, or not in a known form. */
export function readVirtualLayout(file: string, header: number): VirtualLayout | undefined {
  return readStructureSync(file, (reader) => {
    const messages = readMessages(reader, header);
    const layout = messages?.get(MESSAGES.layout);
    if (!messages || layout?.[1] !== VIRTUAL_LAYOUT) return undefined;
    const heap = addressAt(layout, 2);
    try {
      const object = heap && readHeapObject(reader, heap, layout.readUInt32LE(10));
      return {
        mappings: object ? parseMappings(new Cursor(object)) : [],
        shape: parseShape(messages.get(MESSAGES.dataspace)),
        fill: parseFill(messages.get(MESSAGES.fillValue)),
      };
    } catch (error) {
      if (error instanceof Unfamiliar) return undefined;
      throw error;
    }
  });
}

export function readMappings(file: string, header: number): Promise<Mapping[] | undefined> {
  return Promise.resolve().then(() => readVirtualLayout(file, header)?.mappings.slice());
}

/** The frames that a region selects, in order, if it selects nothing but whole frames. */
export function framesIn(region: Region, shape: readonly number[]): number[] | undefined {
  const length = shape.length === 2 ? 1 : shape[0];
  if (length > MAX_FRAMES) return undefined;
  if (region === 'all') return Array.from({ length }, (_, frame) => frame);
  const isWhole = ({ start, stride, count, block }: Pattern, size: number): boolean =>
    start === 0 && count * block === size && (count === 1 || stride === block);
  const frames: number[] = [];
  for (const box of region) {
    const first = shape.length === 2 ? 0 : 1;
    if (box.length !== shape.length) return undefined;
    if (!box.every((pattern, axis) => axis < first || isWhole(pattern, shape[axis])))
      return undefined;
    if (first === 0) return [0];
    const { start, stride, count, block } = box[0];
    // An aborted source is shorter than its selection, and an unlimited one has no end.
    for (
      let run = 0;
      run < count && start + run * stride < length && (stride > 0 || run === 0);
      run++
    ) {
      const end = Math.min(start + run * stride + block, length);
      for (let frame = start + run * stride; frame < end; frame++) frames.push(frame);
      // Only blocks that overlap can select more frames than there are.
      if (frames.length > length) return undefined;
    }
  }
  return frames;
}
