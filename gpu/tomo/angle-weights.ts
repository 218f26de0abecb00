import { modulo, sumOf } from '../../main/common/numbers.js';

/** Closer than this, in radians, two projections are repeats of one direction. */
const SAME_DIRECTION = 2e-5;
/** A gap this wide, and this many times the next widest, was not measured at all. */
const WEDGE = { radians: Math.PI / 9, ratio: 3 };

export interface Coverage {
  /** For each projection. Without a missing wedge they add up to pi. */
  readonly weights: Float64Array;
  /** The angle, in radians, that no projection covers; usually 0. */
  readonly missing: number;
}

interface Direction {
  readonly angle: number;
  readonly projections: number[];
}

function distinctDirections(angles: ArrayLike<number>, period: number): Direction[] {
  // Shifted, so that a hair under a whole period counts as zero.
  const folded = Array.from(angles, (angle) => modulo(angle + SAME_DIRECTION, period));
  const order = [...folded.keys()].sort((a, b) => folded[a] - folded[b]);
  const directions: Direction[] = [];
  for (const projection of order) {
    const latest = directions.at(-1);
    if (latest && folded[projection] - latest.angle < SAME_DIRECTION) {
      latest.projections.push(projection);
    } else {
      directions.push({ angle: folded[projection], projections: [projection] });
    }
  }
  return directions;
}

/**
 * Weights each projection by the angle it covers: half the way to its neighbours, shared among
 * repeats. `period` is pi, or 2 pi where opposite projections see different rays.
 */
export function angleCoverage(angles: ArrayLike<number>, period: number): Coverage {
  const directions = distinctDirections(angles, period);
  const gaps = directions.map(({ angle }, index) => {
    const next = directions[index + 1]?.angle ?? directions[0].angle + period;
    return next - angle;
  });

  // The two projections beside a missing wedge must not stand in for it: that draws streaks.
  const [widest, nextWidest = 0] = gaps.toSorted((a, b) => b - a);
  if (widest > WEDGE.radians && widest > WEDGE.ratio * nextWidest) {
    gaps[gaps.indexOf(widest)] = nextWidest;
  }

  const weights = new Float64Array(angles.length);
  directions.forEach(({ projections }, index) => {
    const covered = (gaps[index] + gaps[modulo(index - 1, gaps.length)]) / 2;
    for (const projection of projections) {
      weights[projection] = (covered * Math.PI) / period / projections.length;
    }
  });
  const missing = period - sumOf(gaps);
  return { weights, missing: missing > SAME_DIRECTION ? missing : 0 };
}
