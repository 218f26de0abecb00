// Finds the detector's tilt with which a scan's projections agree best, and how sure that is.
import { dot, nearestCombination } from '../../../main/common/least-squares.js';
import { DEGREE, indicesOf, sumOf } from '../../../main/common/numbers.js';
import type { Consistency, Pose } from './consistency.js';

/** In radians: the search goes so far to each side. */
const WIDEST_TILT = 6 * DEGREE;
/** In pixels at the lever's end: the steps of the first search, and of the derivatives. */
const STEP = { search: 1, slope: 0.25 };
/** In pixels: the first search also tries the axis so far to each side. */
const COLUMN_SHIFTS = [-3, -1.5, 0, 1.5, 3];
const ROUNDS = 8;
/** Noise alone has minima too. A true one's squares are so many times greater, so many pixels to each side. */
const DEPTH = { squares: 1.3, pixels: 2 };
/** In pixels: what interpolation leaves of any estimate. */
const LEAST_DEVIATION = 0.02;
const LEAST = { groups: 4, lever: 3 };

export interface TiltEstimate {
  /** Both in radians. */
  readonly tilt: number;
  readonly deviation: number;
}

function moved([column, row, tilt]: Pose, by: readonly number[]): Pose {
  return [column + by[0], row + by[1], tilt + by[2]];
}

/** For each of the pose's figures, what of the differences' derivative by it the others cannot mimic. */
function ownSlopes({ differences, lever }: Consistency, pose: Pose): number[][] {
  const slopes = [1, 1, 1 / lever].map((unit, figure) => {
    const step = STEP.slope * unit;
    const [below, above] = [-step, step].map((by) =>
      differences(moved(pose, [0, 0, 0].with(figure, by))),
    );
    return above.map((value, at) => (value - below[at]) / (2 * step));
  });
  return slopes.map((own, figure) => {
    const mimicked = nearestCombination(slopes.toSpliced(figure, 1), own);
    return own.map((value, at) => value - mimicked[at]);
  });
}

/**
 * The column and the row are fitted too, so that an error in either does not pass for a tilt.
 * Undefined if the projections do not show it.
 */
export function fitTilt(consistency: Consistency, start: Pose): TiltEstimate | undefined {
  const { differences, groups, lever } = consistency;
  const count = new Set(groups).size;
  if (count < LEAST.groups || lever < LEAST.lever) return undefined;
  const rated = (pose: Pose): { pose: Pose; misses: number[]; squares: number } => {
    const misses = differences(pose);
    return { pose, misses, squares: dot(misses, misses) };
  };
  const bestOf = (poses: readonly Pose[]): ReturnType<typeof rated> =>
    poses.map(rated).reduce((best, own) => (own.squares < best.squares ? own : best));
  const steps = Math.ceil((WIDEST_TILT * lever) / STEP.search);
  const placed = bestOf(COLUMN_SHIFTS.map((shift) => moved(start, [shift, 0, 0]))).pose;
  let best = bestOf(
    indicesOf({ start: -steps, end: steps + 1 }).map((step) =>
      moved(placed, [0, 0, (step * WIDEST_TILT) / steps]),
    ),
  );
  let slopes = ownSlopes(consistency, best.pose);
  for (let round = 0; round < ROUNDS; round++) {
    // Gauss and Newton's step, or a part of it.
    const { pose, misses, squares } = best;
    const step = slopes.map((own) => -dot(own, misses) / dot(own, own) || 0);
    const next = bestOf(
      [1, 0.4, 0.1].map((share) =>
        moved(
          pose,
          step.map((by) => share * by),
        ),
      ),
    );
    if (!(next.squares < 0.999 * squares)) break;
    best = next;
    slopes = ownSlopes(consistency, best.pose);
  }

  const { pose, misses, squares } = best;
  const aside = bestOf([-1, 1].map((side) => moved(pose, [0, 0, (side * DEPTH.pixels) / lever])));
  const isInRange = Math.abs(pose[2]) < 1.5 * WIDEST_TILT;
  if (!isInRange || !(aside.squares > DEPTH.squares * squares)) return undefined;

  // The jackknife: how the tilt changes when each group is left out.
  const own = slopes[2];
  const sums = new Map(groups.map((group) => [group, { pull: 0, strength: 0 }]));
  groups.forEach((group, at) => {
    const sum = sums.get(group) ?? { pull: 0, strength: 0 };
    sum.pull += own[at] * misses[at];
    sum.strength += own[at] ** 2;
  });
  const total = dot(own, own);
  const variance = sumOf(
    [...sums.values()].map(({ pull, strength }) => (pull / (total - strength)) ** 2),
  );
  const deviation = Math.hypot(Math.sqrt(variance), LEAST_DEVIATION / lever);
  return Number.isFinite(deviation) ? { tilt: pose[2], deviation } : undefined;
}
