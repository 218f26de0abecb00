// Reads which frames of which datasets a virtual dataset is made of. The library names the sources
// but not the frames, and only with those can chunks be read directly and missing ones be told.
import type { HeaderReader } from '../header-reader.js';
import { MAX_FRAMES } from '../limits.js';
import { HEAP_PREFIX, heapLength, heapObjects } from './global-heap.js';
import { addressAt, readLayout, readPart, readStructure } from './object-header.js';

const VIRTUAL_LAYOUT = 3;
const SELECTIONS = { hyperslab: 2, all: 3 };
const IS_REGULAR = 1;

/** Indices along one axis: `count` blocks of `block`, `stride` apart. */
interface Pattern {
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

async function readHeapObject(
  reader: HeaderReader,
  address: number,
  index: number,
): Promise<Buffer> {
  const length = heapLength(await reader.bytes(address, HEAP_PREFIX)) ?? 0;
  const object = heapObjects(await readPart(reader, address, length))?.get(index);
  if (!object) throw new Unfamiliar();
  return object;
}

/** Undefined if the dataset with this object header is not virtual, or not in a known form. */
export function readMappings(file: string, header: number): Promise<Mapping[] | undefined> {
  return readStructure(file, async (reader) => {
    const layout = await readLayout(reader, header);
    const heap = layout?.[1] === VIRTUAL_LAYOUT ? addressAt(layout, 2) : undefined;
    if (!layout || heap === undefined) return undefined;
    try {
      const cursor = new Cursor(await readHeapObject(reader, heap, layout.readUInt32LE(10)));
      if (cursor.integer(1) !== 0) return undefined;
      return cursor.repeat(cursor.integer(8), () => ({
        file: cursor.text(),
        path: cursor.text(),
        source: readRegion(cursor),
        target: readRegion(cursor),
      }));
    } catch (error) {
      if (error instanceof Unfamiliar) return undefined;
      throw error;
    }
  });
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
