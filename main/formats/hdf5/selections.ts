// Arithmetic on HDF5's hyperslabs. A place counts the selected indices along an axis, from 0.
import type { Span } from '../../common/numbers.js';
import type { Pattern, Region } from './virtual.js';

export type Box = readonly Pattern[];

/** It is infinite along an unlimited axis. */
export function placesIn({ count, block }: Pattern): number {
  return count * block;
}

export function indexAt({ start, stride, count, block }: Pattern, place: number): number {
  if (count === 1) return start + place;
  return start + Math.floor(place / block) * stride + (place % block);
}

/** How many of the selected indices are below `index`. */
export function placesBelow(pattern: Pattern, index: number): number {
  const { start, stride, count, block } = pattern;
  if (index <= start) return 0;
  if (count === 1) return Math.min(index - start, block);
  const wholeBlocks = Math.floor((index - start) / stride);
  const rest = Math.min((index - start) % stride, block);
  return Math.min(wholeBlocks * block + rest, placesIn(pattern));
}

export function placesWithin(pattern: Pattern, { start, end }: Span): Span {
  return { start: placesBelow(pattern, start), end: placesBelow(pattern, end) };
}

/** Older files list a strided selection block by block. */
function patternOfBlocks(blocks: readonly Pattern[]): Pattern | undefined {
  const starts = [...new Set(blocks.map(({ start }) => start))].sort((a, b) => a - b);
  const [{ block }] = blocks;
  const stride = starts.length > 1 ? starts[1] - starts[0] : 1;
  const isRegular =
    blocks.every((other) => other.block === block) &&
    starts.every((start, index) => start === starts[0] + index * stride);
  return isRegular ? { start: starts[0], stride, count: starts.length, block } : undefined;
}

function joinBoxes(boxes: readonly Box[]): Box | undefined {
  if (boxes.length < 2) return boxes.at(0);
  const box = boxes[0].flatMap((_, axis) => patternOfBlocks(boxes.map((each) => each[axis])) ?? []);
  const blocks = box.reduce((product, { count }) => product * count, 1);
  return box.length === boxes[0].length && blocks === boxes.length ? box : undefined;
}

/** A region of a dataset as one pattern for each axis, if it is as regular as that. */
export function boxOf(region: Region, shape: readonly number[]): Box | undefined {
  if (region === 'all') return shape.map((block) => ({ start: 0, stride: 1, count: 1, block }));
  const box = joinBoxes(region);
  const isSound = ({ stride, count, block }: Pattern): boolean =>
    count === 1 || (count > 1 && block > 0 && stride >= block);
  return box?.length === shape.length && box.every(isSound) ? box : undefined;
}

/**
 * For each axis of the target, the source's axis that runs with it; undefined for one of a single
 * place. The source's first axis may differ in length, as after an aborted run. The answer is
 * undefined if the mapping reshapes.
 */
export function pairAxes(source: Box, target: Box): (number | undefined)[] | undefined {
  const pairs: (number | undefined)[] = target.map(() => undefined);
  const outermost = target.findIndex((pattern) => placesIn(pattern) !== 1);
  let from = source.length - 1;
  for (let to = target.length - 1; to >= 0; to--) {
    const places = placesIn(target[to]);
    if (places === 1 && (from < 0 || placesIn(source[from]) !== 1)) continue;
    while (from > 0 && places !== 1 && placesIn(source[from]) === 1) from--;
    const isOutermost = from === 0 && to === outermost;
    if (from < 0 || (placesIn(source[from]) !== places && !isOutermost)) return undefined;
    pairs[to] = from--;
  }
  return source.slice(0, from + 1).every((pattern) => placesIn(pattern) <= 1) ? pairs : undefined;
}
