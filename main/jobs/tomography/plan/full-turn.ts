// Tells a full turn from half a turn by the projections alone.
import { findAxis } from '../../../../gpu/tomo/center/find-axis.js';
import { meanProfile, weightedSum } from '../../../../gpu/tomo/center/filters.js';
import { dot } from '../../../common/least-squares.js';
import { indicesOf, median, spreadOver, upTo } from '../../../common/numbers.js';
import { evenlySpaced } from '../angles.js';
import { bestRange, fitsBetter, strayingBy } from './mass-checks.js';
import { levelAttenuation, type CorrectedPlanning } from './planning.js';
import { blocksOf, distance } from './profiles.js';
import { mirrorOf } from './turns.js';
import { placesOf, scattered, tellOfGaps, type AngleQuery, type Angles } from './stated-angles.js';

const LEAST_FRAMES = 16;
/** Two frames show the same view if they differ no more than so many times what neighbours do. */
const SAME_VIEW = 3;
/** What it takes for the two halves of a scan to be mirror images: evidence, and a correlation. */
const MIRRORED = { lead: 10, match: 0.6, closeMatch: 0.9 };
const MOST_REPEATS = 6;
const PROBES = 8;
/** The ends of half a turn differ by less than this multiple of views that are this share of it apart. */
const SEAM = { share: 0.015, factor: 4, blocks: 32 };
/** Frames are out of order if some lag up to this one gives views so much more alike than neighbours are. */
const UNORDERED = { longestLag: 55, likeness: 0.3 };
const COARSE = { runs: 16, blocks: 16 };

/** Frames that are evenly spaced in angle, but for those that are missing. */
interface Row {
  readonly profiles: readonly Float32Array[];
  readonly places: readonly number[];
  /** The number of places. */
  readonly length: number;
}

type Extent =
  | 'half turn'
  | 'full turn'
  | 'about a full turn'
  | 'repeats'
  | 'symmetric'
  | 'unordered'
  | 'unknown';

/** The frame at a place or the next after it, and the one after that. */
function pairAt({ profiles, places }: Row, place: number): Float32Array[] {
  const found = places.findIndex((other) => other >= place - 0.5);
  const at = Math.min(found < 0 ? places.length : found, places.length - 2);
  return profiles.slice(at, at + 2);
}

/** Whether the views come again after `period` places. */
function repeatsAfter(row: Row, period: number): boolean {
  const starts = indicesOf(upTo(PROBES)).map((probe) => (probe * (row.length - period)) / PROBES);
  const ratiosAt = (offset: number): number[] =>
    starts.map((start) => {
      const [first, next] = pairAt(row, start);
      return distance(first, pairAt(row, start + offset)[0]) / distance(first, next);
    });
  return median(ratiosAt(period)) < SAME_VIEW && median(ratiosAt(period / 2)) > 3 * SAME_VIEW;
}

/** Whether the last frame leads on to the first. */
function closes({ profiles, places, length }: Row): boolean {
  const last = profiles.length - 1;
  const steps = Math.min(length - places[last] + places[0], last >> 2);
  const near = [0, 1, last - steps - 1, last - steps].map((at) =>
    distance(profiles[at], profiles[at + steps]),
  );
  if (distance(profiles[0], profiles[last]) > SAME_VIEW * Math.max(...near)) return false;
  // In a faint sample only the means of many frames and columns rise above the noise.
  const count = Math.ceil(profiles.length / COARSE.runs) + steps - 1;
  const meanFrom = (start: number): Float32Array =>
    blocksOf(meanProfile(profiles.slice(start, start + count)), COARSE.blocks);
  const [first, second] = [meanFrom(0), meanFrom(count)];
  const [lastButOne, final] = [meanFrom(last + 1 - 2 * count), meanFrom(last + 1 - count)];
  return (
    distance(first, final) <=
    SAME_VIEW * Math.max(distance(first, second), distance(lastButOne, final))
  );
}

/** The correlation of what moves, if the scan's second half mirrors its first; else 0. */
function mirrorMatch({ profiles, places, length }: Row): number {
  const step = (2 * Math.PI) / length;
  const angles = places.map((place) => place * step);
  const sinograms = { width: profiles[0].length, angles, step, bands: [{ height: 0, profiles }] };
  const axis = findAxis(sinograms, { widestView: length / 32, isWhole: false });
  return axis && axis.movingLead >= MIRRORED.lead ? axis.movingMatch : 0;
}

/** Whether the last frame of a full turn is at the first one's angle, and not a step short of it. */
function endsAtStart({ profiles, places, length }: Row): boolean {
  const last = profiles.length - 1;
  const change = (from: number, to: number): Float32Array =>
    weightedSum([profiles[to], profiles[from]], [1, -1]);
  // Other frames give the direction of change, so that no noise meets itself.
  const direction = change(last - 3, 3);
  const fourSteps = dot(change(0, 2), direction) + dot(change(last - 2, last), direction);
  const missing = places[0] + length - 1 - places[last];
  const gap = (4 * dot(change(last, 0), direction)) / fourSteps - missing;
  if (Math.abs(gap) < 0.3) return true;
  return Math.abs(gap - 1) < 0.3 ? false : length % 2 === 1;
}

/** As in a golden-angle or an interlaced scan. */
function isUnordered({ profiles }: Row): boolean {
  const lags = indicesOf({
    start: 1,
    end: Math.min(UNORDERED.longestLag + 1, profiles.length >> 1),
  });
  const starts = spreadOver(indicesOf(upTo(profiles.length - lags.length)), 2 * PROBES);
  const changes = lags.map((lag) =>
    median(starts.map((start) => distance(profiles[start], profiles[start + lag]))),
  );
  return changes[0] > median(changes) / 2 && Math.min(...changes) < UNORDERED.likeness * changes[0];
}

function strayingOf({ profiles, places, length }: Row): ReturnType<typeof strayingBy> {
  return strayingBy(
    profiles,
    places.map((place) => place / (length - 1)),
  );
}

function extentOf(row: Row, isStated: boolean): Extent {
  if (row.profiles.length < LEAST_FRAMES) return 'half turn';
  if (!isStated && isUnordered(row)) return 'unordered';
  // A round sample that begins and ends before the axis mirrors itself in half a turn too.
  const straying = strayingOf(row);
  if (straying && fitsBetter(straying, 180, 360)) return 'half turn';
  if (!closes(row)) {
    return !isStated && mirrorMatch(row) > MIRRORED.closeMatch ? 'about a full turn' : 'half turn';
  }
  const mirrors = mirrorMatch(row) > MIRRORED.match;
  const counts = indicesOf({ start: 2, end: MOST_REPEATS + 1 });
  if (counts.some((count) => repeatsAfter(row, row.length / count))) {
    return mirrors && repeatsAfter(row, row.length / 2) ? 'symmetric' : 'repeats';
  }
  return mirrors ? 'full turn' : 'half turn';
}

/** Without mirror images, only a scan that ends where it began can be told. */
function extentForRays(row: Row): Extent {
  if (row.profiles.length < LEAST_FRAMES) return 'unknown';
  if (isUnordered(row)) return 'unordered';
  if (!closes(row)) return 'unknown';
  const counts = indicesOf({ start: 2, end: MOST_REPEATS + 1 });
  return counts.some((count) => repeatsAfter(row, row.length / count)) ? 'repeats' : 'full turn';
}

async function rowOf(planning: CorrectedPlanning, query: AngleQuery): Promise<Row> {
  const all = placesOf(query);
  const placeOf = scattered(all, query.scanned, query.count);
  const frames = planning.roles.inUse('projection');
  return {
    profiles: await levelAttenuation(planning, frames),
    places: frames.map((frame) => placeOf[frame]),
    length: all[all.length - 1] + 1,
  };
}

/** For a scan whose angles are said to cover half a turn in even steps. */
export async function looksLikeFullTurn(
  planning: CorrectedPlanning,
  query: AngleQuery,
): Promise<boolean> {
  const frames = planning.roles.inUse('projection');
  if (frames.length < LEAST_FRAMES) return false;
  // Its ends alone settle most scans.
  const ends = [...frames.slice(0, 4), ...frames.slice(-4)];
  const profiles = await levelAttenuation(planning, ends);
  if (distance(profiles[0], profiles[7]) > 3 * SAME_VIEW * distance(profiles[0], profiles[3]))
    return false;
  return extentOf(await rowOf(planning, query), true) === 'full turn';
}

/**
 * Whether the last projection is the first one's mirror image about a column of the profiles. Their
 * difference, which has no stripes, is then odd.
 */
export async function endsMirror(
  planning: CorrectedPlanning,
  frames: readonly number[],
  center: number,
): Promise<boolean> {
  if (frames.length < LEAST_FRAMES) return true;
  const steps = Math.max(Math.ceil(SEAM.share * frames.length), 2);
  const ends = [0, steps, frames.length - 1 - steps, frames.length - 1].map((at) => frames[at]);
  const [first, second, lastButOne, last] = await levelAttenuation(planning, ends);
  const side = (a: Float32Array, b: Float32Array, isMirrored: boolean): Float32Array =>
    blocksOf(mirrorOf(weightedSum([a, b], [1, -1]), center, isMirrored), SEAM.blocks);
  const evenPart = (a: Float32Array, b: Float32Array): number =>
    distance(side(a, b, false), side(b, a, true));
  const nearby = Math.max(evenPart(first, second), evenPart(lastButOne, last));
  return !(evenPart(first, last) > SEAM.factor * nearby);
}

/** The angles of a scan that gives none. */
export async function inferAngles(planning: CorrectedPlanning, query: AngleQuery): Promise<Angles> {
  const { params, findings } = planning;
  const places = placesOf(query);
  tellOfGaps(query, places);
  const row = await rowOf(planning, query);
  const extent = planning.rays ? extentForRays(row) : extentOf(row, false);
  const spanning = (last: number): number[] =>
    scattered(evenlySpaced([0, last], places), query.scanned, query.count);
  const subject = `${params.input} has no angles`;

  if (extent === 'full turn') {
    const last = endsAtStart(row) ? 360 : 360 - 360 / row.length;
    const range = `0:${Number(last.toFixed(4))} degrees, both ends included`;
    const say = params.halfAcquisition && last === 360 ? 'notice' : 'correction';
    findings[say](
      'angles',
      `${subject}, and shows a full turn: taking ${range}. --angles overrides this.`,
    );
    return {
      radians: spanning(last),
      origin: 'inferred',
      source: planning.rays ? 'it ends where it began' : 'the second half mirrors the first',
    };
  }
  const last = params.halfAcquisition ? 360 : 180;
  findings.notice('angles', `${subject}: taking 0:${last} degrees, both ends included.`);
  const straying = extent === 'half turn' && !params.halfAcquisition ? strayingOf(row) : undefined;
  const range = straying ? bestRange(straying) : last;
  if (straying && fitsBetter(straying, range, last)) {
    findings.refuse(
      'angles',
      `${subject}, and its sample turns by about ${range} degrees. Give them with --angles.`,
    );
  } else if (extent === 'unknown') {
    findings.refuse(
      'angles',
      `${subject}, and does not end where it began. Give them with --angles.`,
    );
  } else if (extent === 'unordered') {
    findings.refuse(
      'angles',
      `${subject}, and its frames are not in their order. Give them as a list with --angles.`,
    );
  } else if (extent === 'repeats' || (extent === 'symmetric' && !params.halfAcquisition)) {
    findings.refuse(
      'angles',
      `${subject}, and shows the same views more than once. Give them with --angles.`,
    );
  } else if (extent === 'about a full turn' && !params.halfAcquisition) {
    findings.refuse(
      'angles',
      `${subject}. It shows about a full turn, but does not end where it began. Give them with --angles.`,
    );
  }
  return { radians: spanning(last), origin: 'assumed', source: 'none are stored' };
}
