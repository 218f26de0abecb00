// Cuts through a stack of any size, without ever holding more than a few of its frames.
import type { Picture, Replies } from '../bridge/replies.js';
import { InputError } from '../common/errors.js';
import { readSamples, rowBytes, type FrameSource } from '../common/frame-source.js';
import {
  cut,
  divideUp,
  indicesOf,
  lengthOf,
  MIB,
  roundDown,
  upTo,
  type Span,
} from '../common/numbers.js';
import { allFinished } from '../common/pool.js';
import { viewSamples, type Samples } from '../common/samples.js';
import { FileStack } from '../formats/file-stack.js';
import { ColumnCopies } from './column-copy.js';
import type { Pyramid } from './pyramids.js';

const READERS = 4;
const ROWS_AT_ONCE = 64;
/** Without a copy, a cut across the columns has to read everything, so its neighbours are kept with it. */
const BAND_BYTES = 128 * MIB;

const columnCopies = new ColumnCopies();

function only(index: number): Span {
  return { start: index, end: index + 1 };
}

async function eachFrame(
  images: FrameSource,
  frames: readonly number[],
  signal: AbortSignal,
  use: (values: Samples, place: number) => void,
): Promise<void> {
  const waiting = [...frames.entries()];
  const read = async (): Promise<void> => {
    const bytes = new Uint8Array(images.height * rowBytes(images));
    for (let next = waiting.shift(); next; next = waiting.shift()) {
      signal.throwIfAborted();
      await images.read(only(next[1]), upTo(images.height), bytes);
      use(viewSamples(images.type, bytes), next[0]);
    }
  };
  await allFinished(Array.from({ length: READERS }, read));
}

async function acrossRows(images: FrameSource, row: number, signal: AbortSignal): Promise<Picture> {
  const { frames, width } = images;
  const values = new Float32Array(frames * width);
  for (const part of cut(upTo(frames), ROWS_AT_ONCE)) {
    signal.throwIfAborted();
    values.set(await readSamples(images, part, only(row)), part.start * width);
  }
  return { width, height: frames, values };
}

let band: { images: FrameSource; columns: Span; values: Float32Array } | undefined;

async function acrossColumns(
  images: FrameSource,
  column: number,
  signal: AbortSignal,
): Promise<Picture> {
  const { frames, height, width } = images;
  const size = frames * height;
  if (band?.images !== images || column < band.columns.start || column >= band.columns.end) {
    const count = Math.max(Math.floor(BAND_BYTES / (4 * size)), 1);
    const start = roundDown(column, count);
    const columns = { start, end: Math.min(start + count, width) };
    const values = new Float32Array(lengthOf(columns) * size);
    await eachFrame(images, indicesOf(upTo(frames)), signal, (frame, place) => {
      for (let row = 0; row < height; row++) {
        for (let at = start; at < columns.end; at++)
          values[(at - start) * size + place * height + row] = frame[row * width + at];
      }
    });
    band = { images, columns, values };
  }
  const first = (column - band.columns.start) * size;
  return { width: height, height: frames, values: band.values.subarray(first, first + size) };
}

export function requirePlane(images: FrameSource, axis: 0 | 1 | 2, index: number): void {
  const length = [images.frames, images.height, images.width][axis];
  if (index >= length)
    throw new InputError(`There is no plane ${index}: they go from 0 to ${length - 1}.`);
}

export async function readPlane(
  images: FrameSource,
  axis: 0 | 1 | 2,
  index: number,
  signal: AbortSignal,
  copies = columnCopies,
): Promise<Picture> {
  const { height, width } = images;
  requirePlane(images, axis, index);
  if (axis === 1) return acrossRows(images, index, signal);
  if (axis === 2) {
    const columns = await copies.of(images);
    return columns ? acrossRows(columns, index, signal) : acrossColumns(images, index, signal);
  }
  return {
    width,
    height,
    values: new Float32Array(await readSamples(images, only(index), upTo(height))),
  };
}

/** At most `side` values along each axis: the middle row of every block, averaged along it. */
export async function readLevel(images: FrameSource, side: number): Promise<Replies['level']> {
  const lengths = [images.frames, images.height, images.width];
  const step = lengths.map((length) => divideUp(length, side)) as [number, number, number];
  const [frames, rows, columns] = lengths.map((length, axis) => cut(upTo(length), step[axis]));
  const middleOf = ({ start, end }: Span): number => Math.floor((start + end) / 2);
  const values = new Float32Array(frames.length * rows.length * columns.length);
  const reduceRow = (row: Samples, depth: number, place: number): void => {
    columns.forEach((span, column) => {
      let sum = 0;
      for (let at = span.start; at < span.end; at++) sum += row[at];
      values[(depth * rows.length + place) * columns.length + column] = sum / lengthOf(span);
    });
  };

  if (step[1] > 2 && images instanceof FileStack && !images.needsDecoding) {
    for (const [depth, span] of frames.entries()) {
      const reads = rows.map((part) =>
        readSamples(images, only(middleOf(span)), only(middleOf(part))),
      );
      (await allFinished(reads)).forEach((row, place) => reduceRow(row, depth, place));
    }
  } else {
    await eachFrame(images, frames.map(middleOf), new AbortController().signal, (frame, depth) => {
      rows.forEach((part, place) =>
        reduceRow(frame.subarray(middleOf(part) * images.width), depth, place),
      );
    });
  }
  return { depth: frames.length, height: rows.length, width: columns.length, step, values };
}

/** The same from a stored level, which is not much larger than what is wanted. */
export async function readStoredLevel(pyramid: Pyramid, side: number): Promise<Replies['level']> {
  const stored = pyramid.finest(
    ([frames, rows, columns]) => frames * rows * columns <= 2 * side ** 3,
  );
  const level = await readLevel(pyramid.imagesOf(stored), side);
  const [frames, rows, columns] = level.step.map((step, axis) => step * stored.factors[axis]);
  return { ...level, step: [frames, rows, columns] };
}
