// Measures sideways jumps of the sample from one projection to the next.
import { dot } from '../../../main/common/least-squares.js';
import { meanOf, sumOf } from '../../../main/common/numbers.js';
import { derivativeOf, halved, levelsOf, meanProfile, movedBack } from './filters.js';
import { massPathOf } from './mass.js';
import type { Sinograms } from './sinograms.js';
import type { Taken } from './views.js';

/** The level of the pyramid at which jumps are measured: coarse enough for several columns. */
const LEVEL = 2;
/** The two halves of the sample must agree on the jumps by this many standard errors. */
const LEAST_SIGNIFICANCE = 4;
const LEAST_SUSPICION = 1;
/** The variance of a third difference of independent values. */
const THIRD_DIFFERENCE = 20;
/** Aligning must leave less than this share of the jitter. */
const MOST_LEFT = 0.35;
/** How much more the centre of mass may stray from its path than its jumps account for. */
const MOST_STRAYING = 1.5;

/** The shift from each projection to the next, as seen by the sample's left half and its right. */
function jumpsIn(profiles: readonly Float32Array[]): { jumps: number[][]; strength: number } {
  const slopes = profiles.map((profile) => derivativeOf(profile, 1));
  const bends = profiles.map((profile) => derivativeOf(profile, 2));
  const shared = meanProfile(
    bends.slice(1).map((bend, index) => bend.map((value, at) => value * bends[index][at])),
  );
  const strength = sumOf(shared);
  let middle = 0;
  for (let sum = 0; middle < shared.length && sum < strength / 2; middle++) sum += shared[middle];
  const jumps = [shared.subarray(0, middle), shared.subarray(middle)].map((half, side) =>
    slopes.slice(1).map((after, index) => {
      let pull = 0;
      for (let at = side * middle; at < side * middle + half.length; at++) {
        pull += ((slopes[index][at] - after[at]) * (bends[index][at] + bends[index + 1][at])) / 2;
      }
      return pull / sumOf(half);
    }),
  );
  return { jumps, strength };
}

/** The root mean square of the jitter, in columns; 0 if there is none that noise cannot explain. */
export function measureJitter(
  { bands, width, step }: Sinograms,
  taken: readonly Taken[],
  isWhole = true,
): number {
  const level = Math.min(LEVEL, levelsOf(width) - 1);
  const coarse = (profile: Float32Array, steps = level): Float32Array =>
    steps === 0 ? profile : coarse(halved(profile), steps - 1);
  const { jumps } = jumpsIn(
    taken.map(({ projection }) =>
      coarse(meanProfile(bands.map(({ profiles }) => profiles[projection]))),
    ),
  );
  // Rotation moves the sample too, but smoothly, so it drops out of the jumps' second difference.
  const sides = taken.slice(3).flatMap(({ angle }, first) => {
    if (angle - taken[first].angle > 3.5 * step) return [];
    return [jumps.map((side) => side[first] - 2 * side[first + 1] + side[first + 2])];
  });
  const mean = meanOf(sides.map(([left, right]) => left * right));
  const spread = Math.sqrt(meanOf(sides.map(([left, right]) => (left * right - mean) ** 2)));
  // A few frames cannot prove any, and need only raise the suspicion.
  const least = isWhole ? LEAST_SIGNIFICANCE : LEAST_SUSPICION;
  const isReal = mean * Math.sqrt(sides.length / 2) > least * spread;
  return isReal ? 2 ** level * Math.sqrt(mean / THIRD_DIFFERENCE) : 0;
}

export function withoutShifts(sinograms: Sinograms, shifts: readonly number[]): Sinograms {
  const bands = sinograms.bands.map(({ height, profiles }) => ({
    height,
    profiles: profiles.map((profile, index) => movedBack(profile, shifts[index])),
  }));
  return { ...sinograms, bands };
}

export interface Alignment {
  /** Of each projection, in columns. */
  readonly shifts: readonly number[];
  readonly aligned: Sinograms;
  /** Of the centre: some of any jitter looks just like another centre and another place of the sample. */
  readonly variance: number;
}

/** What the centre of mass strays from its path is the jitter. Undefined if taking that out does not end it. */
export function alignByMass(
  sinograms: Sinograms,
  taken: readonly Taken[],
  jitter: number,
): Alignment | undefined {
  const path = massPathOf(sinograms);
  if (!path) return undefined;
  const { strayings: shifts, variance } = path;
  const straying = dot(shifts, shifts) / shifts.length;
  const jumps = taken
    .slice(1)
    .map(({ projection }, before) => shifts[projection] - shifts[taken[before].projection]);
  if (!(straying <= (MOST_STRAYING * dot(jumps, jumps)) / jumps.length / 2)) return undefined;
  if (straying > (3 * jitter) ** 2) return undefined;

  const aligned = withoutShifts(sinograms, shifts);
  if (measureJitter(aligned, taken) > MOST_LEFT * jitter) return undefined;
  return { shifts, aligned, variance };
}
