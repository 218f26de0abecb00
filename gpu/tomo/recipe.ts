import type { FrameSource } from '../../main/common/frame-source.js';
import { roundDown, roundUp, type Span } from '../../main/common/numbers.js';
import type { Geometry } from './geometry.js';
import type { Encoding } from './kernels/export.js';
import { tiltHalo, type Tilt } from './kernels/tilt.js';
import type { PaganinFilter } from './paganin-filter.js';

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

/** Every decision of a reconstruction. It is fixed before the first slab, so cuts change no bit. */
export interface Recipe {
  /** In binned pixels, like all lengths here. */
  readonly geometry: Geometry;
  readonly method: 'fbp' | 'dfi';
  /** A variant of the method's kernel; by default the fastest accurate one. */
  readonly variant?: string;
  /** False for projections that are attenuation already. */
  readonly takeLog: boolean;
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

/** The most detector rows that are read beyond a slab's own. */
export function haloRows({ binning, tilt, paganin, outlierThreshold }: Recipe): number {
  const binned = (paganin?.halo ?? 0) + (tilt ? tiltHalo(tilt) : 0);
  return 2 * (binned * binning + (outlierThreshold === undefined ? 0 : 1));
}
