// The tables of shaders/tomo/project.
import { cut, upTo, type Span } from '../../../main/common/numbers.js';
import { memoized } from '../../core/kernel.js';
import { stepOf } from '../geometry.js';

/** As in shear.wgsl: by how much the shifts of a group's lines may differ. */
const MOST_SPREAD = 320 - 224 - 4;
/** As in shear.wgsl: the most output lines that a workgroup makes together. */
export const GROUP_LINES = 16;

/** Parallel projections of square images, whose middle is on the axis. */
export interface ProjectionGrid {
  /** In radians, and the detector column of the axis in each. */
  readonly angles: ArrayLike<number>;
  readonly centers: ArrayLike<number>;
  readonly width: number;
  readonly size: number;
}

export interface ShearView {
  readonly angle: number;
  /** Whether its lines are the image's columns. */
  readonly isTurned: boolean;
  readonly slope: number;
  readonly pitch: number;
  readonly center: number;
}

export function marginOf({ size }: ProjectionGrid): number {
  return Math.ceil(size / 2) + 2;
}

export function shearedLength(grid: ProjectionGrid): number {
  return grid.size + 2 * marginOf(grid);
}

/** In the order of the projections. */
export const viewsOf = memoized(({ angles, centers }: ProjectionGrid) =>
  Array.from(angles, (radians, angle): ShearView => {
    const step = stepOf(radians);
    const isTurned = Math.abs(step[1]) > Math.abs(step[0]);
    const [pitch, across] = isTurned ? step.toReversed() : step;
    return { angle, isTurned, pitch, slope: across / pitch, center: centers[angle] };
  }),
);

const sortedOf = memoized((grid: ProjectionGrid) =>
  viewsOf(grid).toSorted((a, b) => Number(a.isTurned) - Number(b.isTurned) || a.slope - b.slope),
);

export const viewTable = memoized((grid: ProjectionGrid) => {
  const floats = new Float32Array(4 * grid.angles.length);
  const integers = new Uint32Array(floats.buffer);
  sortedOf(grid).forEach(({ slope, pitch, center, angle }, slot) => {
    floats.set([slope, pitch, center], 4 * slot);
    integers[4 * slot + 3] = angle;
  });
  return floats;
});

/** The slots of the views along rows, and of those along columns. */
export function familiesOf(grid: ProjectionGrid): Span[] {
  const straight = viewsOf(grid).filter(({ isTurned }) => !isTurned).length;
  return [upTo(straight), { start: straight, end: grid.angles.length }];
}

function groupTable(groups: readonly Span[]): Uint32Array {
  return Uint32Array.from(groups.flatMap(({ start, end }) => [start, end - start]));
}

function viewGroups(grid: ProjectionGrid, { start, end }: Span): Span[] {
  const views = sortedOf(grid);
  const groups: Span[] = [];
  for (let first = start, next = start + 1; next <= end; next++) {
    const fits = (): boolean =>
      ((views[next].slope - views[first].slope) * grid.size) / 2 < MOST_SPREAD;
    if (next < end && next - first < GROUP_LINES && fits()) continue;
    groups.push({ start: first, end: next });
    first = next;
  }
  return groups;
}

/** The output lines that a workgroup makes together: of each family of views, and of the image. */
export const groupsOf = memoized((grid: ProjectionGrid) => ({
  views: familiesOf(grid).map((family) => groupTable(viewGroups(grid, family))),
  lines: groupTable(cut(upTo(grid.size), GROUP_LINES)),
}));
