// Cuts the work of a cone beam or of laminography to fit a budget. No cut changes a bit of the result.
import { InputError } from '../../../main/common/errors.js';
import {
  clamp,
  cutAligned,
  divideUp,
  lengthOf,
  MIB,
  roundDown,
  roundUp,
  sumOf,
  type Span,
} from '../../../main/common/numbers.js';
import { largestBinding, type DeviceInfo } from '../../core/device-info.js';
import { pixelsOf, sinogramPairBytes } from '../geometry.js';
import { BATCH_PAIRS } from '../kernels/padded-row.js';
import { bandRows, haloRows, rowsOfSlices } from '../recipe.js';
import { planTransfers, type Transfers } from '../slab-plan.js';
import { ringStep } from '../slice-maker.js';
import type { Reconstruction } from '../slice-writer.js';
import { RUN } from './beam.js';

/** Each chunk reads and writes the slab once, which costs about as much as four projections. */
const CHUNK_ANGLES = { least: 2, enough: 32, most: 128 };
/** More would delay the first slices, and save few reads. */
const MOST_SLAB_SLICES = 512;
export const EXPORT_SLICES = 2 * BATCH_PAIRS;

/** A slab of the volume stays on the device while chunks of projections pass. */
export interface ConePlan extends Transfers {
  readonly slabs: readonly Span[];
  readonly slabSlices: number;
  /** The most pairs of rows that are on the device, and the projections that are filtered at a time. */
  readonly pairs: number;
  readonly chunkAngles: number;
  readonly deviceBytes: number;
}

type Cut = Omit<ConePlan, keyof Transfers> & { readonly buffers: readonly number[] };

function cutInto(
  { recipe, parts }: Reconstruction,
  device: DeviceInfo,
  slabSlices: number,
  chunkAngles: number,
): Cut {
  const { geometry, encoding, maskRadius } = recipe;
  const slabs = parts.flatMap((part) => cutAligned(part, slabSlices, Math.min(slabSlices, RUN)));
  const longest = Math.max(...slabs.map(lengthOf));
  const rows = Math.max(...slabs.map((slab) => lengthOf(rowsOfSlices(slab, recipe))));
  const pairs = divideUp(recipe.ringMedianWidth ? Math.min(bandRows(recipe), rows) : rows, 2);
  const rings = ringStep(recipe, 0, pairs, device);
  const chunkBytes = (columns: number): number => 8 * pairs * chunkAngles * columns;
  const sliceBytes = 4 * pixelsOf(geometry);
  const isExported = encoding.type !== 'float32' || maskRadius !== undefined;
  const buffers = [
    longest * sliceBytes,
    ...(rings
      ? [pairs * sinogramPairBytes(geometry), ...rings.buffers()]
      : [chunkBytes(geometry.width)]),
    chunkBytes(geometry.width),
    chunkBytes(geometry.bins),
    isExported ? 2 * Math.min(longest, EXPORT_SLICES) * sliceBytes : 0,
  ];
  return { slabs, slabSlices: longest, pairs, chunkAngles, deviceBytes: sumOf(buffers), buffers };
}

/** From the most that is of use down to a single one. */
function slabSizes(parts: readonly Span[]): number[] {
  const longest = Math.max(...parts.map(({ start, end }) => end - roundDown(start, RUN)));
  const sizes = [];
  for (let size = Math.min(roundUp(longest, RUN), MOST_SLAB_SLICES); size >= 1;) {
    sizes.push(size);
    size = size > RUN ? size - RUN : size / 2;
  }
  return sizes;
}

export function planCone(job: Reconstruction, device: DeviceInfo): ConePlan {
  const { scan, recipe, parts, budget } = job;
  const fitsBindings = ({ buffers }: Cut): boolean =>
    Math.max(...buffers) <= largestBinding(device);
  const fits = (own: Cut): boolean => fitsBindings(own) && own.deviceBytes <= budget.deviceBytes;
  const withChunks = (slices: number, angles: number): Cut =>
    cutInto(job, device, slices, Math.min(angles, roundUp(recipe.geometry.angles.length, 2)));

  const sizes = slabSizes(parts);
  const slices =
    sizes.find((size) => size >= RUN && fits(withChunks(size, CHUNK_ANGLES.enough))) ??
    sizes.find((size) => size <= RUN && fits(withChunks(size, CHUNK_ANGLES.least))) ??
    1;
  let angles = CHUNK_ANGLES.most;
  while (angles > CHUNK_ANGLES.least && !fits(withChunks(slices, angles))) angles /= 2;
  const chosen = withChunks(slices, angles);
  if (!fitsBindings(chosen)) {
    throw new InputError(
      `One slice needs a buffer of ${divideUp(Math.max(...chosen.buffers), MIB)} MiB, and ${device.name} ` +
        `allows ${divideUp(largestBinding(device), MIB)} MiB. Use --bin or another device.`,
    );
  }
  const detectorRows = 2 * chosen.pairs * recipe.binning + haloRows(recipe);
  const batchSlices = clamp(chosen.slabSlices, 1, EXPORT_SLICES);
  return { ...chosen, ...planTransfers(scan, recipe, detectorRows, batchSlices, budget) };
}
