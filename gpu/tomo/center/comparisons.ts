// Parts opposite views into what can be compared independently.
import {
  derivativeOf,
  halved,
  levelsOf,
  meanProfile,
  weightedSum,
  withoutSpecks,
  withoutSteps,
} from './filters.js';
import type { Band } from './sinograms.js';
import type { Opposites, View } from './views.js';

/**
 * `still` is what all the views have in common, which holds every stripe. The other two are free of
 * stripes: `moving` is the rest of the views, and `speed` how fast they change.
 */
export type Part = 'still' | 'moving' | 'speed';

export type ProfilePair = readonly [Float32Array, Float32Array];

/** Profiles of which each second should be the first's mirror image. */
export interface Comparison {
  readonly part: Part;
  /** Of a pyramid: each of its columns is 2 ** level of the band's. */
  readonly level: number;
  readonly pairs: readonly ProfilePair[];
  /** Set if a profile is compared with itself, so that each column counts twice. */
  readonly isOwnMirror: boolean;
  readonly jitterGain: number;
}

/** A profile that is compared with itself is worked on once. */
function mapPair(
  [a, b]: ProfilePair,
  change: (profile: Float32Array) => Float32Array,
): ProfilePair {
  const first = change(a);
  return [first, a === b ? first : change(b)];
}

export function derivativesOf(pair: ProfilePair, order: 1 | 2, fraction = 0): ProfilePair {
  return mapPair(pair, (profile) => derivativeOf(profile, order, fraction));
}

function atEveryLevel(finest: Comparison): Comparison[] {
  const levels = [finest];
  const count = levelsOf(finest.pairs[0][0].length);
  for (let level = 1; level < count; level++) {
    const pairs = levels[level - 1].pairs.map((pair) => mapPair(pair, halved));
    levels.push({ ...finest, level, pairs });
  }
  return levels;
}

function partsOf(band: Band, { pairs, isSpeed, jitterGain }: Opposites): Comparison[] {
  const profileOf = ({ projections, weights }: View): Float32Array =>
    weightedSum(
      projections.map((projection) => band.profiles[projection]),
      weights,
    );
  const comparison = (part: Part, profiles: ProfilePair[], isOwnMirror: boolean): Comparison => ({
    part,
    level: 0,
    pairs: profiles.map((pair) => mapPair(pair, withoutSpecks)),
    isOwnMirror,
    jitterGain,
  });
  const views = pairs.map(([front, back]): ProfilePair => [profileOf(front), profileOf(back)]);
  if (isSpeed) return [comparison('speed', views, false)];

  const still = meanProfile(views.flat());
  const less = (view: Float32Array): Float32Array => weightedSum([view, still], [1, -1]);
  const moving = views.map(([front, back]): ProfilePair => [less(front), less(back)]);
  const stills = [still, withoutSteps(still)].filter((profile) => profile !== undefined);
  return [
    ...stills.map((profile) => comparison('still', [[profile, profile]], true)),
    comparison('moving', moving, views.length === 1),
  ];
}

export function comparisonsIn(band: Band, views: readonly Opposites[]): Comparison[] {
  return views.flatMap((opposites) => partsOf(band, opposites)).flatMap(atEveryLevel);
}
