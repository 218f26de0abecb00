// Tries which of the calibrant's lines the rings are. Two rings are given lines in every likely way,
// the pose is fitted to each, and the other rings then say which is right.
import { indicesOf, sumOf, upTo } from '../../../main/common/numbers.js';
import type { FrameOnDevice, Trial } from './frame-on-device.js';
import { meanTangent, MOST_TILT } from './kernels/cones.js';
import type { Ladder } from './ladder.js';
import { sightOf, type Pose } from './pose.js';
import { missesOf, rootMeanSquare, type SeenRing, type Shape } from './shape.js';

const MOST = { anchors: 4, pairs: 4, firstLines: 40, fitted: 8, scored: 24, grown: 48 };
const MANY_RINGS = 12;
/** A ring with less than this share of the weightiest one's weight may be noise. */
const LEAST_WEIGHT = 0.02;
/** In a level's pixels: how well a ring should fit after the first fit, and after the last. */
const TOLERANCE = { first: 1.2, last: 0.4, joining: 5 };
/** What a ring without a line costs, as the logarithm of its odds. */
const UNEXPLAINED = -2;
/** As tan θ: of a line at 80 degrees, and of a ring, whose angles are not yet known. */
const WIDEST_ANCHOR = { line: 0.84, ring: 0.99 };

export interface Candidate {
  readonly pose: Pose;
  /** The logarithm of the odds that the rings are these lines, and not near them by chance. */
  readonly score: number;
  /** For each ring that was scored, the place of its rung, or -1. */
  readonly places: readonly number[];
}

/** On an upright detector, in any unit. */
function radiusOf(tangent: number): number {
  return tangent / (1 - tangent * tangent);
}

/** How much wider the outer of two rings is, as a logarithm. */
function spreadOf(inner: number, outer: number): number {
  return Math.log(radiusOf(outer) / radiusOf(inner) - 1 + 1e-3);
}

/** The pose in which the rings look as they do in `pose`, and one of them has another angle. */
function rescaled({ beam, tilt, range }: Pose, from: number, to: number): Pose {
  const factor = radiusOf(from) / radiusOf(to);
  const leaning = Math.min(factor, (0.9 * MOST_TILT) / Math.hypot(tilt.x, tilt.y));
  return { beam, range: range * factor, tilt: { x: tilt.x * leaning, y: tilt.y * leaning } };
}

/** Pairs of the weightiest rings, the inner one first; a ring with itself if it is the only one. */
function pairsOf(rings: readonly SeenRing[]): [number, number][] {
  const anchors = [...rings.keys()]
    .filter((at) => rings[at].tangent < WIDEST_ANCHOR.ring)
    .slice(0, MOST.anchors);
  const areApart = (one: number, other: number): boolean =>
    Math.abs(radiusOf(rings[one].tangent) / radiusOf(rings[other].tangent) - 1) > 0.03;
  const pairs = anchors.flatMap((one, place) =>
    anchors
      .slice(0, place)
      .filter((other) => areApart(one, other))
      .map((other): [number, number] =>
        rings[one].tangent < rings[other].tangent ? [one, other] : [other, one],
      ),
  );
  // No one ring is in all of them, since it may be none of the calibrant's.
  const chosen =
    pairs.length > MOST.pairs
      ? [...pairs.slice(0, MOST.pairs - 1), pairs[pairs.length - 1]]
      : pairs;
  return chosen.length > 0 ? chosen : anchors.slice(0, 1).map((only) => [only, only]);
}

function trialsFor(pose: Pose, all: readonly SeenRing[], groups: number, ladder: Ladder): Trial[] {
  const tangents = ladder.rungs
    .filter(({ isProminent, tangent }) => isProminent && tangent < WIDEST_ANCHOR.line)
    .map(({ tangent }) => tangent);
  return pairsOf(all.slice(0, groups)).flatMap(([inner, outer]) => {
    const [from, to] = [all[inner].tangent, all[outer].tangent];
    const among = all.filter(({ tangent }) => tangent > from && tangent < to).length;
    const steps = inner === outer ? [0] : indicesOf({ start: 1, end: 2 * among + 6 });
    return indicesOf(upTo(MOST.firstLines)).flatMap((first) =>
      steps
        .map((step) => [tangents[first], tangents[first + step]])
        // Perspective changes the rings' ratio, but only so far.
        .filter(([own, next]) => Math.abs(spreadOf(own, next) - spreadOf(from, to)) < 1)
        .map(([own, next]) => ({
          start: rescaled(pose, to, next),
          targets: indicesOf(upTo(groups)).map((group) =>
            group === inner ? own : group === outer ? next : 0,
          ),
        })),
    );
  });
}

/** `tolerance` and `joining` are in pixels. */
function judge(
  pose: Pose,
  rings: readonly SeenRing[],
  ladder: Ladder,
  tolerance: number,
  joining: number,
): Candidate {
  const verdicts = rings.map(({ points, weight }) => {
    const place = ladder.nearest(meanTangent(pose, points));
    const miss = rootMeanSquare(missesOf(pose, points, ladder.rungs[place].tangent));
    const gap = ladder.gapAt(place) * sightOf(pose, points[0]).scale;
    const odds = Math.log(gap / (2.5 * tolerance)) - (miss / tolerance) ** 2 / 2;
    const say = Math.min(1, (8 * weight) / rings[0].weight);
    return {
      place: miss < Math.min(joining, gap / 4) ? place : -1,
      score: say * Math.max(odds, UNEXPLAINED),
    };
  });
  // Rings that share a line are one piece of evidence.
  const scores = verdicts.map(({ place, score }, at) =>
    place >= 0 && verdicts.findIndex((own) => own.place === place) < at
      ? Math.min(score, 0)
      : score,
  );
  return {
    pose,
    score: sumOf(scores) || UNEXPLAINED * rings.length,
    places: verdicts.map(({ place }) => place),
  };
}

/** The best of each that gives the weightiest rings other lines. */
function distinct(candidates: readonly Candidate[]): Candidate[] {
  const kept: Candidate[] = [];
  const agree = ({ places }: Candidate, other: Candidate): boolean =>
    places.slice(0, MOST.anchors).every((place, at) => place === other.places[at]);
  for (const candidate of candidates.toSorted((a, b) => b.score - a.score)) {
    if (kept.length < MOST.grown && !kept.some((other) => agree(candidate, other)))
      kept.push(candidate);
  }
  return kept;
}

/** The weightiest rings. Where there are many, those may be blends of lines or beyond their list, so the innermost are tried too. */
export function ringsToIndex({ rings }: Shape, { rungs }: Ladder): SeenRing[][] {
  const weighty = rings.filter(({ weight }) => weight > LEAST_WEIGHT * rings[0].weight);
  const inner = weighty
    .toSorted((a, b) => a.tangent - b.tangent)
    .slice(0, Math.min(MOST.fitted, rungs.length));
  const sets = [weighty.slice(0, MOST.scored), inner.sort((a, b) => b.weight - a.weight)];
  return weighty.length > Math.min(MANY_RINGS, rungs.length) ? sets : sets.slice(0, 1);
}

/** The likeliest first. `step` is the frame's pixels in one of the level that has the rings. */
export async function indexRings(
  frame: FrameOnDevice,
  start: Pose,
  rings: readonly SeenRing[],
  ladder: Ladder,
  step: number,
): Promise<Candidate[]> {
  const groups = rings.map(({ points }) => points);
  const judged = (poses: readonly Pose[], tolerance: number): Candidate[] =>
    distinct(
      poses.map((pose) => judge(pose, rings, ladder, tolerance * step, TOLERANCE.joining * step)),
    );

  const fitted = groups.slice(0, MOST.fitted);
  const trials = trialsFor(start, rings, fitted.length, ladder);
  let candidates = judged(
    await frame.fit(fitted, trials, { rounds: 16, softness: step, isFirm: true }),
    TOLERANCE.first,
  );
  for (const tolerance of [TOLERANCE.first, TOLERANCE.last, TOLERANCE.last]) {
    const grown = candidates.map(({ pose, places }) => ({
      start: pose,
      targets: places.map((place) => (place < 0 ? 0 : ladder.rungs[place].tangent)),
    }));
    const fitting = { rounds: 10, softness: tolerance * step, isFirm: false };
    candidates = judged(await frame.fit(groups, grown, fitting), tolerance);
  }
  return candidates.filter(({ places }) => places.some((place) => place >= 0));
}
