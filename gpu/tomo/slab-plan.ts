import { InputError } from '../../main/common/errors.js';
import { rowBytes } from '../../main/common/frame-source.js';
import { clamp, divideUp, MIB, roundDown, roundUp, sumOf } from '../../main/common/numbers.js';
import { largestBinding, type DeviceInfo } from '../core/device-info.js';
import { PIECE_BYTES, type RingShape } from '../core/staging.js';
import { sinogramPairBytes } from './geometry.js';
import { sliceStride } from './kernels/export.js';
import { BATCH_PAIRS } from './kernels/padded-row.js';
import { haloRows, type Recipe, type Scan } from './recipe.js';
import { batchBuffers } from './slice-maker.js';

/** Taller slabs mean longer reads, but the first is loaded with nothing to overlap it. */
const USUAL_SLAB_PAIRS = 32;
/** Enough transfers in flight to reach the speed of a memory file system. */
const MAX_RING_BUFFERS = 16;

export interface MemoryBudget {
  readonly deviceBytes: number;
  /** Mapped host memory, for both directions together. */
  readonly stagingBytes: number;
}

export interface Transfers {
  /** The most detector rows that a slab reads. */
  readonly detectorRows: number;
  /** Projections in one upload; even, since two may share a transform. */
  readonly pieceFrames: number;
  /** Slices in one download. */
  readonly pieceSlices: number;
  readonly uploads: RingShape;
  readonly downloads: RingShape;
}

/** How a reconstruction is cut to fit a budget. A slab is read together; a batch is computed so. */
export interface SlabPlan extends Transfers {
  /** How many are on the device. With two, one arrives while the other is reconstructed. */
  readonly slabs: number;
  readonly slabPairs: number;
  readonly batchPairs: number;
  /** The device memory that slabs and batches take. */
  readonly deviceBytes: number;
}

function ringShape(bytesEach: number, budgetBytes: number): RingShape {
  return { buffers: clamp(Math.floor(budgetBytes / bytesEach), 2, MAX_RING_BUFFERS), bytesEach };
}

export function planTransfers(
  { projections }: Scan,
  { geometry, encoding }: Recipe,
  mostRows: number,
  batchSlices: number,
  budget: MemoryBudget,
): Transfers {
  const detectorRows = Math.min(mostRows, projections.height);
  const pieceBytes = Math.min(PIECE_BYTES, budget.stagingBytes / 8);
  const frameBytes = detectorRows * rowBytes(projections);
  const pieceFrames = clamp(
    roundDown(pieceBytes / frameBytes, 2),
    2,
    roundUp(projections.frames, 2),
  );
  // A dark or flat may be float32 when the projections are narrower.
  const uploadBytes = Math.max(pieceFrames * frameBytes, 4 * detectorRows * projections.width);

  const stride = sliceStride(geometry, encoding);
  const pieceSlices = clamp(Math.floor(pieceBytes / stride), 1, batchSlices);
  return {
    detectorRows,
    pieceFrames,
    pieceSlices,
    uploads: ringShape(uploadBytes, budget.stagingBytes / 2),
    downloads: ringShape(pieceSlices * stride, budget.stagingBytes / 2),
  };
}

function chooseBatch(recipe: Recipe, pairs: number, device: DeviceInfo, bytes: number): number {
  const sinogramBytes = sinogramPairBytes(recipe.geometry);
  const largest = (batch: number): number =>
    Math.max(batch * sinogramBytes, ...batchBuffers(recipe, batch, device));
  if (largest(1) > largestBinding(device)) {
    throw new InputError(
      `One pair of slices needs a buffer of ${divideUp(largest(1), MIB)} MiB, and ${device.name} ` +
        `allows ${divideUp(largestBinding(device), MIB)} MiB. Use --bin or another device.`,
    );
  }
  const fits = (batch: number): boolean =>
    largest(batch) <= largestBinding(device) &&
    sumOf(batchBuffers(recipe, batch, device)) + 2 * batch * sinogramBytes <= bytes;
  let batch = BATCH_PAIRS;
  while (batch > 1 && !fits(Math.min(batch, pairs))) batch /= 2;
  return Math.min(batch, pairs);
}

/** `pairs` is the longest run of slice pairs that is wanted. */
export function planSlabs(
  scan: Scan,
  recipe: Recipe,
  pairs: number,
  device: DeviceInfo,
  budget: MemoryBudget,
): SlabPlan {
  const { geometry, binning } = recipe;
  const batchPairs = chooseBatch(recipe, pairs, device, budget.deviceBytes);
  const batchBytes = sumOf(batchBuffers(recipe, batchPairs, device));

  const sinogramBytes = sinogramPairBytes(geometry);
  const slabBytes = Math.min((budget.deviceBytes - batchBytes) / 2, largestBinding(device));
  const useful = Math.min(Math.max(USUAL_SLAB_PAIRS, haloRows(recipe)), roundUp(pairs, batchPairs));
  const fitting = roundDown(Math.min(slabBytes / sinogramBytes, useful), batchPairs);
  const slabPairs = Math.min(Math.max(fitting, batchPairs), pairs);

  const detectorRows = 2 * slabPairs * binning + haloRows(recipe);
  const slabs = batchBytes + 2 * slabPairs * sinogramBytes <= budget.deviceBytes ? 2 : 1;
  return {
    ...planTransfers(scan, recipe, detectorRows, 2 * batchPairs, budget),
    slabs,
    slabPairs,
    batchPairs,
    deviceBytes: batchBytes + slabs * slabPairs * sinogramBytes,
  };
}
