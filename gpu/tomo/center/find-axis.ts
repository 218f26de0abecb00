// Finds the rotation axis: the line about which opposite views mirror each other.
import { clamp, meanOf, sumOf } from '../../../main/common/numbers.js';
import { comparisonsIn, type Comparison } from './comparisons.js';
import { evidenceOf } from './evidence.js';
import { fitLine, type FittedLine } from './fit-line.js';
import { alignByMass, measureJitter } from './jitter.js';
import { massPathOf } from './mass.js';
import { refineCenter, type BandEstimate } from './refine.js';
import { searchLine, type Found } from './search.js';
import type { Sinograms } from './sinograms.js';
import { findViews, hasOpposites, inOrder, overlapOf } from './views.js';

/** In columns: less jitter than this is not worth aligning. */
const LEAST_JITTER = 0.2;
/** In radians: the ends of a scan that stops further short of half a turn cannot be trusted to meet. */
export const WIDEST_SEAM = 0.1;
/** The least share of the detector that must be seen from both sides. */
const LEAST_OVERLAP = { halfTurn: 1 / 5, fullTurn: 1 / 100 };

/** A centre leads all others clearly by this much evidence, and by so many ripples unless no noise gives such a lead. */
const CLEAR = { lead: 6, ripples: 3.5, beyondNoise: 25 };
/** The centre of mass is confirmed by mirror images that match so well within so many columns of it. */
const CONFIRMED = { match: 0.9, columns: 0.75 };
/** What swings by so many columns, or spreads over such a share of the detector, is no blemish. */
const NO_BLEMISH = { swing: 1, spread: 0.04 };
/** No blemish moves the centre of mass of a sample with this attenuation by more than so many columns. */
const DENSE = { peak: 0.2, columns: 3 };

/** In square columns: a centre with a greater variance is worth a look at the centre of mass. */
const VAGUE = 1;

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
export interface Axis extends FittedLine, Pick<Found, 'lead' | 'movingLead' | 'isAtLimit'> {
  /** The correlation of the mirror images, and of what moves in them. */
  readonly match: number;
  readonly movingMatch: number;
  /** Whether no other centre fits nearly as well, or else the centre of mass bears this one out. */
  readonly isClear: boolean;
  /** In radians: how far the scan stops short of half a turn. */
  readonly shortfall: number;
  /** As a root mean square, and for each projection where that could be measured. */
  readonly jitter: number;
  readonly shifts?: readonly number[];
}

type Point = BandEstimate & { readonly height: number };

/**
 * A round sample shows little that moves at the seam, and what stands still counts for little in the
 * search. Its centre of mass says where to look. Empty unless most bands bear that out.
 */
function nearMass(
  sinograms: Sinograms,
  comparisons: readonly Comparison[][],
  jitter: number,
): Point[] {
  const paths = sinograms.bands.map((band) => massPathOf({ ...sinograms, bands: [band] }));
  const densest = Math.max(...paths.map((path) => path?.peak ?? 0));
  const usable = paths.flatMap((path, band) =>
    path && path.peak > densest / 4 ? [{ path, band }] : [],
  );
  const points = usable.flatMap(({ path, band }) => {
    const isSample =
      path.swing > NO_BLEMISH.swing || path.spread > NO_BLEMISH.spread * sinograms.width;
    const found = isSample ? refineCenter(comparisons[band], path.center, jitter) : undefined;
    const agrees =
      found &&
      found.match > CONFIRMED.match &&
      Math.abs(found.center - path.center) < CONFIRMED.columns;
    return agrees ? [{ ...found, height: sinograms.bands[band].height }] : [];
  });
  return 2 * points.length > usable.length ? points : [];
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
  const left = alignment ? 0 : jitter;
  const leads = found.lead >= clamp(CLEAR.ripples * found.ripple, CLEAR.lead, CLEAR.beyondNoise);
  const searched = bands.flatMap(({ height, comparisons }) => {
    const estimate = refineCenter(comparisons, found.center + found.slope * height, left);
    return estimate ? [{ ...estimate, height }] : [];
  });
  const isVague = searched.every(({ variance }) => variance > VAGUE);
  const triesMass = search.isWhole && (!leads || isVague) && !search.range;
  const confirmed = triesMass
    ? nearMass(
        alignment?.aligned ?? given,
        bands.map(({ comparisons }) => comparisons),
        left,
      )
    : [];
  const points = confirmed.length > 0 ? confirmed : searched;
  if (points.length === 0) return undefined;

  const line = fitLine(points, search.slope);
  const mean = (valueOf: (point: Point) => number): number =>
    sumOf(points.map((point) => valueOf(point) / point.variance)) /
    sumOf(points.map(({ variance }) => 1 / variance));
  const common = alignment?.variance ?? mean((point) => point.jitterVariance);
  const shortfall = Math.max(-overlapOf(taken), 0);
  const isClear = leads || confirmed.length > 0;
  const isShort = shortfall > WIDEST_SEAM;
  const path =
    search.isWhole && !search.range && (isShort || (triesMass && confirmed.length === 0))
      ? massPathOf(given)
      : undefined;
  const isFarOff =
    path &&
    path.peak > DENSE.peak &&
    (isVague || Math.abs(path.center - line.center) > DENSE.columns);
  const isMassBetter = path !== undefined && path.variance < 1 && (isShort || isFarOff);
  return {
    ...found,
    ...line,
    ...(isMassBetter && { center: path.center, slope: isShort ? line.slope : 0 }),
    isClear,
    isAtLimit: found.isAtLimit && confirmed.length === 0,
    variance: line.variance + common,
    match: mean((point) => point.match),
    movingMatch: mean((point) => point.movingMatch),
    shortfall,
    jitter: alignment ? Math.sqrt(meanOf(alignment.shifts.map((shift) => shift ** 2))) : jitter,
    shifts: alignment?.shifts,
  };
}
