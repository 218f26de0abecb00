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

export function profileAlong(
  { width, height, values }: Picture,
  [from, to]: Line,
  pixel: PixelSize,
): Curves {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const distance = pixel.size * Math.hypot(to.x - from.x, aspectOf(pixel) * (to.y - from.y));
  const steps = Array.from({ length: Math.floor(length) + 1 }, (_, step) => step);
  const at = (column: number, row: number): number =>
    values[clamp(row, 0, height - 1) * width + clamp(column, 0, width - 1)];
  const interpolated = (step: number): number => {
    const x = from.x + ((to.x - from.x) * step) / (length || 1) - 0.5;
    const y = from.y + ((to.y - from.y) * step) / (length || 1) - 0.5;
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
