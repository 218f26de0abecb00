// How a dataset's chunks are numbered: in row-major order, by the room that there is for them.
import { valueCount } from '../../common/arrays.js';
import { divideUp } from '../../common/numbers.js';
import type { Chunks } from './chunk-arrays.js';

/** With more along an axis, the numbers could outgrow a double. */
const MOST_ROOM = 2 ** 20;
/** HDF5 gives an axis without a limit the largest length of 64 bits. */
const UNLIMITED = 2 ** 63;

/** How many chunks a dataset has room for along each axis but the first. */
export type ChunkGrid = readonly number[];

/** Of a dataset whose only unlimited axis is not its first. */
export interface LaterGrowth {
  readonly axis: number;
  /** The room along the first axis. */
  readonly firstRoom: number;
}

export interface ChunkNumbering {
  readonly grid: ChunkGrid;
  readonly growth?: LaterGrowth;
}

interface Extents {
  readonly shape?: readonly number[] | null;
  readonly maxshape?: readonly number[] | null;
  readonly chunks?: readonly number[] | null;
}

/** An unlimited axis has the room that it now takes. Undefined if the chunks cannot be numbered. */
export function numberingOf({ shape, maxshape, chunks }: Extents): ChunkNumbering | undefined {
  if (!chunks) return { grid: [] };
  if (!shape || !maxshape) return undefined;
  const unlimited = [...chunks.keys()].filter((axis) => maxshape[axis] >= UNLIMITED);
  const [firstRoom, ...grid] = chunks.map((length, axis) =>
    divideUp(unlimited.includes(axis) ? shape[axis] : maxshape[axis], length),
  );
  if (!grid.every((room) => room >= 1 && room < MOST_ROOM)) return undefined;
  const [axis] = unlimited;
  return unlimited.length === 1 && axis > 0 ? { grid, growth: { axis, firstRoom } } : { grid };
}

/** Undefined for a place off the grid, as in a dataset that has grown since its shape was read. */
export function numberAt(place: readonly number[], grid: ChunkGrid): number | undefined {
  if (grid.some((room, axis) => place[axis + 1] >= room)) return undefined;
  return grid.reduce((before, room, axis) => before * room + place[axis + 1], place[0]);
}

/** Where a chunk is along one axis, counted in chunks. */
export function placeAlong(axis: number, number: number, grid: ChunkGrid): number {
  const steps = Math.floor(number / valueCount(grid.slice(axis)));
  return axis === 0 ? steps : steps % grid[axis - 1];
}

/** An extensible array numbers its chunks as if the unlimited axis came first. */
export function inRowMajorOrder(listed: Chunks, grid: ChunkGrid, growth: LaterGrowth): Chunks {
  const listedGrid = [growth.firstRoom, ...grid].toSpliced(growth.axis, 1);
  const chunks: Chunks = new Map();
  for (const [listedNumber, chunk] of listed) {
    const others = listedGrid.map((_, axis) => placeAlong(axis + 1, listedNumber, listedGrid));
    const place = others.toSpliced(growth.axis, 0, placeAlong(0, listedNumber, listedGrid));
    const number = numberAt(place, grid);
    if (number !== undefined) chunks.set(number, chunk);
  }
  return chunks;
}
