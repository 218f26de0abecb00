// The centre of mass of a sample that stays in view follows a sinusoid about the axis.
import { dot, nearestCombination, shortestSolution } from '../../../main/common/least-squares.js';
import { meanOf, median } from '../../../main/common/numbers.js';
import { meanProfile } from './filters.js';
import type { Sinograms } from './sinograms.js';

/** The share of the columns at each side that is taken for air. */
const AIR_SHARE = 0.03;
/** Air rises by no more than this share of the sample's peak from those columns to the next. */
const MOST_RISE = 0.03;

export interface MassPath {
  readonly center: number;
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

function centerOfMass(profile: Float32Array): number {
  const air = airOf(profile, 0);
  let [mass, moment] = [0, 0];
  profile.forEach((value, column) => {
    mass += value - air;
    moment += (value - air) * column;
  });
  return moment / mass;
}

/** Undefined if the sample reaches beyond the detector. */
export function massPathOf({ angles, bands }: Sinograms): MassPath | undefined {
  const rows = angles.map((_, projection) =>
    meanProfile(bands.map(({ profiles }) => profiles[projection])),
  );
  const mean = meanProfile(rows);
  const air = airOf(mean, 0);
  if (!(Math.abs(airOf(mean, 1) - air) < MOST_RISE * (Math.max(...mean) - air))) return undefined;

  const masses = rows.map(centerOfMass);
  const terms = [angles.map(() => 1), angles.map(Math.cos), angles.map(Math.sin)];
  const path = nearestCombination(terms, masses);
  const strayings = masses.map((mass, projection) => mass - path[projection]);
  const weights = shortestSolution(terms, [1, 0, 0]);
  const variance = meanOf(strayings.map((straying) => straying ** 2)) * dot(weights, weights);
  return { center: dot(weights, masses), strayings, variance };
}
