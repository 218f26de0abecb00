// Finds the transform that most matches agree on, and refuses one that could be chance.
import { median } from '../../../main/common/numbers.js';
import { seededRandom } from '../../../main/common/random.js';
import { motionAt, type Matrix } from './matrix.js';
import { fitModel, SAMPLE_SIZE, type Model, type Pair } from './models.js';

const CONFIDENCE = 0.999;
const FEWEST_TRIALS = 32;
const MOST_TRIALS = 5000;
const POLISH_ROUNDS = 4;
const REFIT_ROUNDS = 5;
/** A pair this many median distances off the fit has half its weight in the final refit. */
const HALF_WEIGHT = 2;
/** Wrong matches agree by chance, and a wrong model fits one spot: but not this share of them. */
const LEAST_SHARE = 0.1;
/** Beyond this either way, a transform gathers inliers by squeezing the image. */
const MOST_SCALE = 16;

export interface FitRule {
  readonly model: Model;
  /** How far an inlier may be from where the transform puts it, in pixels of B. */
  readonly tolerance: number;
  readonly minInliers: number;
  readonly seed: number;
}

export interface Fit {
  /** From A to B; undefined if none can be trusted. */
  readonly matrix: Matrix | undefined;
  /** For each pair; all false without a transform. */
  readonly isInlier: readonly boolean[];
  /** How many pairs agreed on the best transform, trusted or not. */
  readonly inliers: number;
  /** The inliers' root mean square distance from the transform, in pixels. */
  readonly residual: number | undefined;
}

function squareMiss(m: Matrix, { xa, ya, xb, yb }: Pair): number {
  const w = m[6] * xa + m[7] * ya + m[8];
  const x = (m[0] * xa + m[1] * ya + m[2]) / w - xb;
  const y = (m[3] * xa + m[4] * ya + m[5]) / w - yb;
  return x * x + y * y;
}

class Search {
  private readonly limit: number;

  constructor(
    private readonly pairs: readonly Pair[],
    private readonly rule: FitRule,
  ) {
    this.limit = rule.tolerance ** 2;
  }

  isInlier(matrix: Matrix, pair: Pair): boolean {
    return squareMiss(matrix, pair) <= this.limit;
  }

  /** Tries random samples until a better one is unlikely to be left. */
  consensus(): Matrix | undefined {
    const { pairs, rule } = this;
    const random = seededRandom(rule.seed);
    const draw = (): Pair => pairs[Math.floor(random() * pairs.length)];
    const size = SAMPLE_SIZE[rule.model];
    let best: Matrix | undefined;
    let [bestCost, bestSampleCost, trials] = [Infinity, Infinity, MOST_TRIALS];
    for (let trial = 0; trial < Math.max(trials, FEWEST_TRIALS); trial++) {
      const sampled = this.fit(Array.from({ length: size }, draw));
      if (!sampled || !(this.costOf(sampled) < bestSampleCost)) continue;
      bestSampleCost = this.costOf(sampled);
      const polished = this.polish(sampled);
      if (this.costOf(polished) >= bestCost) continue;
      [best, bestCost] = [polished, this.costOf(polished)];
      const chance = (this.inliersOf(best).length / pairs.length) ** size;
      trials = Math.min(Math.log(1 - CONFIDENCE) / Math.log1p(-chance), MOST_TRIALS);
    }
    return best;
  }

  /**
   * Least squares over the inliers, in which those far from the fit count for less. A miss that
   * rounding explains does not, or the fit would be drawn to the nearest whole pixel.
   */
  refit(start: Matrix): Matrix {
    let matrix = start;
    for (let round = 0; round < REFIT_ROUNDS; round++) {
      const inliers = this.inliersOf(matrix);
      const misses = inliers.map((pair) => pair.weight * squareMiss(matrix, pair));
      const unit = HALF_WEIGHT ** 2 * median(misses);
      if (!(unit > 0)) break;
      const weighted = inliers.map(({ xa, ya, xb, yb, weight, grain = 0 }, index) => {
        const excess = Math.max(misses[index] - weight * grain ** 2, 0);
        return { xa, ya, xb, yb, weight: weight / (1 + excess / unit) };
      });
      matrix = this.fit(weighted) ?? matrix;
    }
    return matrix;
  }

  private inliersOf(matrix: Matrix): Pair[] {
    return this.pairs.filter((pair) => this.isInlier(matrix, pair));
  }

  /** Neither SIFT nor ORB matches a mirror image, so a transform that makes one is wrong. */
  private fit(pairs: readonly Pair[]): Matrix | undefined {
    const matrix = fitModel(this.rule.model, pairs);
    const scale = matrix ? motionAt(matrix, pairs[0].xa, pairs[0].ya).scale : 0;
    return scale > 1 / MOST_SCALE && scale < MOST_SCALE ? matrix : undefined;
  }

  /** Inliers cost their square distance, and all others the same. */
  private costOf(matrix: Matrix): number {
    let cost = 0;
    for (const pair of this.pairs) cost += Math.min(squareMiss(matrix, pair), this.limit);
    return cost;
  }

  private polish(start: Matrix): Matrix {
    let matrix = start;
    for (let round = 0; round < POLISH_ROUNDS; round++) {
      const next = this.fit(this.inliersOf(matrix));
      if (!next || !(this.costOf(next) < this.costOf(matrix))) break;
      matrix = next;
    }
    return matrix;
  }
}

/** One blob gives features at several orientations and scales, which are one witness. */
function witnessesAmong(inliers: readonly Pair[], tolerance: number): number {
  const cellOf = (x: number, y: number): number =>
    Math.round(x / tolerance) + 2 ** 26 * Math.round(y / tolerance);
  return Math.min(
    new Set(inliers.map(({ xa, ya }) => cellOf(xa, ya))).size,
    new Set(inliers.map(({ xb, yb }) => cellOf(xb, yb))).size,
  );
}

/** The same pairs and rule always give the same fit. */
export function fitPairs(pairs: readonly Pair[], rule: FitRule): Fit {
  const search = new Search(pairs, rule);
  const rough = pairs.length < SAMPLE_SIZE[rule.model] ? undefined : search.consensus();
  const matrix = rough && search.refit(rough);
  const isInlier = pairs.map((pair) => matrix !== undefined && search.isInlier(matrix, pair));
  const inliers = pairs.filter((_, index) => isInlier[index]);

  // A sample agrees with itself whatever it is.
  const needed = Math.max(rule.minInliers, 2 * SAMPLE_SIZE[rule.model] + 1);
  const isTrusted =
    witnessesAmong(inliers, rule.tolerance) >= needed &&
    inliers.length >= LEAST_SHARE * pairs.length;
  if (!matrix || !isTrusted) {
    const none = isInlier.fill(false);
    return { matrix: undefined, isInlier: none, inliers: inliers.length, residual: undefined };
  }
  const squares = inliers.reduce((sum, pair) => sum + squareMiss(matrix, pair), 0);
  const residual = Math.sqrt(squares / inliers.length);
  return { matrix, isInlier, inliers: inliers.length, residual };
}
