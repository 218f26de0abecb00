// The places that a search tries, and how they are cut into boxes that follow each other in order.
import { divideUp } from '../../main/common/numbers.js';

export type Triple = readonly [number, number, number];

/** Places along three axes, usually the seed, x and z. They are ordered by the first axis first. */
export interface Box {
  readonly start: Triple;
  readonly extent: Triple;
}

/** Boxes in order. There may be too many to list. */
export interface Boxes {
  readonly count: number;
  at(index: number): Box;
}

export function perAxis(valueOf: (axis: number) => number): Triple {
  return [valueOf(0), valueOf(1), valueOf(2)];
}

export function volumeOf([first, second, third]: Triple): number {
  return first * second * third;
}

/** The offsets of the place with this number, counted in order. */
export function offsetsAt(index: number, [, second, third]: Triple): Triple {
  const line = Math.floor(index / third);
  const plane = Math.floor(line / second);
  return [plane, line - plane * second, index - line * third];
}

/** How many pieces of extent `piece` cover `extent`, along each axis. */
export function piecesIn(extent: Triple, piece: Triple): Triple {
  return perAxis((axis) => divideUp(extent[axis], piece[axis]));
}

export function cutBox({ start, extent }: Box, piece: Triple): Boxes {
  const pieces = piecesIn(extent, piece);
  return {
    count: volumeOf(pieces),
    at(index): Box {
      const place = offsetsAt(index, pieces);
      const offset = perAxis((axis) => place[axis] * piece[axis]);
      return {
        start: perAxis((axis) => start[axis] + offset[axis]),
        extent: perAxis((axis) => Math.min(piece[axis], extent[axis] - offset[axis])),
      };
    },
  };
}

/**
 * The extents by which a box can be cut so that the pieces keep its order, from a single place
 * to the whole. Each is at most twice the one before.
 */
export function orderedExtents(whole: Triple): Triple[] {
  const extent: [number, number, number] = [1, 1, 1];
  const extents: Triple[] = [[...extent]];
  for (const axis of [2, 1, 0]) {
    while (extent[axis] < whole[axis]) {
      extent[axis] = Math.min(2 * extent[axis], whole[axis]);
      extents.push([...extent]);
    }
  }
  return extents;
}
