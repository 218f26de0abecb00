import { clamp } from '../../common/numbers.js';
import type { Scan } from '../../../gpu/tomo/recipe.js';
import { matchMirror, type MirrorMatch, type ProfilePair } from './mirror-match.js';
import { findOpposites, type View } from './opposites.js';
import { readProfiles, type BandedSource } from './profiles.js';

/** Noisy scans are tried again with more smoothing, until a match is this good. */
const SMOOTHINGS = [1, 2, 4];
const GOOD_SCORE = 0.75;
const LEAST_SCORE = 0.4;
/** Another peak with less than this many times the best one's mismatch is a real rival. */
const RIVAL_MISMATCH = 1.3;
/** In radians: ends further apart than twice this no longer show the same thing. */
const MAX_EXTRAPOLATION = 0.05;

export interface CenterOptions {
  /** In radians. */
  readonly angles: ArrayLike<number>;
  /** Known movements of the axis, projection by projection. */
  readonly shifts?: ArrayLike<number>;
  readonly takeLog: boolean;
  readonly halfAcquisition: boolean;
}

export interface CenterEstimate {
  /** A detector column. */
  readonly center: number;
  /** From 0 to 1: how well opposite projections mirror each other about it. */
  readonly confidence: number;
  /** Why the estimate should be checked, if it should. */
  readonly doubt?: string;
}

function doubtAbout(match: MirrorMatch, extrapolation: number): string | undefined {
  if (extrapolation > MAX_EXTRAPOLATION) {
    const degrees = Math.round((2 * extrapolation * 180) / Math.PI);
    return `the scan stops ${degrees} degrees short of half a turn`;
  }
  if (match.score < LEAST_SCORE) return 'opposite projections hardly mirror each other';
  if (match.atLimit) return 'it lies at the end of the range that was searched';
  if (1 - match.rival < RIVAL_MISMATCH * (1 - match.score)) return 'another centre fits as well';
  return undefined;
}

/** A view's profile in one band, with the axis's known movement taken out. */
function profileOf(
  view: View,
  band: number,
  profiles: ReadonlyMap<number, Float64Array[]>,
  shifts: ArrayLike<number> | undefined,
): Float64Array {
  const terms = view.map(({ projection, weight }) => {
    const values = profiles.get(projection)?.[band] ?? new Float64Array();
    return values.map((_, column) => {
      const at = clamp(column + (shifts?.[projection] ?? 0), 0, values.length - 1);
      const below = values[Math.floor(at)];
      return weight * (below + (at % 1) * (values[Math.ceil(at)] - below));
    });
  });
  return terms.reduce((sum, term) => sum.map((value, column) => value + term[column]));
}

/**
 * Finds the column about which opposite projections mirror each other. It reads a few frames
 * only, and the same ones whichever rows are to be reconstructed.
 */
export async function findCenter(
  scan: Scan<BandedSource>,
  { angles, shifts, takeLog, halfAcquisition }: CenterOptions,
): Promise<CenterEstimate> {
  const { width } = scan.projections;
  const { pairs, extrapolation } = findOpposites(angles);
  const blind = { center: (width - 1) / 2, confidence: 0 };
  if (pairs.length === 0) return { ...blind, doubt: 'all projections have the same angle' };

  const needed = [...new Set(pairs.flat(2).map(({ projection }) => projection))];
  const profiles = await readProfiles(scan, needed, takeLog);
  const bands = profiles.get(needed[0]) ?? [];
  const profilePairs = pairs.flatMap(([front, back]) =>
    bands.map((_, band): ProfilePair => [
      profileOf(front, band, profiles, shifts),
      profileOf(back, band, profiles, shifts),
    ]),
  );

  // Carrying a projection on is right only for detail coarser than the movement.
  const movement = Math.min(extrapolation, MAX_EXTRAPOLATION) * (width / 2);
  const finest = Math.max(1, width / 1000, movement / 2);
  const leastOverlap = halfAcquisition ? width / 100 : width / 5;
  let best: MirrorMatch | undefined;
  for (const smoothing of SMOOTHINGS) {
    const match = matchMirror(profilePairs, smoothing * finest, leastOverlap);
    if (!best || match.score > best.score) best = match;
    if (best.score >= GOOD_SCORE) break;
  }
  if (!best || !(best.score > 0)) return { ...blind, doubt: 'the projections show no structure' };
  return { center: best.center, confidence: best.score, doubt: doubtAbout(best, extrapolation) };
}
