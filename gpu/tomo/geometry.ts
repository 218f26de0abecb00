import { InputError } from '../../main/common/errors.js';
import { indicesOf, nextPowerOfTwo, upTo } from '../../main/common/numbers.js';
import { MIN_FFT_LENGTH } from '../fft/workgroup-fft.js';
import { angleCoverage } from './angle-weights.js';
import type { FilterName } from './ramp.js';

export const MAX_WIDTH = 8192;

/** A rectangle of a slice, in pixels. */
export interface Region {
  readonly left: number;
  readonly top: number;
  readonly columns: number;
  readonly rows: number;
}

export interface GeometryOptions {
  /** Detector columns. */
  readonly width: number;
  /** In radians, one for each projection, in any order. */
  readonly angles: ArrayLike<number>;
  /** The detector column of the rotation axis; the middle of the first pixel is 0. */
  readonly center: number;
  /** Added to the centre, projection by projection. */
  readonly shifts?: ArrayLike<number>;
  readonly halfAcquisition?: boolean;
  /** Set if opposite projections see different rays anyway, as a cone beam's do. */
  readonly needsFullTurn?: boolean;
  /** Default: the whole slice. */
  readonly region?: Region;
  readonly filter?: FilterName;
  readonly padding?: 'edge' | 'zero';
}

/** All that is fixed between sinograms and slices. Both methods share it, and so their grid. */
export interface Geometry extends Required<Omit<GeometryOptions, 'shifts' | 'needsFullTurn'>> {
  readonly centers: Float64Array;
  readonly weights: Float64Array;
  /** In radians. */
  readonly missingWedge: number;
  /** The whole slice is size x size, with the axis at (size - 1) / 2. */
  readonly size: number;
  /** Rows are padded to this power of two, beginning at detector column `periodStart`. */
  readonly paddedLength: number;
  readonly periodStart: number;
  /** The detector columns that the slice's pixels can meet, corners included. */
  readonly firstBin: number;
  readonly bins: number;
}

/** A half acquisition sees as far as the detector's further edge, on both sides of the axis. */
export function sliceSize(width: number, center: number, halfAcquisition: boolean): number {
  return halfAcquisition ? 2 * Math.round(Math.max(center, width - 1 - center)) + 1 : width;
}

function checkedRegion(size: number, region: Region | undefined): Region {
  if (!region) return { left: 0, top: 0, columns: size, rows: size };
  if (region.left + region.columns > size || region.top + region.rows > size) {
    throw new InputError(`The region of interest reaches outside the ${size} x ${size} slice.`);
  }
  return region;
}

export function createGeometry(options: GeometryOptions): Geometry {
  const { width, angles, center, shifts, halfAcquisition = false } = options;
  const size = sliceSize(width, center, halfAcquisition);
  const centers = Float64Array.from(angles, (_, index) => center + (shifts?.[index] ?? 0));
  const period = halfAcquisition || options.needsFullTurn ? 2 * Math.PI : Math.PI;
  const { weights, missing } = angleCoverage(angles, period);

  const sorted = centers.toSorted();
  const reach = (size - 1) / Math.SQRT2 + 2;
  const firstBin = Math.floor(sorted[0] - reach);
  const lastBin = Math.ceil(sorted[sorted.length - 1] + reach);

  // The two ends of a padded row meet in a step. Around the axis, a half acquisition's steps
  // cancel between opposite projections; otherwise they are kept equally far from both edges.
  const middle = halfAcquisition ? Math.round(center) : Math.ceil(width / 2);
  const needed = 2 * Math.max(size, middle - firstBin, lastBin + 1 - middle);
  const paddedLength = Math.max(nextPowerOfTwo(needed), MIN_FFT_LENGTH);

  return {
    width,
    angles,
    center,
    halfAcquisition,
    region: checkedRegion(size, options.region),
    filter: options.filter ?? 'ramlak',
    padding: options.padding ?? 'edge',
    centers,
    weights,
    missingWedge: missing,
    size,
    paddedLength,
    periodStart: middle - paddedLength / 2,
    firstBin,
    bins: lastBin + 1 - firstBin,
  };
}

/** The region's first pixel as (column, row) from the rotation axis. */
export function originOf({ size, region }: Geometry): [number, number] {
  return [region.left - (size - 1) / 2, region.top - (size - 1) / 2];
}

/** How far a projection's detector coordinate moves for a step of one column, and of one row. */
export function stepOf(angle: number): [number, number] {
  return [Math.cos(angle), -Math.sin(angle)];
}

/** The size of one pair of float32 sinograms. */
export function sinogramPairBytes({ angles, width }: Geometry): number {
  return 8 * angles.length * width;
}

export function pixelsOf({ region }: Geometry): number {
  return region.columns * region.rows;
}

/** Equally spaced angles in radians that leave out the end of the range. */
export function evenAngles(count: number, range = Math.PI): number[] {
  return indicesOf(upTo(count)).map((index) => (index * range) / count);
}

/** The scan that kernels are timed on: as many angles as columns, over half a turn. */
export function exampleGeometry(size: number): Geometry {
  return createGeometry({ width: size, angles: evenAngles(size), center: (size - 1) / 2 });
}
