// The least-squares transform of each kind between matched points.
import { LeastSquares } from './linear.js';
import { chained, inverse, mapPoint, translation, type Matrix } from './matrix.js';

export type Model = 'shift' | 'rigid' | 'similarity' | 'affine' | 'homography';

/** How many pairs decide a transform. */
export const SAMPLE_SIZE: Record<Model, number> = {
  shift: 1,
  rigid: 2,
  similarity: 2,
  affine: 3,
  homography: 4,
};

const GAUSS_NEWTON_STEPS = 3;

/** A point of image A and its partner in B. */
export interface Pair {
  readonly xa: number;
  readonly ya: number;
  readonly xb: number;
  readonly yb: number;
  /** In proportion to the inverse of its position's variance. */
  readonly weight: number;
  /** How far rounding alone can put B's point off, if positions are rounded. */
  readonly grain?: number;
}

function meanOf(pairs: readonly Pair[], term: (pair: Pair) => number): number {
  let [sum, weights] = [0, 0];
  for (const pair of pairs) {
    sum += pair.weight * term(pair);
    weights += pair.weight;
  }
  return sum / weights;
}

// The fits below take pairs that are centred on the origin, at a mean square distance of 1 in A.

function fitTurn(pairs: readonly Pair[], keepsScale: boolean): Matrix {
  const dot = meanOf(pairs, ({ xa, ya, xb, yb }) => xa * xb + ya * yb);
  const cross = meanOf(pairs, ({ xa, ya, xb, yb }) => xa * yb - ya * xb);
  const length = keepsScale ? Math.hypot(dot, cross) : 1;
  return [dot / length, -cross / length, 0, cross / length, dot / length, 0, 0, 0, 1];
}

function fitAffine(pairs: readonly Pair[]): Matrix | undefined {
  const squares = new LeastSquares(4);
  for (const { xa, ya, xb, yb, weight } of pairs) {
    squares.add([xa, ya, 0, 0], xb, weight);
    squares.add([0, 0, xa, ya], yb, weight);
  }
  const found = squares.solve();
  return found && [found[0], found[1], 0, found[2], found[3], 0, 0, 0, 1];
}

/** Without a guess, the equations times their denominators; with one, a Gauss-Newton step. */
function improveHomography(pairs: readonly Pair[], guess?: Matrix): Matrix | undefined {
  const squares = new LeastSquares(8);
  for (const { xa, ya, xb, yb, weight } of pairs) {
    const [x, y] = guess ? mapPoint(guess, xa, ya) : [xb, yb];
    const w = guess ? guess[6] * xa + guess[7] * ya + 1 : 1;
    squares.add([xa, ya, 1, 0, 0, 0, -x * xa, -x * ya], x + w * (xb - x), weight / (w * w));
    squares.add([0, 0, 0, xa, ya, 1, -y * xa, -y * ya], y + w * (yb - y), weight / (w * w));
  }
  return squares.solve()?.concat(1);
}

function fitHomography(pairs: readonly Pair[]): Matrix | undefined {
  let matrix = improveHomography(pairs);
  const steps = pairs.length > SAMPLE_SIZE.homography ? GAUSS_NEWTON_STEPS : 0;
  for (let step = 0; step < steps && matrix; step++) matrix = improveHomography(pairs, matrix);
  return matrix;
}

const FITS: Record<Exclude<Model, 'shift'>, (pairs: readonly Pair[]) => Matrix | undefined> = {
  rigid: (pairs) => fitTurn(pairs, true),
  similarity: (pairs) => fitTurn(pairs, false),
  affine: fitAffine,
  homography: fitHomography,
};

/** From A to B. Undefined if the pairs do not decide it, as when they lie on one line. */
export function fitModel(model: Model, pairs: readonly Pair[]): Matrix | undefined {
  if (pairs.length < SAMPLE_SIZE[model]) return undefined;
  const [ax, ay] = [meanOf(pairs, ({ xa }) => xa), meanOf(pairs, ({ ya }) => ya)];
  const [bx, by] = [meanOf(pairs, ({ xb }) => xb), meanOf(pairs, ({ yb }) => yb)];
  if (model === 'shift') return translation(bx - ax, by - ay);

  const spread = Math.sqrt(meanOf(pairs, ({ xa, ya }) => (xa - ax) ** 2 + (ya - ay) ** 2));
  const centred = pairs.map(({ xa, ya, xb, yb, weight }) => ({
    xa: (xa - ax) / spread,
    ya: (ya - ay) / spread,
    xb: (xb - bx) / spread,
    yb: (yb - by) / spread,
    weight,
  }));
  const fitted = spread > 1e-6 ? FITS[model](centred) : undefined;
  const placed = (x: number, y: number): Matrix => [spread, 0, x, 0, spread, y, 0, 0, 1];
  const matrix = fitted && chained(inverse(placed(ax, ay)), fitted, placed(bx, by));
  return matrix?.every(Number.isFinite) ? matrix : undefined;
}
