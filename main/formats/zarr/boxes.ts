// Boxes of voxels, and copies between them.
import { cutAligned, lengthOf, type Span } from '../../common/numbers.js';
import type { Samples } from '../../common/samples.js';
import type { Box } from './array.js';

/** Shorter rows are copied faster value by value. */
const LEAST_BULK_VALUES = 16;

/** The values of a box in memory. */
export interface Block {
  readonly box: Box;
  readonly values: Samples;
  /** The step from frame to frame, row to row and column to column. By default it has no gaps. */
  readonly strides?: readonly number[];
}

export function mapBox(box: Box, change: (span: Span, axis: number) => Span): Box {
  return [change(box[0], 0), change(box[1], 1), change(box[2], 2)];
}

export function voxelsIn(box: Box): number {
  return lengthOf(box[0]) * lengthOf(box[1]) * lengthOf(box[2]);
}

export function contains(outer: Box, inner: Box): boolean {
  return outer.every(
    ({ start, end }, axis) => start <= inner[axis].start && inner[axis].end <= end,
  );
}

/** Cuts a box at the multiples of a step along each axis. */
export function cutBox(box: Box, steps: readonly number[]): Box[] {
  const [frames, rows, columns] = box.map((span, axis) =>
    cutAligned(span, steps[axis], steps[axis]),
  );
  return frames.flatMap((frame) =>
    rows.flatMap((row) => columns.map((column): Box => [frame, row, column])),
  );
}

function stridesOf({ box, strides }: Block): readonly number[] {
  return strides ?? [lengthOf(box[1]) * lengthOf(box[2]), lengthOf(box[2]), 1];
}

function offsetOf(block: Block, part: Box): number {
  const strides = stridesOf(block);
  return part.reduce(
    (sum, { start }, axis) => sum + (start - block.box[axis].start) * strides[axis],
    0,
  );
}

/** Copies a box that lies within both blocks. The target has no gaps. */
export function copyBox(source: Block, target: Block, part: Box): void {
  const [frames, rows, columns] = part.map(lengthOf);
  const [from, to] = [stridesOf(source), stridesOf(target)];
  const [firstFrom, firstTo] = [offsetOf(source, part), offsetOf(target, part)];
  const isBulk = from[2] === 1 && columns >= LEAST_BULK_VALUES;
  for (let frame = 0; frame < frames; frame++) {
    for (let row = 0; row < rows; row++) {
      const start = firstFrom + frame * from[0] + row * from[1];
      const at = firstTo + frame * to[0] + row * to[1];
      if (isBulk) {
        target.values.set(source.values.subarray(start, start + columns), at);
        continue;
      }
      for (let column = 0; column < columns; column++) {
        target.values[at + column] = source.values[start + column * from[2]];
      }
    }
  }
}
