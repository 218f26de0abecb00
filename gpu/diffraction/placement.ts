// From the ways that file headers place a detector to a Geometry.
import type { FrameShape, Geometry } from './geometry.js';

/** In metres, along the axes that an untilted detector has: rows, columns and the beam. */
export type Vector = [number, number, number];

export interface Plane {
  /** The outer corner of the first pixel. */
  readonly origin: Vector;
  /** The steps to the next row and the next column. */
  readonly row: Vector;
  readonly column: Vector;
}

export interface Alignment {
  readonly pixel1: number;
  readonly pixel2: number;
  readonly distance: number;
  /** In pixels from the frame's corner. */
  readonly beamRow: number;
  readonly beamColumn: number;
}

function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** Headers that nobody filled in hold zeros. */
function ifSound(geometry: Geometry): Geometry | undefined {
  const { pixel1, pixel2, distance, poni1, poni2, rot1, rot2, rot3 } = geometry;
  const isFinite = Number.isFinite(pixel1 + pixel2 + distance + poni1 + poni2 + rot1 + rot2 + rot3);
  return isFinite && Math.min(pixel1, pixel2, distance) > 0 ? geometry : undefined;
}

/** A detector at right angles to the beam. Undefined if the figures describe none. */
export function alignedGeometry({
  pixel1,
  pixel2,
  distance,
  beamRow,
  beamColumn,
}: Alignment): Geometry | undefined {
  return ifSound({
    pixel1,
    pixel2,
    distance,
    poni1: beamRow * pixel1,
    poni2: beamColumn * pixel2,
    rot1: 0,
    rot2: 0,
    rot3: 0,
    flipRows: false,
    flipColumns: false,
  });
}

/** A detector in any position. Undefined if the figures describe none. */
export function geometryOfPlane(
  { origin, row, column }: Plane,
  { height }: FrameShape,
): Geometry | undefined {
  const [pixel1, pixel2] = [Math.hypot(...row), Math.hypot(...column)];
  const down = row.map((part) => part / pixel1) as Vector;
  const right = column.map((part) => part / pixel2) as Vector;
  const cross: Vector = [
    down[1] * right[2] - down[2] * right[1],
    down[2] * right[0] - down[0] * right[2],
    down[0] * right[1] - down[1] * right[0],
  ];
  // No rotation turns a mirrored detector into an untilted one, but reversing its rows does.
  const flipRows = dot(cross, origin) < 0;
  const sign = flipRows ? -1 : 1;
  const along1 = -dot(down, origin);
  return ifSound({
    pixel1,
    pixel2,
    flipRows,
    flipColumns: false,
    distance: sign * dot(cross, origin),
    poni1: flipRows ? height * pixel1 - along1 : along1,
    poni2: -dot(right, origin),
    rot1: Math.atan2(-right[2], sign * cross[2]),
    rot2: Math.asin(sign * down[2]),
    rot3: Math.atan2(sign * down[1], sign * down[0]),
  });
}
