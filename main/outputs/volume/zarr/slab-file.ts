// Holds a slab and its reductions until they are compressed. It is a file without a name, which is
// used again and again and so stays in the system's cache. Unlike an array it takes nothing from
// --memory, and it is filled and read without a copy on the thread that feeds the device.
import { randomBytes } from 'node:crypto';
import { unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { halved, rowBytes, stackBytes } from '../../../common/frame-source.js';
import type { FrameSource, StackShape } from '../../../common/frame-source.js';
import { indicesOf, lengthOf, upTo, type Span } from '../../../common/numbers.js';
import { allFinished } from '../../../common/pool.js';
import { OpenFile } from '../../../io/open-file.js';

/** The name that such a file has for a moment. */
export const SLAB_FILE = /^draft-[0-9a-f]{8}$/;

export async function openSlabFile(folder: string): Promise<OpenFile> {
  const path = join(folder, `draft-${randomBytes(4).toString('hex')}`);
  const file = await OpenFile.open(path, 'wx+');
  // A name that stays is removed when the volume is complete.
  await unlink(path).catch(() => undefined);
  return file;
}

/** One level of a slab, as [slice][row][column] from `position` on. */
export class SlabLevel implements FrameSource {
  readonly frames: number;
  readonly height: number;
  readonly width: number;
  readonly type: StackShape['type'];

  constructor(
    readonly file: OpenFile,
    readonly position: number,
    shape: StackShape,
  ) {
    this.frames = shape.frames;
    this.height = shape.height;
    this.width = shape.width;
    this.type = shape.type;
  }

  /** The first `count` levels of a slab, one after the other. */
  static allIn(file: OpenFile, slab: StackShape, count: number): SlabLevel[] {
    const levels = [new SlabLevel(file, 0, slab)];
    while (levels.length < count) {
      const last = levels[levels.length - 1];
      levels.push(new SlabLevel(file, last.position + stackBytes(last), halved(last)));
    }
    return levels;
  }

  read(slices: Span, rows: Span, target: Uint8Array): Promise<void> {
    return this.eachSlice(slices, rows, target, (bytes, at) => this.file.read(bytes, at));
  }

  writeSlice(slice: number, bytes: Uint8Array): Promise<void> {
    return this.file.write(this.placeOf(slice, 0), bytes);
  }

  /** Some rows of every slice. */
  writeRows(rows: Span, source: Uint8Array): Promise<void> {
    const slices = upTo(this.frames);
    return this.eachSlice(slices, rows, source, (bytes, at) => this.file.write(at, bytes));
  }

  private placeOf(slice: number, row: number): number {
    return this.position + (slice * this.height + row) * rowBytes(this);
  }

  private async eachSlice(
    slices: Span,
    rows: Span,
    memory: Uint8Array,
    move: (bytes: Uint8Array, position: number) => Promise<void>,
  ): Promise<void> {
    const length = lengthOf(rows) * rowBytes(this);
    const moves = indicesOf(slices).map((slice, place) =>
      move(memory.subarray(place * length, (place + 1) * length), this.placeOf(slice, rows.start)),
    );
    await allFinished(moves);
  }
}
