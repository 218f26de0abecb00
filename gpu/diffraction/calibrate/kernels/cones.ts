import { dot, solvePositive } from '../../../../main/common/least-squares.js';
import { indicesOf, sumOf, upTo } from '../../../../main/common/numbers.js';
import { seededRandom } from '../../../../main/common/random.js';
import { keepingLatest, onlyVariant, threadPerItem, type Kernel } from '../../../core/kernel.js';
import { ringOf, sightOf, type Point, type Pose } from '../pose.js';

/** These are as in cones.wgsl. */
export const GROUP_POINTS = 8;
export const MOST_TILT = 0.97;
const MOST_GROWTH = 0.7;
const FLOORS = [1e-6, 1e-6, 1e-2, 1e-2, 1e-2];
const TRIAL_FLOATS = 6;

export interface Fitting {
  readonly rounds: number;
  /** In pixels: a group that misses by more than this counts less and less. */
  readonly softness: number;
  /** Whether a group with an angle counts in full however far it misses. */
  readonly isFirm: boolean;
}

export interface ConeProblem extends Fitting {
  readonly trials: number;
  readonly groups: number;
  readonly leastRange: number;
}

export interface FittedPose extends Pose {
  readonly cost: number;
}

function figuresOf({ beam, tilt, range }: Pose, cost = 0): number[] {
  return [beam.x, beam.y, tilt.x, tilt.y, range, cost];
}

export function poseTable(poses: readonly Pose[]): Float32Array {
  return Float32Array.from(poses.flatMap((pose) => figuresOf(pose)));
}

export function pointTable(groups: readonly (readonly Point[])[]): Float32Array {
  return Float32Array.from(groups.flat().flatMap(({ x, y }) => [x, y]));
}

export function poseAt(table: ArrayLike<number>, trial: number): FittedPose {
  const at = TRIAL_FLOATS * trial;
  const [beam, tilt] = [at, at + 2].map((first) => ({ x: table[first], y: table[first + 1] }));
  return { beam, tilt, range: table[at + 4], cost: table[at + 5] };
}

/** The tangent of the ring that some points are nearest to. */
export function meanTangent(pose: Pose, points: readonly Point[]): number {
  let [sum, weights] = [0, 0];
  for (const point of points) {
    const { tangent, scale } = sightOf(pose, point);
    sum += scale * scale * tangent;
    weights += scale * scale;
  }
  return sum / weights;
}

/** A group's cost, and for each point its five slopes and what it should move by, all weighted. */
function termsOf(
  pose: Pose,
  points: readonly Point[],
  wanted: number,
  fitting: Fitting,
): { cost: number; rows: number[][] } {
  const isFree = wanted === 0;
  const tangent = isFree ? meanTangent(pose, points) : wanted;
  const seen = points.map((point) => {
    const sight = sightOf(pose, point);
    const miss = (sight.tangent - tangent) * sight.scale;
    const foot = { x: point.x - miss * sight.normal.x, y: point.y - miss * sight.normal.y };
    return { ...(isFree ? sightOf(pose, foot) : sight), miss };
  });
  const scales = seen.map(({ scale }) => scale);
  const means = FLOORS.map(
    (_, figure) =>
      dot(
        scales,
        seen.map(({ slopes }) => slopes[figure]),
      ) / dot(scales, scales),
  );
  const excess =
    sumOf(seen.map(({ miss }) => miss * miss)) / (points.length * fitting.softness ** 2);
  const isFirm = fitting.isFirm && !isFree;
  const factor = isFirm ? 1 : 1 / Math.sqrt(1 + excess);
  const rows = seen.map(({ slopes, scale, miss }) =>
    [...slopes.map((slope, figure) => slope - (isFree ? scale * means[figure] : 0)), -miss].map(
      (term) => factor * term,
    ),
  );
  return { cost: isFirm ? excess : Math.log1p(excess), rows };
}

function stepFrom(
  { beam, tilt, range }: Pose,
  rows: readonly number[][],
  damping: number,
  leastRange: number,
): Pose {
  const columns = indicesOf(upTo(FLOORS.length + 1)).map((column) =>
    rows.map((row) => row[column]),
  );
  const equations = FLOORS.map((floor, row) =>
    columns.map((other, column) => {
      const sum = dot(columns[row], other);
      return row === column ? sum * (1 + damping) + floor : sum;
    }),
  );
  const whole = solvePositive(equations);
  const step = whole.map(
    (part) => (part * MOST_GROWTH) / Math.max(Math.abs(whole[4]), MOST_GROWTH),
  );
  const [x, y] = [tilt.x + step[2], tilt.y + step[3]];
  const allowed = MOST_TILT / Math.max(Math.hypot(x, y), MOST_TILT);
  return {
    beam: { x: beam.x + step[0], y: beam.y + step[1] },
    tilt: { x: allowed * x, y: allowed * y },
    range: Math.max(range * Math.exp(step[4]), leastRange),
  };
}

function fitFrom(
  start: Pose,
  groups: readonly Point[][],
  targets: ArrayLike<number>,
  fitting: ConeProblem,
): number[] {
  let best = { pose: start, cost: Infinity, rows: [] as number[][] };
  let [pose, damping] = [start, 1e-2];
  for (let round = 0; round <= fitting.rounds; round++) {
    const terms = groups.map((points, group) => termsOf(pose, points, targets[group], fitting));
    const cost = sumOf(terms.map((own) => own.cost));
    damping = cost < best.cost ? Math.max(damping / 6, 1e-6) : Math.min(damping * 10, 1e4);
    if (cost < best.cost) best = { pose, cost, rows: terms.flatMap(({ rows }) => rows) };
    pose = stepFrom(best.pose, best.rows, damping, fitting.leastRange);
  }
  return figuresOf(best.pose, best.cost);
}

function operationsOf({ groups, rounds }: ConeProblem): number {
  return 300 * GROUP_POINTS * groups * (rounds + 1);
}

/** Fits poses to groups of points that each lie on a ring. */
export const coneKernel: Kernel<ConeProblem> = {
  name: 'fit-cones',
  unit: 'trials',
  checkedOutputs: 256,

  variants: onlyVariant('per-trial', 1e-4, (problem) => {
    const { trials, groups, rounds, softness, isFirm, leastRange } = problem;
    const params = { trials, groups, rounds, softness, leastRange, isFirm: Number(isFirm) };
    const size = threadPerItem(trials, operationsOf(problem));
    return { passes: [{ shader: 'diffraction/calibrate/cones.wgsl', params, ...size }] };
  }),

  output: ({ trials }) => ({ name: 'fits', type: 'float32', length: TRIAL_FLOATS * trials }),

  work: (problem) => ({
    items: problem.trials,
    bytes: 4 * problem.trials * (2 * TRIAL_FLOATS + problem.groups),
    operations: problem.trials * operationsOf(problem),
  }),

  // Each trial has two of the rings at angles that are a little off.
  example(size) {
    const random = seededRandom(size);
    const truth = { beam: { x: 400, y: 300 }, tilt: { x: 0.3, y: -0.1 }, range: 900 };
    const tangents = [0.05, 0.08, 0.12, 0.15, 0.2, 0.26];
    const groups = tangents.map((tangent) =>
      indicesOf(upTo(GROUP_POINTS)).map(
        (point) => ringOf(truth, tangent)(0.7 * point + random()) as Point,
      ),
    );
    const trials = indicesOf(upTo(4 * size));
    const starts = trials.map(() => ({
      ...truth,
      beam: { x: 390 + 20 * random(), y: 300 },
      range: 800,
    }));
    const targets = trials.flatMap(() =>
      tangents.map((tangent, group) => (group % 3 === 1 ? tangent * (1 + random() / 100) : 0)),
    );
    return {
      problem: {
        trials: trials.length,
        groups: groups.length,
        rounds: 20,
        softness: 2,
        isFirm: true,
        leastRange: 50,
      },
      inputs: {
        points: pointTable(groups),
        starts: poseTable(starts),
        targets: Float32Array.from(targets),
      },
    };
  },

  twin(problem, { points, starts, targets }) {
    const groups = indicesOf(upTo(problem.groups)).map((group) =>
      indicesOf(upTo(GROUP_POINTS)).map((point) => {
        const at = 2 * (group * GROUP_POINTS + point);
        return { x: points[at], y: points[at + 1] };
      }),
    );
    const fit = keepingLatest((trial) =>
      fitFrom(poseAt(starts, trial), groups, targets.subarray(trial * problem.groups), problem),
    );
    return (index) => fit(Math.floor(index / TRIAL_FLOATS))[index % TRIAL_FLOATS];
  },
};
