// The size of a frame's pixels, which may be binned otherwise than those that were calibrated.
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';
import type { DetectorModel } from './detectors.js';

const MOST_BINNING = 16;
/** A pixel size that was refined, or rounded, is this near to the model's. */
const SAME_SIZE = 0.02;

export interface StatedPixels {
  /** In metres, from row to row and from column to column. */
  readonly sizes: readonly [number, number];
  /** The rows and columns of the unbinned detector. */
  readonly whole?: readonly [number, number];
  readonly model?: DetectorModel;
}

/** How many pixels of `whole` make one of `length`; a half if the frame has twice as many. */
function binningOf(whole: number, length: number): number | undefined {
  if (length === 2 * whole) return 0.5;
  const bin = Math.round(whole / length);
  return bin >= 1 && bin <= MOST_BINNING && Math.abs(bin * length - whole) < bin ? bin : undefined;
}

/**
 * What the stated sizes must be multiplied by: 1 if they fit as they are. Undefined if no binning
 * gives the frame's shape.
 */
export function binningFor(
  { sizes, whole, model }: StatedPixels,
  { height, width }: FrameShape,
): [number, number] | undefined {
  const sides = [height, width];
  const expected = model ? [model.height, model.width] : whole;
  if (!expected) return [1, 1];
  const bins = sides.map((side, axis) => binningOf(expected[axis], side));
  const [down, across] = bins.map((bin, axis) => {
    if (!model || bin === undefined) return bin === 0.5 ? undefined : bin;
    const ratio = (bin * model.pixel) / sizes[axis];
    const factor = ratio < 1 ? 1 / Math.round(1 / ratio) : Math.round(ratio);
    if (Math.abs(ratio / factor - 1) < SAME_SIZE) return factor;
    return bin === 1 ? 1 : undefined;
  });
  if (down !== undefined && across !== undefined && (model || down === across))
    return [down, across];
  const isAsStated = whole?.every((side, axis) => side === sides[axis]);
  return isAsStated || (model?.isOftenCropped && !whole) ? [1, 1] : undefined;
}
