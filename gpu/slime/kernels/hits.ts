// What the slime kernels share: a box of places, and the list or tally of its hits (hits.wgsl).
import { sumOf } from '../../../main/common/numbers.js';
import { mixBits } from '../../../main/common/random.js';
import type { Output, Params, Pass } from '../../core/kernel.js';
import { cutBox, offsetsAt, perAxis, piecesIn, volumeOf, type Box, type Triple } from '../box.js';
import { highPart, lowPart } from '../rule.js';

/** As in hits.wgsl. */
export const THREADS = 256;
/** Shaders number their threads and lines in 32 bits. */
const MOST_WORKGROUPS = 2 ** 22;

/**
 * A search wants a list of so many hits. A list's order differs from run to run, so the lab asks
 * for a tally instead, with cells of this extent in powers of two.
 */
export type Wanted = { readonly capacity: number } | { readonly cell: Triple };

export interface BoxProblem {
  readonly box: Box;
  readonly wanted: Wanted;
}

/** Infinite if a pass is too large to run. */
export function operationsOf(passes: readonly Pass[]): number {
  return sumOf(
    passes.map((pass) => (pass.workgroups > MOST_WORKGROUPS ? Infinity : pass.operations)),
  );
}

export function listWords(capacity: number): number {
  return 1 + 3 * capacity;
}

export function hitsOutput({ box, wanted }: BoxProblem): Output {
  const length = 'cell' in wanted ? cutBox(box, wanted.cell).count : listWords(wanted.capacity);
  return { name: 'hits', type: 'uint32', length };
}

/** Numbers of 48 bits as the shaders' `Wide`. */
export function widen(values: ArrayLike<number>): Uint32Array {
  const words = new Uint32Array(2 * values.length);
  for (let index = 0; index < values.length; index++) {
    words[2 * index] = lowPart(values[index]);
    words[2 * index + 1] = highPart(values[index]);
  }
  return words;
}

export function searchParams({ box, wanted }: BoxProblem): Params {
  const [seed, x, z] = box.start;
  const cell = 'cell' in wanted ? wanted.cell : box.extent;
  const cells = piecesIn(box.extent, cell);
  return {
    firstSeed: [lowPart(seed), highPart(seed)],
    firstChunk: [x, z],
    extent: box.extent,
    capacity: 'capacity' in wanted ? wanted.capacity : 0,
    cellShifts: cell.map(Math.log2),
    cellStrides: [cells[1] * cells[2], cells[2], 1],
  };
}

/** The tally, from trying every place of a cell. */
export function tallyReference(
  { box, wanted }: BoxProblem,
  isHit: (first: number, second: number, third: number) => boolean,
): (index: number) => number {
  if (!('cell' in wanted)) throw new Error('A list of hits has no fixed order to compare with.');
  const cells = cutBox(box, wanted.cell);
  return (index): number => {
    const { start, extent } = cells.at(index);
    let tally = 0;
    for (let place = 0; place < volumeOf(extent); place++) {
      const inCell = offsetsAt(place, extent);
      if (!isHit(start[0] + inCell[0], start[1] + inCell[1], start[2] + inCell[2])) continue;
      const inBox = perAxis((axis) => start[axis] + inCell[axis] - box.start[axis]);
      tally += (mixBits(inBox[0] + mixBits(inBox[1] + mixBits(inBox[2]))) >>> 16) + 1;
    }
    return tally >>> 0;
  };
}
