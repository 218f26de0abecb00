// Beams whose rays do not stay in one slice: a cone, and that of laminography. Lengths are in voxels.
import { clamp, DEGREE, modulo, type Span } from '../../../main/common/numbers.js';
import type { Plan, Variant } from '../../core/kernel.js';
import { originOf, type Geometry } from '../geometry.js';

/** As in runs.wgsl: the slices or rows that a thread makes. */
export const RUN = 32;
/** In sides of a slice. A nearer source would pass through its corners. */
export const NEAREST_SOURCE = 0.75;
/** A short scan's ends fade over what it has beyond half a turn, within these limits. */
const FADE = { least: 5 * DEGREE, most: 45 * DEGREE };

export interface Beam {
  /** One over the distance from the source to the axis; 0 for parallel rays. */
  readonly divergence: number;
  /** In radians: how far the axis leans towards the beam. */
  readonly lean: number;
  /** The detector's rows, which are as many as the slices, and the one that the volume's middle falls on. */
  readonly height: number;
  readonly middleRow: number;
}

/** In radians. */
export interface ShortScan {
  readonly start: number;
  readonly range: number;
  readonly fade: number;
}

/** The rows that a voxel meets, with `depth` along the beam. */
export function rowOf(
  { divergence, lean, height, middleRow }: Beam,
  slice: number,
  depth: number,
): number {
  const z = slice - (height - 1) / 2;
  return middleRow + (z * Math.cos(lean)) / (1 + depth * divergence) + depth * Math.sin(lean);
}

/** The detector rows that some slices are made of, and their own. */
export function rowsFor(slices: Span, geometry: Geometry, beam: Beam): Span {
  const { columns, rows } = geometry.region;
  const [left, top] = originOf(geometry);
  const reach = Math.hypot(Math.max(-left, left + columns), Math.max(-top, top + rows));
  const met = [slices.start, slices.end - 1].flatMap((slice) => [
    slice,
    rowOf(beam, slice, -reach),
    rowOf(beam, slice, reach),
  ]);
  return {
    start: clamp(Math.floor(Math.min(...met)) - 1, 0, beam.height - 1),
    end: clamp(Math.ceil(Math.max(...met)) + 2, 1, beam.height),
  };
}

/** Undefined for a full turn. Each end reaches half a step past its projection. */
export function shortScanOf({
  angles,
  missingWedge,
}: Pick<Geometry, 'angles' | 'missingWedge'>): ShortScan | undefined {
  if (missingWedge === 0) return undefined;
  const sorted = Array.from(angles, (angle) => modulo(angle, 2 * Math.PI)).sort((a, b) => a - b);
  const gaps = sorted.map(
    (angle, at) => angle - (at > 0 ? sorted[at - 1] : sorted[sorted.length - 1] - 2 * Math.PI),
  );
  const widest = gaps.reduce((most, gap) => Math.max(most, gap));
  const range = 2 * Math.PI - missingWedge;
  const start = sorted[gaps.indexOf(widest)] - (widest - missingWedge) / 2;
  return { start, range, fade: clamp(range - Math.PI, FADE.least, FADE.most) };
}

/** The `override`s of runs.wgsl. */
type Caching = Record<'CACHED_COLUMNS' | 'PITCH' | 'HAS_SLOPES' | 'PATCHES', number>;

/** What a workgroup holds beside its cache. */
const WINDOW_BYTES = 800;

/** The ways of running a shader that includes runs.wgsl: with a cache, and with none. */
export function runVariants<Problem>(
  plan: (problem: Problem, constants: Caching) => Plan,
  cached: Caching,
): Variant<Problem>[] {
  const direct = { ...cached, CACHED_COLUMNS: 0, PATCHES: 0 };
  return Object.entries({ cached, direct }).map(([name, constants]) => {
    const { CACHED_COLUMNS, PITCH, HAS_SLOPES } = constants;
    const bytes = WINDOW_BYTES + CACHED_COLUMNS * PITCH * (HAS_SLOPES ? 8 : 4);
    return {
      name,
      tolerance: 5e-4,
      supports: ({ limits }) => limits.maxComputeWorkgroupStorageSize >= bytes,
      plan: (problem) => plan(problem, constants),
    };
  });
}
