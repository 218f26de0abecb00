// Transforms of the plane.
import type { Size } from '../levels.js';

/** Three rows of three, which take (x, y, 1) to (x', y', 1) times some number. */
export type Matrix = readonly number[];

export const IDENTITY: Matrix = [1, 0, 0, 0, 1, 0, 0, 0, 1];

export function translation(x: number, y: number): Matrix {
  return [1, 0, x, 0, 1, y, 0, 0, 1];
}

export function mapPoint(m: Matrix, x: number, y: number): [number, number] {
  const w = m[6] * x + m[7] * y + m[8];
  return [(m[0] * x + m[1] * y + m[2]) / w, (m[3] * x + m[4] * y + m[5]) / w];
}

function normalised(matrix: Matrix): Matrix {
  return matrix.map((entry) => entry / matrix[8]);
}

/** The transforms one after the other, the first first. */
export function chained(...matrices: readonly Matrix[]): Matrix {
  const product = (first: Matrix, then: Matrix): Matrix =>
    IDENTITY.map((_, index) => {
      const [row, column] = [index - (index % 3), index % 3];
      return [0, 1, 2].reduce((sum, k) => sum + then[row + k] * first[3 * k + column], 0);
    });
  return normalised(matrices.reduce(product));
}

export function inverse(matrix: Matrix): Matrix {
  const at = (row: number, column: number): number => matrix[3 * (row % 3) + (column % 3)];
  const cofactor = (row: number, column: number): number =>
    at(row + 1, column + 1) * at(row + 2, column + 2) -
    at(row + 1, column + 2) * at(row + 2, column + 1);
  return normalised(IDENTITY.map((_, index) => cofactor(index % 3, Math.floor(index / 3))));
}

/** Turns and scales about a point. The angle runs from the x axis towards the y axis. */
export function turnedAbout(x: number, y: number, radians: number, scale = 1): Matrix {
  const [cos, sin] = [scale * Math.cos(radians), scale * Math.sin(radians)];
  return chained(translation(-x, -y), [cos, -sin, 0, sin, cos, 0, 0, 0, 1], translation(x, y));
}

/** What a transform does near one point. */
export interface Motion {
  readonly dx: number;
  readonly dy: number;
  /** In degrees, from the x axis towards the y axis. */
  readonly rotation: number;
  /** The root of the factor by which areas grow; negative for a mirror image. */
  readonly scale: number;
}

export function motionAt(m: Matrix, x: number, y: number): Motion {
  const [toX, toY] = mapPoint(m, x, y);
  const w = m[6] * x + m[7] * y + m[8];
  const [xx, xy] = [(m[0] - toX * m[6]) / w, (m[1] - toX * m[7]) / w];
  const [yx, yy] = [(m[3] - toY * m[6]) / w, (m[4] - toY * m[7]) / w];
  const area = xx * yy - xy * yx;
  return {
    dx: toX - x,
    dy: toY - y,
    rotation: (180 / Math.PI) * Math.atan2(yx - xy, xx + yy),
    scale: Math.sign(area) * Math.sqrt(Math.abs(area)),
  };
}

export function motionOfMiddle(matrix: Matrix, { width, height }: Size): Motion {
  return motionAt(matrix, (width - 1) / 2, (height - 1) / 2);
}
