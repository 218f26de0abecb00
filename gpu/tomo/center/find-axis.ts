// Finds the rotation axis: the line about which opposite views mirror each other.
import { meanOf, sumOf } from '../../../main/common/numbers.js';
import { comparisonsIn } from './comparisons.js';
import { evidenceOf } from './evidence.js';
import { fitLine, type FittedLine } from './fit-line.js';
import { alignByMass, measureJitter } from './jitter.js';
import { massPathOf } from './mass.js';
import { refineCenter } from './refine.js';
import { searchLine, type Found } from './search.js';
import type { Sinograms } from './sinograms.js';
import { findViews, hasOpposites, inOrder, overlapOf } from './views.js';

/** In columns: less jitter than this is not worth aligning. */
const LEAST_JITTER = 0.2;
/** In radians: the ends of a scan that stops further short of half a turn cannot be trusted to meet. */
export const WIDEST_SEAM = 0.1;
/** The least share of the detector that must be seen from both sides. */
const LEAST_OVERLAP = { halfTurn: 1 / 5, fullTurn: 1 / 100 };

export interface AxisSearch {
  /** The first and last column to try. */
  readonly range?: readonly [number, number];
  /** In columns a row, if it is known. */
  readonly slope?: number;
  /** The most projections that are put together into one view. */
  readonly widestView: number;
  /** Where the scan begins, if the sinograms hold only some of it. */
  readonly firstAngle?: number;
  /** Whether they hold all of it, so that the centre of mass can be followed. */
  readonly isWhole: boolean;
}

/** All lengths are in the sinograms' columns. */
export interface Axis
  extends FittedLine, Pick<Found, 'lead' | 'movingLead' | 'ripple' | 'isAtLimit'> {
  /** The correlation of the mirror images, and of what moves in them. */
  readonly match: number;
  readonly movingMatch: number;
  /** In radians: how far the scan stops short of half a turn. */
  readonly shortfall: number;
  /** As a root mean square, and for each projection where that could be measured. */
  readonly jitter: number;
  readonly shifts?: readonly number[];
}

/** Undefined if no band shows anything that mirrors. */
export function findAxis(given: Sinograms, search: AxisSearch): Axis | undefined {
  const { width, angles, step } = given;
  const taken = inOrder(angles, search.firstAngle);
  const views = findViews(taken, step, search.widestView);
  if (views.length === 0) return undefined;
  const jitter = measureJitter(given, taken, search.isWhole);
  const alignment =
    search.isWhole && jitter >= LEAST_JITTER ? alignByMass(given, taken, jitter) : undefined;
  const bands = (alignment?.aligned ?? given).bands.map((band) => {
    const comparisons = comparisonsIn(band, views);
    return { height: band.height, comparisons, ...evidenceOf(comparisons, width) };
  });

  const margin = (width / 2) * LEAST_OVERLAP[hasOpposites(taken) ? 'fullTurn' : 'halfTurn'];
  const found = searchLine(bands, search.range ?? [margin, width - 1 - margin], search.slope);
  const points = bands.flatMap(({ height, comparisons }) => {
    const guess = found.center + found.slope * height;
    const estimate = refineCenter(comparisons, guess, alignment ? 0 : jitter);
    return estimate ? [{ ...estimate, height }] : [];
  });
  if (points.length === 0) return undefined;

  const line = fitLine(points, search.slope);
  const mean = (valueOf: (point: (typeof points)[number]) => number): number =>
    sumOf(points.map((point) => valueOf(point) / point.variance)) /
    sumOf(points.map(({ variance }) => 1 / variance));
  const common = alignment?.variance ?? mean((point) => point.jitterVariance);
  const shortfall = Math.max(-overlapOf(taken), 0);
  const path = search.isWhole && shortfall > WIDEST_SEAM ? massPathOf(given) : undefined;
  const isMassBetter = path !== undefined && path.variance < 1 && !search.range;
  return {
    ...found,
    ...line,
    center: isMassBetter ? path.center : line.center,
    variance: line.variance + common,
    match: mean((point) => point.match),
    movingMatch: mean((point) => point.movingMatch),
    shortfall,
    jitter: alignment ? Math.sqrt(meanOf(alignment.shifts.map((shift) => shift ** 2))) : jitter,
    shifts: alignment?.shifts,
  };
}
