// What the path of the sample's centre of mass says of the angles, and of a sample that moves.
import { massesOf, pathThrough, type Masses } from '../../../../gpu/tomo/center/mass.js';
import { DEGREE, indicesOf, meanOf, robustSpread } from '../../../common/numbers.js';
import { LEAST_JITTER, type AxisSeries } from './axis.js';
import { levelAttenuation, type CorrectedPlanning } from './planning.js';

const LEAST_FRAMES = 32;
/** The least attenuation, and the share by which the total may vary. */
const STEADY = { peak: 0.15, share: 0.03 };
/** In columns: the path must swing so far to say anything of the angles, and stray so far to refute them. */
const LEAST = { swing: 0.2, straying: 0.1 };
/** Other angles are better if the path strays so many times less with them. */
const BETTER = 5;
/** In degrees: the ranges that are tried. */
const RANGES = { start: 60, end: 721, step: 2 };
/** Straying counts from this share of the detector, and this multiple of what a changing total explains. */
const DRIFT = { share: 0.001, margin: 2 };

/** The root mean square of what is slow in a series: all of it, less what differs from one value to the next. */
function slowPart(values: readonly number[]): number {
  const mean = meanOf(values);
  const variance = meanOf(values.map((value) => (value - mean) ** 2));
  const noise = robustSpread(values.slice(1).map((value, at) => value - values[at])) ** 2 / 2;
  return Math.sqrt(
    Math.max(variance - noise * (1 + 4 / Math.sqrt(values.length)), noise / values.length),
  );
}

/** Undefined unless the sample is dense, and all of it is seen from every side. */
function steadyMasses(profiles: readonly Float32Array[]): Masses | undefined {
  const masses = profiles.length < LEAST_FRAMES ? undefined : massesOf(profiles);
  if (!masses || masses.peak < STEADY.peak) return undefined;
  return robustSpread(masses.totals) < STEADY.share * meanOf(masses.totals) ? masses : undefined;
}

/** How far beam hardening or a changing sample may move the centre of mass. */
function allowance({ totals, spread }: Masses): number {
  return (DRIFT.margin * spread * slowPart(totals)) / Math.abs(meanOf(totals));
}

/** How far the path strays, by the range in degrees that evenly spaced frames are taken to cover. */
export function strayingBy(
  profiles: readonly Float32Array[],
  shares: readonly number[],
): ((range: number) => number) | undefined {
  const masses = steadyMasses(profiles);
  if (!masses || !(slowPart(masses.centers) > LEAST.swing)) return undefined;
  const least = Math.max(LEAST.straying, allowance(masses)) / BETTER;
  return (range) => {
    const { strayings } = pathThrough(
      masses,
      shares.map((share) => share * range * DEGREE),
    );
    return Math.max(slowPart(strayings), least);
  };
}

export function fitsBetter(
  straying: (range: number) => number,
  range: number,
  other: number,
): boolean {
  return BETTER * straying(range) < straying(other);
}

export function bestRange(straying: (range: number) => number): number {
  const ranges = indicesOf(RANGES).filter((range) => range % RANGES.step === 0);
  const strayings = ranges.map(straying);
  const least = Math.min(...strayings);
  return Math.round(meanOf(ranges.filter((_, at) => strayings[at] === least)));
}

export interface Drift {
  /** In unbinned columns: as a root mean square, and for each frame. */
  readonly size: number;
  readonly shifts: readonly number[];
}

/** A slow or sudden sideways movement. Undefined if there is none, or the sample is wider than the detector. */
export async function measureDrift(
  planning: CorrectedPlanning,
  { frames, angles, shifts }: AxisSeries,
): Promise<Drift | undefined> {
  const { bin, width } = planning.survey;
  const masses =
    shifts || planning.params.halfAcquisition
      ? undefined
      : steadyMasses(await levelAttenuation(planning, frames));
  if (!masses) return undefined;
  const { strayings } = pathThrough(masses, angles);
  const size = slowPart(strayings);
  const noise = robustSpread(strayings.slice(1).map((value, at) => value - strayings[at]));
  const least = Math.max(LEAST_JITTER / bin, DRIFT.share * width, allowance(masses), noise / 2);
  return size > least
    ? { size: size * bin, shifts: strayings.map((straying) => straying * bin) }
    : undefined;
}
