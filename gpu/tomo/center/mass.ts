// The centre of mass of a sample that stays in view follows a sinusoid about the axis.
import { dot, nearestCombination, shortestSolution } from '../../../main/common/least-squares.js';
import { meanOf, median } from '../../../main/common/numbers.js';
import { meanProfile } from './filters.js';
import type { Sinograms } from './sinograms.js';

/** The share of the columns at each side that is taken for air. */
const AIR_SHARE = 0.03;
/** Air rises by no more than this share of the sample's peak from those columns to the next. */
const MOST_RISE = 0.03;

export interface MassPath extends Pick<Masses, 'spread' | 'peak'> {
  readonly center: number;
  /** How far the path goes from that, as a root mean square. */
  readonly swing: number;
  /** In columns, for each projection. */
  readonly strayings: readonly number[];
  /** Of the centre, if those are independent. */
  readonly variance: number;
}

function airOf(profile: Float32Array, stretch: number): number {
  const length = Math.ceil(AIR_SHARE * profile.length);
  const [start, end] = [stretch * length, (stretch + 1) * length];
  return median([
    ...profile.subarray(start, end),
    ...profile.subarray(profile.length - end, profile.length - start),
  ]);
}

/** Of each projection, in columns. */
export interface Masses {
  readonly centers: readonly number[];
  /** The attenuation of the whole row, and its root mean square distance from the centre of mass. */
  readonly totals: readonly number[];
  readonly spread: number;
  /** The highest attenuation above the air's. */
  readonly peak: number;
}

function momentsOf(profile: Float32Array): { total: number; center: number; spread: number } {
  const air = airOf(profile, 0);
  let total = 0;
  let first = 0;
  let second = 0;
  for (let column = 0; column < profile.length; column++) {
    const value = profile[column] - air;
    total += value;
    first += value * column;
    second += value * column * column;
  }
  const center = first / total;
  return { total, center, spread: Math.sqrt(Math.max(second / total - center ** 2, 0)) };
}

/** Undefined if the sample reaches beyond the detector. */
export function massesOf(rows: readonly Float32Array[]): Masses | undefined {
  const mean = meanProfile(rows);
  const air = airOf(mean, 0);
  const peak = Math.max(...mean) - air;
  if (!(Math.abs(airOf(mean, 1) - air) < MOST_RISE * peak)) return undefined;
  const moments = rows.map(momentsOf);
  return {
    centers: moments.map(({ center }) => center),
    totals: moments.map(({ total }) => total),
    spread: median(moments.map(({ spread }) => spread)),
    peak,
  };
}

export function pathThrough(masses: Masses, angles: readonly number[]): MassPath {
  const { centers } = masses;
  const terms = [angles.map(() => 1), angles.map(Math.cos), angles.map(Math.sin)];
  const path = nearestCombination(terms, centers);
  const strayings = centers.map((center, projection) => center - path[projection]);
  const weights = shortestSolution(terms, [1, 0, 0]);
  const variance = meanOf(strayings.map((straying) => straying ** 2)) * dot(weights, weights);
  const center = dot(weights, centers);
  const swing = Math.sqrt(meanOf(path.map((place) => (place - center) ** 2)));
  return { center, strayings, variance, swing, spread: masses.spread, peak: masses.peak };
}

/** Undefined if the sample reaches beyond the detector. */
export function massPathOf({ angles, bands }: Sinograms): MassPath | undefined {
  const masses = massesOf(
    angles.map((_, projection) => meanProfile(bands.map(({ profiles }) => profiles[projection]))),
  );
  return masses && pathThrough(masses, angles);
}
