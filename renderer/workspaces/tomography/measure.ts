// Lengths in a volume, whose voxels need not be cubes.
import type { Picture, StackInfo, Vector } from '../../../main/bridge/replies.js';
import type { Request } from '../../../main/bridge/requests.js';
import { clamp } from '../../../main/common/numbers.js';
import { aspectOf, type PixelSize, type Point } from '../../widgets/paint-image.js';
import type { Curves } from '../../widgets/plot.js';

/** The length of a voxel along an axis (0 column, 1 row, 2 slice), in micrometres. */
function voxelLength({ voxelSize }: StackInfo, axis: number): number | null {
  return voxelSize?.[2 - axis] ?? null;
}

/** Of a view with those axes across and down. */
export function pixelAlong(info: StackInfo, across: number, down: number): PixelSize {
  const size = voxelLength(info, across);
  return size ? { size, height: voxelLength(info, down), unit: 'µm' } : { size: 1, unit: 'px' };
}

/** The volume's width, height and depth in any one unit. An unknown spacing counts as the columns'. */
export function proportionsOf(info: StackInfo): Vector {
  const along = (count: number, axis: number): number =>
    count * aspectOf(pixelAlong(info, 0, axis));
  return [info.width, along(info.height, 1), along(info.frames, 2)];
}

/** Columns, rows and slices. */
export type Region = Request<'region'>['box'];

type Oblique = Omit<Request<'oblique'>, 'source'>;

const MOST_OBLIQUE_SIDE = 4096;
const RADIANS = Math.PI / 180;

function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

function eachAxis(value: (axis: number) => number): [number, number, number] {
  return [value(0), value(1), value(2)];
}

/**
 * The XY plane through the cursor, tilted about X and then turned about Z by angles in degrees, in
 * true proportions. Its pixels are `pitch` columns wide: one, unless they would be too many.
 */
export function obliqueThrough(
  info: StackInfo,
  cursor: Vector,
  tilt: number,
  turn: number,
): Oblique & { pitch: number } {
  const sides = [info.width, info.height, info.frames];
  const voxel = eachAxis((axis) => aspectOf(pixelAlong(info, 0, axis)));
  const [cosine, sine] = [Math.cos(turn * RADIANS), Math.sin(turn * RADIANS)];
  const lean = Math.cos(tilt * RADIANS);
  const across: Vector = [cosine, sine, 0];
  const down: Vector = [-sine * lean, cosine * lean, Math.sin(tilt * RADIANS)];
  /** How far the volume reaches from the cursor along a direction, backwards and forwards. */
  const reachAlong = (direction: Vector): number[] =>
    [-1, 1].map((sense) => {
      const corner = (axis: number): number =>
        sense * direction[axis] > 0 ? sides[axis] - 0.5 : -0.5;
      return dot(
        direction,
        eachAxis((axis) => (corner(axis) - cursor[axis]) * voxel[axis]),
      );
    });
  const reaches = [across, down].map(reachAlong);
  const longest = Math.max(...reaches.map(([back, forth]) => forth - back));
  const pitch = Math.ceil(longest / (MOST_OBLIQUE_SIDE - 1));
  const [[left, right], [top, bottom]] = reaches.map(([back, forth]) => [
    Math.ceil(back / pitch),
    Math.floor(forth / pitch),
  ]);
  const [alongRow, alongColumn] = [across, down].map((direction) =>
    eachAxis((axis) => (pitch * direction[axis]) / voxel[axis]),
  );
  return {
    origin: eachAxis((axis) => cursor[axis] + left * alongRow[axis] + top * alongColumn[axis]),
    across: alongRow,
    down: alongColumn,
    width: right - left + 1,
    height: bottom - top + 1,
    pitch,
  };
}

/** The voxel at a place in an oblique picture. */
export function voxelAt({ origin, across, down }: Oblique, { x, y }: Point): Vector {
  return eachAxis((axis) =>
    Math.round(origin[axis] + Math.floor(x) * across[axis] + Math.floor(y) * down[axis]),
  );
}

export type Line = readonly [Point, Point];

/** From the middle of a row's first pixel to that of its last. */
export function rowThrough(width: number, row: number): Line {
  return [
    { x: 0.5, y: row + 0.5 },
    { x: width - 0.5, y: row + 0.5 },
  ];
}

/** A value for each pixel's length of the line and for its end, and none outside the picture. */
export function profileAlong(
  { width, height, values }: Picture,
  [from, to]: Line,
  pixel: PixelSize,
): Curves {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const distance = pixel.size * Math.hypot(to.x - from.x, aspectOf(pixel) * (to.y - from.y));
  const steps = [...Array(Math.ceil(length)).keys(), length];
  const at = (column: number, row: number): number =>
    values[clamp(row, 0, height - 1) * width + clamp(column, 0, width - 1)];
  const interpolated = (step: number): number | null => {
    const x = from.x + ((to.x - from.x) * step) / (length || 1) - 0.5;
    const y = from.y + ((to.y - from.y) * step) / (length || 1) - 0.5;
    if (x < -0.5 || x > width - 0.5 || y < -0.5 || y > height - 0.5) return null;
    const [column, row] = [Math.floor(x), Math.floor(y)];
    const inRow = (own: number): number =>
      at(column, own) + (x - column) * (at(column + 1, own) - at(column, own));
    return inRow(row) + (y - row) * (inRow(row + 1) - inRow(row));
  };
  return {
    x: steps.map((step) => (step * distance) / (length || 1)),
    series: [{ label: 'profile', values: steps.map(interpolated) }],
  };
}
