import type { FrameSource } from '../../main/common/frame-source.js';
import { clamp, MIB, roundDown, roundUp, upTo, type Span } from '../../main/common/numbers.js';
import { rowsFor, type Beam } from './cone/beam.js';
import type { Geometry } from './geometry.js';
import type { Encoding } from './kernels/export.js';
import { tiltHalo, type Tilt } from './kernels/tilt.js';
import type { PaganinFilter } from './paganin-filter.js';

/** The sinograms of a band of a cone beam's rows take no more than so much, and it has so many rows. */
const BAND = { bytes: 256 * MIB, least: 4, most: 128 };

/** The frames of a scan. All have the same width and height. */
export interface Scan<Source extends FrameSource = FrameSource> {
  readonly projections: Source;
  readonly darks: Source;
  /** One series or more; each is averaged. */
  readonly flats: readonly Source[];
  /** For each projection: 0.25 is a quarter of the way from the first series to the second. */
  readonly flatPositions: Float32Array;
  /** For each projection, a factor on its transmission. */
  readonly gains?: Float32Array;
}

export interface Iteration {
  readonly method: 'sirt' | 'cgls' | 'tv';
  readonly rounds: number;
  /** Of the total variation, as a multiple of the usual one. */
  readonly weight: number;
  readonly isNonnegative: boolean;
  /** The pixels that are solved for on each side of the slice, for a sample that is wider. */
  readonly margin: number;
}

/** Every decision of a reconstruction. It is fixed before the first slab, so cuts change no bit. */
export interface Recipe {
  /** In binned pixels, like all lengths here. */
  readonly geometry: Geometry;
  readonly method: 'fbp' | 'dfi';
  /** Takes the place of `method`. */
  readonly iteration?: Iteration;
  /** Set unless the rays are parallel, and square to the axis. */
  readonly beam?: Beam;
  /** A variant of the method's kernel; by default the fastest accurate one. */
  readonly variant?: string;
  /** False for projections that are attenuation already. */
  readonly takeLog: boolean;
  /** The factors of the attenuation's first four powers. */
  readonly hardening?: readonly number[];
  readonly outlierThreshold?: number;
  readonly binning: number;
  readonly tilt?: Tilt;
  readonly paganin?: PaganinFilter;
  readonly ringMedianWidth?: number;
  /** Counts only with `ringMedianWidth`. Default: `sorting`. */
  readonly ringMethod?: 'all' | 'sorting';
  readonly maskRadius?: number;
  readonly encoding: Encoding;
}

/** The rows that each stage needs in order to make some slices. */
export interface SlabRows {
  /** Whole pairs: two slices share a transform, and always the same two. */
  readonly paired: Span;
  /** With the rows that feed them in phase retrieval. Set only if the axis leans. */
  readonly upright?: Span;
  /** With the rows that feed them in phase retrieval and in setting the axis upright. */
  readonly binned: Span;
  /** In detector rows, with the neighbours that outlier removal looks at. */
  readonly detector: Span;
}

function widen({ start, end }: Span, margin: number, limit: number): Span {
  return { start: Math.max(start - margin, 0), end: Math.min(end + margin, limit) };
}

export function slabRows(slices: Span, recipe: Recipe, detectorHeight: number): SlabRows {
  const { binning, tilt, paganin, outlierThreshold } = recipe;
  const height = Math.floor(detectorHeight / binning);
  const paired = {
    start: roundDown(slices.start, 2),
    end: Math.min(roundUp(slices.end, 2), height),
  };
  const upright = widen(paired, paganin?.halo ?? 0, height);
  const binned = tilt ? widen(upright, tiltHalo(tilt), height) : upright;
  const unbinned = { start: binned.start * binning, end: binned.end * binning };
  const detector = widen(unbinned, outlierThreshold === undefined ? 0 : 1, detectorHeight);
  return { paired, binned, detector, ...(tilt && { upright }) };
}

/** For a beam: how many rows are on the device at a time with all their angles. No budget changes it. */
export function bandRows({ geometry: { angles, width } }: Recipe): number {
  const fitting = 2 ** Math.floor(Math.log2(BAND.bytes / (4 * angles.length * width)));
  return clamp(fitting, BAND.least, BAND.most);
}

/** The binned rows that some slices are made of. For a beam they are whole pairs, or whole bands. */
export function rowsOfSlices(slices: Span, recipe: Recipe): Span {
  const { beam, geometry, iteration, ringMedianWidth } = recipe;
  if (!beam) return slices;
  if (iteration) return upTo(beam.height);
  const { start, end } = rowsFor(slices, geometry, beam);
  const unit = ringMedianWidth ? bandRows(recipe) : 2;
  return { start: roundDown(start, unit), end: Math.min(roundUp(end, unit), beam.height) };
}

export function detectorRowsOf(slices: Span, recipe: Recipe, detectorHeight: number): Span {
  return slabRows(rowsOfSlices(slices, recipe), recipe, detectorHeight).detector;
}

/** The most detector rows that are read beyond a slab's own. */
export function haloRows({ binning, tilt, paganin, outlierThreshold }: Recipe): number {
  const binned = (paganin?.halo ?? 0) + (tilt ? tiltHalo(tilt) : 0);
  return 2 * (binned * binning + (outlierThreshold === undefined ? 0 : 1));
}
