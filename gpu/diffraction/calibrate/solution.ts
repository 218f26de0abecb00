// Takes a rough pose to a precise geometry, and weighs what speaks for and against it.
import { meanOf, median, sumOf } from '../../../main/common/numbers.js';
import type { Arc } from './arcs.js';
import type { Figure } from './figures.js';
import type { FrameOnDevice } from './frame-on-device.js';
import { meanTangent } from './kernels/cones.js';
import { Ladder, type Rung } from './ladder.js';
import {
  measureRings,
  widthsOf,
  type Layout,
  type MeasuredRing,
  type RingPoint,
  type Widths,
} from './measure.js';
import { inPose, poseOf, sightOf, type Pose } from './pose.js';
import { refine, type Placed, type Refined } from './refine.js';
import { groupOf, missesOf, rootMeanSquare } from './shape.js';

export const ANGSTROM = 1e-10;
/** Each pass measures about so many pieces, and allows for a pose that is off by so many of a level's pixels. */
const PASSES = [
  { pieces: 500, doubt: 2 },
  { pieces: 700, doubt: 0.5 },
  { pieces: 2400, doubt: 0 },
];
const LEAST_POINTS = 12;
/** A ring is seen if so many of its pieces have a peak, or this share of them. */
const SEEN = { points: 3, share: 0.15, errors: 4 };
/** A line is missing with less than this share of the area that its neighbours promise, and this share if its intensity is not known. */
const MISSING = { known: 0.12, unknown: 0.03 };
/** Under this share of the background beside it, a line may lie in a shadow. */
const SHADOW = 0.5;

/** In tolerances: the mean gap between lines, below which arcs are no evidence. */
const LEAST_GAP = 4;

/** What all tries at one frame have in common. */
export interface Scene {
  readonly frame: FrameOnDevice;
  readonly layout: Layout;
  /** The detector, with the wavelength, and the tilt that is expected. */
  readonly base: Placed;
  /** The level whose arcs a solution must explain, with the frame's pixels in one of its own. */
  readonly evidence: { readonly arcs: readonly Arc[]; readonly step: number };
  /** The same of the level that has given the start. */
  readonly step: number;
}

export interface Solution {
  readonly refined: Refined;
  readonly ladder: Ladder;
  /** Those that are seen, and their points in the order of the residuals. */
  readonly rings: readonly MeasuredRing[];
  readonly points: readonly RingPoint[];
  /** In pixels: the rings' usual standard deviation, and how far whole rings are off. */
  readonly width: number;
  readonly offset: number;
  /** Lines that should be seen and are not. */
  readonly missing: readonly Rung[];
  /** Shares of the arcs' length: on a line, of all; and on none, of those that are parts of rings. */
  readonly explained: number;
  readonly stray: number;
}

function areaOf({ readings }: MeasuredRing): { mean: number; error: number } {
  const areas = readings.map(({ area }) => area);
  const mean = meanOf(areas);
  const spread = rootMeanSquare(areas.map((area) => area - mean));
  return { mean, error: spread / Math.sqrt(Math.max(areas.length - 2, 0)) };
}

function isSeen(ring: MeasuredRing): boolean {
  const { mean, error } = areaOf(ring);
  const { points, readings } = ring;
  const hasPeaks = points.length >= Math.max(SEEN.points, SEEN.share * readings.length);
  return hasPeaks || (points.length >= SEEN.points && mean > SEEN.errors * error);
}

/** A line beyond the last ring may be in a shadow, or too weak. */
function missingOf(all: readonly MeasuredRing[], seen: readonly MeasuredRing[]): Rung[] {
  const backgroundOf = ({ readings }: MeasuredRing): number =>
    median(readings.map(({ background }) => background));
  const isMissing = (ring: MeasuredRing): boolean => {
    const { number, intensity } = ring.rung;
    const outer = seen.find(({ rung }) => rung.number > number);
    const inner = seen.findLast(({ rung }) => rung.number < number);
    if (!outer || (!inner && backgroundOf(ring) < SHADOW * backgroundOf(outer))) return false;
    const promised = [outer, inner ?? outer].map(
      (other) => (areaOf(other).mean * (intensity ?? 1)) / (other.rung.intensity ?? 1),
    );
    const { mean, error } = areaOf(ring);
    return (
      mean + 2 * error <
      MISSING[intensity === undefined ? 'unknown' : 'known'] * Math.min(...promised)
    );
  };
  return all
    .filter(
      (ring) =>
        !(seen.includes(ring) && ring.points.length > ring.readings.length / 2) && isMissing(ring),
    )
    .map(({ rung }) => rung);
}

function sharesOf(
  { evidence: { arcs, step } }: Scene,
  pose: Pose,
  ladder: Ladder,
  width: number,
): Pick<Solution, 'explained' | 'stray'> {
  const tolerance = Math.max(step, width) + 0.3;
  const lengths = { explained: 0, stray: 0, other: 0 };
  for (const arc of arcs) {
    const points = groupOf(arc);
    const tangent = meanTangent(pose, points);
    const place = ladder.nearest(tangent);
    // The list of lines ends before the rings do.
    if (place === ladder.rungs.length - 1 && tangent > ladder.rungs[place].tangent * 1.01) continue;
    // Among lines so dense, any arc lies on one.
    if (ladder.gapAt(place) * sightOf(pose, points[0]).scale < LEAST_GAP * tolerance) continue;
    const missFrom = (own: number): number => rootMeanSquare(missesOf(pose, points, own));
    if (missFrom(ladder.rungs[place].tangent) < tolerance) lengths.explained += arc.length;
    else lengths[missFrom(tangent) < step / 2 ? 'stray' : 'other'] += arc.length;
  }
  const { explained, stray } = lengths;
  return {
    explained: explained / sumOf(Object.values(lengths)),
    stray: stray / (explained + stray),
  };
}

/** The median residual of each ring. */
export function offsetsOf(rings: readonly MeasuredRing[], residuals: readonly number[]): number[] {
  let next = 0;
  return rings.map(({ points }) => median(residuals.slice(next, (next += points.length))));
}

/** In pixels: how far whole rings are off, with each counted by its points. */
export function offsetOf(rings: readonly MeasuredRing[], residuals: readonly number[]): number {
  const squares = offsetsOf(rings, residuals).map((own, at) => own ** 2 * rings[at].points.length);
  return Math.sqrt(sumOf(squares) / residuals.length);
}

/** Undefined if the frame has too little where the pose has its rings. */
export async function solveFrom(
  scene: Scene,
  start: Pose,
  firstLadder: Ladder,
  free: readonly Figure[],
): Promise<Solution | undefined> {
  const { frame, layout, base, step } = scene;
  let ladder = firstLadder;
  let geometry = { ...inPose(base, start), wavelength: ladder.wavelength * ANGSTROM };
  let widths: Widths | undefined = { usual: step, own: new Map() };
  for (const [pass, { pieces, doubt }] of PASSES.entries()) {
    const measuring = { widths, pieces, doubt: doubt * step };
    const all = await measureRings(frame, poseOf(geometry), ladder, layout, measuring);
    const rings = all.filter(isSeen);
    const points = rings.flatMap((ring) => ring.points);
    widths = widthsOf(rings);
    if (!widths || points.length < LEAST_POINTS) return undefined;
    const refined = refine(geometry, points, free, base, 2);
    geometry = refined.geometry;
    if (!(geometry.distance > 0 && geometry.wavelength > 0)) return undefined;
    ladder = new Ladder(ladder.lines, geometry.wavelength / ANGSTROM);
    if (pass < PASSES.length - 1) continue;
    const missing = missingOf(all, rings);
    const [width, offset] = [widths.usual, offsetOf(rings, refined.residuals)];
    return {
      refined,
      ladder,
      rings,
      points,
      width,
      offset,
      missing,
      ...sharesOf(scene, poseOf(geometry), ladder, width),
    };
  }
  return undefined;
}
