// Holds a slab and its reductions until they are compressed. That is in files without a name, which are
// used again and again and so stay in the system's cache. Unlike an array they take nothing from
// --memory, and are filled and read without a copy on the thread that feeds the device.
import { randomBytes } from 'node:crypto';
import { unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { halved, rowBytes } from '../../../common/frame-source.js';
import type { FrameSource, StackShape } from '../../../common/frame-source.js';
import { indicesOf, lengthOf, roundUp, upTo, type Span } from '../../../common/numbers.js';
import { allFinished } from '../../../common/pool.js';
import { OpenFile } from '../../../io/open-file.js';

/** The name that such a file has for a moment. */
export const SLAB_FILE = /^draft-[0-9a-f]{8}$/;

/** A slab's slices are dealt out among so many, since a system lets one thread at a time write to a file. */
const SLAB_FILES = 4;

async function openNameless(folder: string): Promise<OpenFile> {
  const path = join(folder, `draft-${randomBytes(4).toString('hex')}`);
  const file = await OpenFile.open(path, 'wx+');
  // A name that stays is removed when the volume is complete.
  await unlink(path).catch(() => undefined);
  return file;
}

/** What they hold is of no more use, so it does not matter if it cannot be written out. */
export async function closeSlabFiles(files: readonly OpenFile[]): Promise<void> {
  await Promise.allSettled(files.map((file) => file.close()));
}

export async function openSlabFiles(folder: string): Promise<OpenFile[]> {
  const files: OpenFile[] = [];
  try {
    while (files.length < SLAB_FILES) files.push(await openNameless(folder));
    return files;
  } catch (error) {
    await closeSlabFiles(files);
    throw error;
  }
}

/** One level of a slab. Each file has its slices of it one after the other, from `position` on. */
export class SlabLevel implements FrameSource {
  readonly frames: number;
  readonly height: number;
  readonly width: number;
  readonly type: StackShape['type'];

  constructor(
    readonly files: readonly OpenFile[],
    private readonly position: number,
    shape: StackShape,
  ) {
    this.frames = shape.frames;
    this.height = shape.height;
    this.width = shape.width;
    this.type = shape.type;
  }

  /** The first `count` levels of a slab, one after the other. */
  static allIn(files: readonly OpenFile[], slab: StackShape, count: number): SlabLevel[] {
    const levels = [new SlabLevel(files, 0, slab)];
    while (levels.length < count) {
      const last = levels[levels.length - 1];
      const end = last.placeOf(roundUp(last.frames, files.length), 0).position;
      levels.push(new SlabLevel(files, end, halved(last)));
    }
    return levels;
  }

  placeOf(slice: number, row: number): { file: OpenFile; position: number } {
    const { files, height } = this;
    const line = Math.floor(slice / files.length) * height + row;
    return { file: files[slice % files.length], position: this.position + line * rowBytes(this) };
  }

  read(slices: Span, rows: Span, target: Uint8Array): Promise<void> {
    return this.eachSlice(slices, rows, target, (file, bytes, at) => file.read(bytes, at));
  }

  writeSlice(slice: number, bytes: Uint8Array): Promise<void> {
    const { file, position } = this.placeOf(slice, 0);
    return file.write(position, bytes);
  }

  /** Some rows of every slice. */
  writeRows(rows: Span, source: Uint8Array): Promise<void> {
    const slices = upTo(this.frames);
    return this.eachSlice(slices, rows, source, (file, bytes, at) => file.write(at, bytes));
  }

  private async eachSlice(
    slices: Span,
    rows: Span,
    memory: Uint8Array,
    move: (file: OpenFile, bytes: Uint8Array, position: number) => Promise<void>,
  ): Promise<void> {
    const length = lengthOf(rows) * rowBytes(this);
    const moves = indicesOf(slices).map((slice, place) => {
      const { file, position } = this.placeOf(slice, rows.start);
      return move(file, memory.subarray(place * length, (place + 1) * length), position);
    });
    await allFinished(moves);
  }
}
