// Chooses the line through the bands along which the evidence is greatest.
import { median, robustSpread } from '../../../main/common/numbers.js';
import { POINTS_A_COLUMN, weigh, type Evidence } from './evidence.js';

/** In columns a row: ten degrees. */
const STEEPEST = 0.176;
/** Slopes are tried in steps that move the outermost band by a column, up to this many each way. */
const MOST_STEPS = 100;
/** What a leaning axis must gain on an upright one, having had more lines to choose from. */
const LEANING_COST = 4;
/** Only the centres at which some band has this share of the best band's evidence are tried. */
const LEAST_SHARE = 0.2;

export interface Line {
  /** At the middle row. */
  readonly center: number;
  /** In columns a row. */
  readonly slope: number;
}

export interface Found extends Line {
  /** By how much its evidence exceeds that of any other peak: in all, and without the still part. */
  readonly lead: number;
  readonly movingLead: number;
  /** The standard deviation of the evidence for wrong centres, which noise alone can make large. */
  readonly ripple: number;
  readonly isAtLimit: boolean;
}

export interface BandEvidence extends Evidence {
  readonly height: number;
}

function along(bands: readonly BandEvidence[], slope: number, stride: number): Evidence {
  const points = bands[0].moving.length;
  const count = Math.ceil(points / stride);
  const sum = { moving: new Float32Array(count), still: new Float32Array(count) };
  for (const { height, moving, still } of bands) {
    const offset = Math.round(POINTS_A_COLUMN * slope * height);
    const end = Math.min(count, (points - offset) / stride);
    for (let at = Math.max(Math.ceil(-offset / stride), 0); at < end; at++) {
      sum.moving[at] += moving[at * stride + offset];
      sum.still[at] += still[at * stride + offset];
    }
  }
  return sum;
}

function totalOf({ moving, still }: Evidence): Float32Array {
  const total = new Float32Array(moving.length);
  for (let at = 0; at < total.length; at++) total[at] = weigh(moving[at], still[at]);
  return total;
}

function highest(curve: Float32Array, first = 0, last = curve.length - 1): number {
  let best = first;
  for (let at = first + 1; at <= last; at++) if (curve[at] > curve[best]) best = at;
  return best;
}

/** Upright, and the slopes of the lines through any two bands' best centres. */
function slopesToTry(bands: readonly BandEvidence[], first: number, last: number): number[] {
  const reach = Math.max(...bands.map(({ height }) => Math.abs(height)));
  const unit = Math.max(1 / reach / 2, STEEPEST / MOST_STEPS / 10);
  const peaks = bands.map((band) => {
    const total = totalOf(band);
    const point = highest(total, first, last);
    return { height: band.height, center: point / POINTS_A_COLUMN, value: total[point] };
  });
  const least = LEAST_SHARE * Math.max(...peaks.map(({ value }) => value));
  const strong = peaks.filter(({ value }) => value >= least);
  const slopes = strong.flatMap((a, index) =>
    strong.slice(index + 1).map((b) => (b.center - a.center) / (b.height - a.height)),
  );
  const steps = slopes
    .filter((slope) => Math.abs(slope) <= STEEPEST)
    .map((s) => Math.round(s / unit));
  return [...new Set([0, ...steps])].map((step) => step * unit || 0);
}

/** How far a peak stands above the highest point beyond its own slopes. */
function leadOf(curve: Float32Array, peak: number, first: number, last: number): number {
  const floor = median(curve.subarray(first, last + 1));
  const half = (curve[peak] + floor) / 2;
  const [left, right] = [-1, 1].map((direction) => {
    let at = peak;
    const goesOn = (): boolean => curve[at] > half || curve[at + direction] <= curve[at];
    while (at >= first && at <= last && goesOn()) at += direction;
    return at;
  });
  const rivals = [
    left >= first ? curve[highest(curve, first, left)] : floor,
    right <= last ? curve[highest(curve, right, last)] : floor,
  ];
  return curve[peak] - Math.max(...rivals);
}

/** `range` is the first and the last column at which the axis may cross the middle row. */
export function searchLine(
  bands: readonly BandEvidence[],
  range: readonly [number, number],
  knownSlope?: number,
): Found {
  const first = Math.ceil(POINTS_A_COLUMN * range[0]);
  const last = Math.max(Math.floor(POINTS_A_COLUMN * range[1]), first);
  const scoreOf = (slope: number): number => {
    const total = totalOf(along(bands, slope, 2));
    return total[highest(total, first >> 1, last >> 1)] - (slope === 0 ? 0 : LEANING_COST);
  };
  const slopes = knownSlope === undefined ? slopesToTry(bands, first, last) : [knownSlope];
  const scores = slopes.map(scoreOf);
  const slope = slopes[scores.indexOf(Math.max(...scores))];

  const evidence = along(bands, slope, 1);
  const total = totalOf(evidence);
  const peak = highest(total, first, last);
  return {
    center: peak / POINTS_A_COLUMN,
    slope,
    lead: leadOf(total, peak, first, last),
    movingLead: leadOf(evidence.moving, peak, first, last),
    ripple: robustSpread(total),
    isAtLimit: peak === first || peak === last,
  };
}
