// Puts a straight line through the bands' centres.
import { sumOf } from '../../../main/common/numbers.js';
import type { Estimate } from './refine.js';
import type { Line } from './search.js';

/** A slope counts if it is this many standard errors from upright. */
const LEAST_SIGNIFICANCE = 3.5;
/** A band that is this many of its standard errors off the line is left out. */
const OUTLIER = 5;

export interface Point extends Estimate {
  readonly height: number;
}

export interface FittedLine extends Line {
  /** Of the centre. */
  readonly variance: number;
  /** Infinite for a single band. */
  readonly slopeVariance: number;
  /** The slope as measured. `slope` is 0 unless this is significant. */
  readonly measuredSlope: number;
}

function misfitOf({ center, variance, height }: Point, line: Line): number {
  return (center - line.center - line.slope * height) ** 2 / variance;
}

function leastSquares(points: readonly Point[], knownSlope?: number): FittedLine {
  const sum = (valueOf: (point: Point) => number): number =>
    sumOf(points.map((point) => valueOf(point) / point.variance));
  const weight = sum(() => 1);
  const middle = sum(({ height }) => height) / weight;
  const spread = sum(({ height }) => (height - middle) ** 2);
  const slope = knownSlope ?? sum(({ height, center }) => (height - middle) * center) / spread;
  const line = { slope, center: sum(({ center }) => center) / weight - slope * middle };

  const freedom = points.length - (knownSlope === undefined ? 2 : 1);
  const misfit = sumOf(points.map((point) => misfitOf(point, line)));
  const excess = freedom > 0 ? Math.max(misfit / freedom, 1) : 1;
  const slopeVariance = knownSlope === undefined ? excess / spread : 0;
  const variance = excess / weight + middle ** 2 * slopeVariance;
  return { ...line, variance, slopeVariance, measuredSlope: slope };
}

function withoutOutliers(points: readonly Point[], knownSlope?: number): readonly Point[] {
  if (points.length <= 4) return points;
  const misfits = points.map((point) => {
    const others = points.filter((other) => other !== point);
    const line = leastSquares(others, knownSlope);
    const variance = point.variance + line.variance + point.height ** 2 * line.slopeVariance;
    return misfitOf({ ...point, variance }, line);
  });
  const worst = Math.max(...misfits);
  if (worst <= OUTLIER ** 2) return points;
  return withoutOutliers(points.toSpliced(misfits.indexOf(worst), 1), knownSlope);
}

export function fitLine(all: readonly Point[], knownSlope?: number): FittedLine {
  const points = withoutOutliers(all, knownSlope);
  if (knownSlope !== undefined) return leastSquares(points, knownSlope);
  const upright = leastSquares(points, 0);
  if (points.length < 2) return { ...upright, slopeVariance: Infinity };
  const free = leastSquares(points);
  if (free.slope ** 2 > LEAST_SIGNIFICANCE ** 2 * free.slopeVariance) return free;
  return { ...upright, slopeVariance: free.slopeVariance, measuredSlope: free.slope };
}
