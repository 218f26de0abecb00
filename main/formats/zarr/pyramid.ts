// How beambench lays out a multiscale volume. It follows from the volume's shape alone.
//
// A slab is 16 slices with all their reductions: 8 slices of level 1, 4 of level 2, and so on. No
// chunk reaches from one slab into the next, so slabs can be made apart and in any order.
import { halved, shapeOf, type StackShape } from '../../common/frame-source.js';
import { cut, divideUp, indicesOf, upTo, type Span } from '../../common/numbers.js';

const MOST_HALVINGS = 4;
export const SLAB_SLICES = 2 ** MOST_HALVINGS;
/** In rows and columns. A cut across the slices decodes this many planes. */
export const CHUNK_SIDE = 64;
/** A shard is one file, with so many whole rows of a slab. One thread compresses it. */
export const SHARD_ROWS = 256;

export interface Shard {
  readonly level: number;
  readonly rows: Span;
  /** Its path within the volume's folder. */
  readonly key: string;
}

/** The shape of each level, down to one that is a single chunk wide, or to the fifth. */
export function levelsOf(volume: StackShape): StackShape[] {
  const levels = [shapeOf(volume)];
  for (let last = levels[0]; levels.length <= MOST_HALVINGS; last = levels[levels.length - 1]) {
    if (Math.max(last.frames, last.height, last.width) <= CHUNK_SIDE) break;
    levels.push(halved(last));
  }
  return levels;
}

/** The slices in a chunk of a level. */
export function depthAt(level: number): number {
  return SLAB_SLICES / 2 ** level;
}

export function shardsOf(levels: readonly StackShape[], slab: number): Shard[] {
  return levels.flatMap(({ height }, level) =>
    cut(upTo(height), SHARD_ROWS).map((rows, band) => ({
      level,
      rows,
      key: `${level}/c/${slab}/${band}/0`,
    })),
  );
}

/** Every file of a whole volume. */
export function filesOf(volume: StackShape): string[] {
  const levels = levelsOf(volume);
  const slabs = indicesOf(upTo(divideUp(volume.frames, SLAB_SLICES)));
  return [
    'zarr.json',
    ...levels.map((_, level) => `${level}/zarr.json`),
    ...slabs.flatMap((slab) => shardsOf(levels, slab).map(({ key }) => key)),
  ];
}
