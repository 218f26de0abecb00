import { median, modulo } from '../../common/numbers.js';

const TURN = 2 * Math.PI;
/** Angles closer than this, in radians, are the same. */
const SAME = 1e-4;
/** Pairs of views compared on a full turn. */
const MAX_PAIRS = 6;

/** A view that was perhaps never taken, as a weighted sum of projections. */
export type View = readonly { readonly projection: number; readonly weight: number }[];

export interface Opposites {
  /** Each second view is the mirror image of the first, about the rotation axis. */
  readonly pairs: readonly (readonly [View, View])[];
  /** How far, in radians, the views had to be carried beyond the projections. */
  readonly extrapolation: number;
}

interface Taken {
  readonly projection: number;
  readonly angle: number;
}

/** The projections in order of angle, without repeats, beginning after the widest gap. */
function inOrder(angles: ArrayLike<number>): Taken[] {
  const sorted = Array.from(angles, (angle, projection) => ({
    projection,
    angle: modulo(angle, TURN),
  }))
    .sort((a, b) => a.angle - b.angle)
    .filter(({ angle }, index, all) => index === 0 || angle - all[index - 1].angle > SAME);
  const gaps = sorted.map(({ angle }, index) => {
    const before = sorted[modulo(index - 1, sorted.length)];
    return modulo(angle - before.angle, TURN);
  });
  const first = gaps.reduce((widest, gap, index) => (gap > gaps[widest] ? index : widest), 0);
  const wrapped = sorted.slice(0, first).map((taken) => ({ ...taken, angle: taken.angle + TURN }));
  return [...sorted.slice(first), ...wrapped];
}

/** The view at an angle, on the straight line through two projections. */
function viewAt(angle: number, near: Taken, far: Taken): View {
  if (Math.abs(angle - near.angle) < SAME) return [{ projection: near.projection, weight: 1 }];
  if (Math.abs(angle - far.angle) < SAME) return [{ projection: far.projection, weight: 1 }];
  const along = (angle - near.angle) / (far.angle - near.angle);
  return [
    { projection: near.projection, weight: 1 - along },
    { projection: far.projection, weight: along },
  ];
}

/**
 * Finds views half a turn apart. A half turn that stops a step short has none, and comparing its
 * two ends as they are would mistake the sample's rotation for a shift; so both ends are carried
 * on to the middle of the gap.
 */
export function findOpposites(angles: ArrayLike<number>): Opposites {
  const taken = inOrder(angles);
  if (taken.length < 2) return { pairs: [], extrapolation: 0 };
  const first = taken[0];
  const last = taken[taken.length - 1];

  const withOpposite = taken.filter(({ angle }) => angle + Math.PI <= last.angle + SAME);
  if (withOpposite.length === 0) {
    const extrapolation = (first.angle + Math.PI - last.angle) / 2;
    // With uneven angles the next projection may be too near to give a direction.
    const step = median(taken.slice(1).map(({ angle }, index) => angle - taken[index].angle));
    const base = Math.min(Math.max(extrapolation, step / 2), (last.angle - first.angle) / 2);
    const second = taken.find(({ angle }) => angle - first.angle >= base) ?? last;
    const lastButOne = taken.findLast(({ angle }) => last.angle - angle >= base) ?? first;
    const before = viewAt(first.angle - extrapolation, first, second);
    const after = viewAt(last.angle + extrapolation, last, lastButOne);
    return { pairs: [[before, after]], extrapolation };
  }

  const spacing = Math.ceil(withOpposite.length / MAX_PAIRS);
  const pairs = withOpposite
    .filter((_, index) => index % spacing === 0)
    .map(({ projection, angle }): [View, View] => {
      const above = taken.findIndex((other) => other.angle >= angle + Math.PI - SAME);
      return [[{ projection, weight: 1 }], viewAt(angle + Math.PI, taken[above], taken[above - 1])];
    });
  return { pairs, extrapolation: 0 };
}
