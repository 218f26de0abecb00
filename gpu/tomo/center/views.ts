// Makes views that lie half a turn apart, and so mirror each other, out of the projections.
import { dot, shortestSolution } from '../../../main/common/least-squares.js';
import { clamp, cut, median, modulo, sumOf, upTo } from '../../../main/common/numbers.js';

const TURN = 2 * Math.PI;
/** Angles closer than this, in radians, are the same. */
const SAME = 1e-4;
/** A scan that goes this far beyond half a turn has opposites enough to need no seam. */
const LEAST_OVERLAP = Math.PI / 9;
/** How many projections at each end of half a turn are put together, in turn. */
const SEAM_WINDOWS = [1, 2, 5, 14, 40, 120, 360];
/** In radians: over a longer window, two terms would shift the centre of a sample that is off the axis. */
const LONG_WINDOW = 0.4;
/** Of a full turn: how many pairs of views are compared, and how many projections make each. */
const MOST_PAIRS = 16;
const PAIR_WINDOWS = [1, 4, 16, 64];

/** A view that was perhaps never taken, as a weighted sum of projections. */
export interface View {
  readonly projections: readonly number[];
  readonly weights: readonly number[];
}

export interface Opposites {
  /** Each second view is the mirror image of the first, about the rotation axis. */
  readonly pairs: readonly (readonly [View, View])[];
  /** Whether the views show how fast the projections change, and not the projections themselves. */
  readonly isSpeed: boolean;
  /** The variance that a jitter of 1 gives a centre that is found from them. */
  readonly jitterGain: number;
}

export interface Taken {
  readonly projection: number;
  readonly angle: number;
}

/** The projections in order of angle within one turn, beginning at `firstAngle` or after the widest gap. */
export function inOrder(angles: readonly number[], firstAngle?: number): Taken[] {
  const sorted = angles
    .map((angle, projection) => ({ projection, angle: modulo(angle + SAME, TURN) }))
    .sort((a, b) => a.angle - b.angle);
  const gaps = sorted.map(({ angle }, index) =>
    index === 0 ? angle + TURN - sorted[sorted.length - 1].angle : angle - sorted[index - 1].angle,
  );
  const afterGap = gaps.reduce((widest, gap, at) => (gap > gaps[widest] + SAME ? at : widest), 0);
  const first =
    firstAngle === undefined ? afterGap : sorted.findIndex(({ angle }) => angle >= firstAngle);
  const wrapped = sorted.slice(0, first).map((taken) => ({ ...taken, angle: taken.angle + TURN }));
  return [...sorted.slice(first), ...wrapped];
}

/** The median angle between neighbours, repeats apart. 0 if all are the same. */
export function usualStep(taken: readonly Taken[]): number {
  const steps = taken.slice(1).map(({ angle }, index) => angle - taken[index].angle);
  const distinct = steps.filter((step) => step > SAME);
  return distinct.length > 0 ? median(distinct) : 0;
}

/** How far the scan goes beyond half a turn; below 0 if it stops short. */
export function overlapOf(taken: readonly Taken[]): number {
  return taken[taken.length - 1].angle - taken[0].angle - Math.PI;
}

export function hasOpposites(taken: readonly Taken[]): boolean {
  return overlapOf(taken) >= LEAST_OVERLAP;
}

function opposites(pairs: Opposites['pairs'], isSpeed: boolean): Opposites {
  const squares = pairs.flat().map(({ weights }) => dot(weights, weights));
  return { pairs, isSpeed, jitterGain: sumOf(squares) / (2 * pairs.length) ** 2 };
}

/**
 * The start of half a turn and the mirror image of its end are one smooth function of the angle.
 * So views of the two sides are equal if their weights give the same sum over each of its terms:
 * the first two of them hold all of a centre of mass's path, and four follow finer detail.
 */
function acrossSeam(
  taken: readonly Taken[],
  window: number,
  terms: number,
  isSpeed: boolean,
): Opposites | undefined {
  const seam = taken[0].angle + overlapOf(taken) / 2;
  const [front, back] = [taken.slice(0, window), taken.slice(-window)];
  const offsets = [
    ...front.map(({ angle }) => angle - seam),
    ...back.map(({ angle }) => angle - Math.PI - seam),
  ];
  const unit = Math.max(...offsets.map(Math.abs), SAME);
  const odd = offsets.map((offset) => Math.sin(offset) / unit);
  const even = offsets.map((offset) => (1 - Math.cos(offset)) / unit ** 2);
  const times = (a: number[], b: number[]): number[] => a.map((value, at) => value * b[at]);
  const [inFront, inBack] = [1, 0].map((own) =>
    offsets.map((_, at) => (at < window ? own : 1 - own)),
  );
  const sides = offsets.map((_, at) => (at < window ? 1 : -1));

  const matched = [odd, even, times(odd, even), times(even, even)].slice(0, terms);
  const rows = [inFront, inBack, ...matched.map((term) => times(term, sides))];
  const targets = [Number(!isSpeed), Number(!isSpeed), ...matched.map(() => 0)];
  if (isSpeed) {
    rows.push(times(odd, inFront));
    targets.push(1);
  }
  const weights = shortestSolution(rows, targets);
  if (rows.some((row, at) => Math.abs(dot(row, weights) - targets[at]) > 1e-3)) return undefined;
  const [first, second] = [front, back].map((side, index) => ({
    projections: side.map(({ projection }) => projection),
    weights: weights.slice(index * window, (index + 1) * window),
  }));
  return opposites([[first, second]], isSpeed);
}

function seamViews(taken: readonly Taken[], widest: number): Opposites[] {
  const most = Math.min(taken.length >> 1, widest);
  const windows = new Set(SEAM_WINDOWS.map((window) => Math.min(window, most)));
  return [...windows].flatMap((window) => {
    const isLong = taken[window - 1].angle - taken[0].angle > LONG_WINDOW;
    const termCounts = window < 5 ? [2] : [isLong ? 3 : 2, 4];
    return [
      ...termCounts.map((terms) => acrossSeam(taken, window, terms, false)),
      window < 5 ? undefined : acrossSeam(taken, window, 2, true),
    ].filter((found) => found !== undefined);
  });
}

/** The view at an angle, if a projection has it or two near ones lie around it. */
function viewAt(taken: readonly Taken[], angle: number, step: number): View | undefined {
  const above = taken.findIndex((other) => other.angle >= angle - SAME);
  if (above <= 0) return undefined;
  const [before, after] = [taken[above - 1], taken[above]];
  if (after.angle - angle < SAME) return { projections: [after.projection], weights: [1] };
  if (after.angle - before.angle > 1.9 * step) return undefined;
  const along = clamp((angle - before.angle) / (after.angle - before.angle), 0, 1);
  return { projections: [before.projection, after.projection], weights: [1 - along, along] };
}

function meanView(views: readonly View[]): View {
  return {
    projections: views.flatMap(({ projections }) => projections),
    weights: views.flatMap(({ weights }) => weights.map((weight) => weight / views.length)),
  };
}

function pairedViews(taken: readonly Taken[], step: number, widest: number): Opposites[] {
  const all = taken.flatMap(({ projection, angle }): [View, View][] => {
    const opposite = viewAt(taken, angle + Math.PI, step);
    return opposite ? [[{ projections: [projection], weights: [1] }, opposite]] : [];
  });
  if (all.length === 0) return [];
  const windows = PAIR_WINDOWS.filter(
    (window) => window === 1 || (window <= widest && window < all.length),
  );
  return windows.map((window) => {
    const groups = cut(upTo(all.length), window).map(({ start, end }) => all.slice(start, end));
    const spacing = Math.ceil(groups.length / MOST_PAIRS);
    const pairs = groups
      .filter((_, index) => index % spacing === 0)
      .map((group): [View, View] => [
        meanView(group.map(([front]) => front)),
        meanView(group.map(([, back]) => back)),
      ]);
    return opposites(pairs, false);
  });
}

/**
 * The ways of making opposite views, with up to `widest` projections in each. Few keep fine detail,
 * and many keep noise and jitter down.
 */
export function findViews(taken: readonly Taken[], step: number, widest: number): Opposites[] {
  if (hasOpposites(taken)) return pairedViews(taken, step, widest);
  const halfTurn = taken.filter(({ angle }) => angle <= taken[0].angle + Math.PI + step / 2);
  return seamViews(halfTurn, widest);
}
