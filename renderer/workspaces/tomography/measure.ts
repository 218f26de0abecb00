// Lengths in a volume, whose voxels need not be cubes.
import type { Picture, StackInfo, Vector } from '../../../main/bridge/replies.js';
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

export type Line = readonly [Point, Point];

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
