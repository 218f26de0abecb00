// The ways of finding solid rectangles. Their counts of operations are estimates of instructions,
// by which a search chooses among them.
import { clamp, divideUp, roundUp } from '../../../main/common/numbers.js';
import { memoized, type Pass, type Plan, type Variant } from '../../core/kernel.js';
import type { ShaderName } from '../../core/shader-source.js';
import { perAxis, piecesIn, volumeOf, type Triple } from '../box.js';
import { redrawnSums } from '../redraws.js';
import { firstDraw, PARITY_PERIOD, type Shape } from '../rule.js';
import { operationsOf, searchParams, THREADS, widen, type BoxProblem } from './hits.js';

export interface SquaresProblem extends BoxProblem {
  readonly shape: Shape;
}

export interface SquaresVariant extends Variant<SquaresProblem> {
  /** Infinite for a box that is too large for one run. */
  operations(problem: SquaresProblem): number;
}

/** What redraws.wgsl allows. */
const MOST_SEEDS = 2 ** 30;

/** Neighbours' parities are related, so that large shapes pass more often than by chance. */
export function shareAllEven({ width, height }: Shape): number {
  return 0.5 ** (width * height - 0.2 * (width - 1) * (height - 1));
}

type Launch = Pick<Pass, 'params' | 'workgroups' | 'operations'>;

function passOf(shader: ShaderName, problem: SquaresProblem, launch: Launch): Pass {
  const { width, height } = problem.shape;
  const params = { ...searchParams(problem), ...launch.params };
  return { ...launch, shader, constants: { WIDTH: width, HEIGHT: height }, params };
}

const TILE = { side: 16, seeds: 64, stridedRows: 64, operationsEach: 80 };

function tilePass(problem: SquaresProblem, mostGridRows: number): Pass {
  const { extent } = problem.box;
  const [blocks, columns, rows] = piecesIn(extent, [TILE.seeds, TILE.side, TILE.side]);
  const gridRows = Math.min(rows, mostGridRows);
  return passOf('slime/squares/tile.wgsl', problem, {
    params: { gridRows, seedsEach: TILE.seeds },
    workgroups: blocks * columns * gridRows,
    operations: extent[0] * columns * rows * THREADS * TILE.operationsEach,
  });
}

const LATTICE = {
  probes: 32 * THREADS,
  fewestColumnBits: 4,
  mostColumnBits: 7,
  operationsEach: 30,
};

function latticePass(problem: SquaresProblem): Pass {
  const { width, height } = problem.shape;
  const [seeds, columns, rows] = piecesIn(problem.box.extent, [1, width, height]);
  const { fewestColumnBits, mostColumnBits, probes, operationsEach } = LATTICE;
  const columnBits = clamp(Math.ceil(Math.log2(columns)), fewestColumnBits, mostColumnBits);
  const workgroups =
    divideUp(columns, 2 ** columnBits) * divideUp(seeds * rows, probes / 2 ** columnBits);
  return passOf('slime/squares/lattice.wgsl', problem, {
    params: { columnBits },
    workgroups,
    operations: workgroups * probes * operationsEach,
  });
}

/** A sieve's shader, and the corners that one of its threads takes in a step along x. */
interface Sieve {
  readonly shader: ShaderName;
  readonly seeds: number;
  readonly rows: number;
  readonly longestWalk: number;
  readonly operationsEachStep: number;
  readonly operationsEachTry: number;
}

/** A round should fill only this much of the queue of 1024, since survivors come in clusters. */
const QUEUED_EACH_ROUND = 400;
const OPERATIONS_EACH_SURVIVOR = 200;
const OPERATIONS_EACH_ROUND = 100;

function sievePass(problem: SquaresProblem, sieve: Sieve): Pass {
  const { box, shape } = problem;
  const period = perAxis((axis) => Math.min(box.extent[axis], PARITY_PERIOD));
  const walk = Math.min(sieve.longestWalk, period[1]);
  const patch: Triple = [sieve.seeds, walk, sieve.rows];
  const threads = roundUp(volumeOf(piecesIn(period, patch)), THREADS);
  const passing = shareAllEven(shape);
  const passingEachStep = sieve.seeds * sieve.rows * passing;
  const stepsEachRound = clamp(Math.floor(QUEUED_EACH_ROUND / passingEachStep / THREADS), 1, walk);
  const operationsEach =
    (walk + shape.width) * sieve.operationsEachStep +
    divideUp(walk, stepsEachRound) * OPERATIONS_EACH_ROUND +
    walk * passingEachStep * OPERATIONS_EACH_SURVIVOR;
  return passOf(sieve.shader, problem, {
    params: { walk, stepsEachRound },
    workgroups: threads / THREADS,
    operations: threads * operationsEach + volumeOf(box.extent) * passing * sieve.operationsEachTry,
  });
}

function parityRowsPass(problem: SquaresProblem): Pass {
  return sievePass(problem, {
    shader: 'slime/squares/parity_rows.wgsl',
    seeds: 1,
    rows: 33 - problem.shape.height,
    longestWalk: 256,
    operationsEachStep: 100,
    operationsEachTry: 50,
  });
}

function paritySeedsPass(problem: SquaresProblem): Pass {
  return sievePass(problem, {
    shader: 'slime/squares/parity_seeds.wgsl',
    seeds: 32,
    rows: 16,
    longestWalk: 32,
    operationsEachStep: 450,
    // A place that passes under one seed often does under many, and so fills the queue.
    operationsEachTry: 700,
  });
}

const REDRAWS = { triesEach: 8, operationsEachRow: 200, operationsEachTry: 130 };

function redrawsPass(problem: SquaresProblem): Pass {
  const { box, shape } = problem;
  const rows = box.extent[2] + shape.height - 1;
  const tries = Math.min(box.extent[0], box.extent[1] + shape.width - 1);
  return passOf('slime/squares/redraws.wgsl', problem, {
    workgroups: divideUp(rows * divideUp(tries, REDRAWS.triesEach), THREADS),
    operations: rows * (REDRAWS.operationsEachRow + tries * REDRAWS.operationsEachTry),
  });
}

/** Its table and its queue. */
const PARITY_SEEDS_BYTES = 28_704;

/** The tables of redraws.wgsl and parity_seeds.wgsl. */
const tablesFor = memoized((sums: Float64Array): Plan['tables'] => {
  const evenDraws = new Uint32Array(PARITY_PERIOD / 2 / 32 + 1);
  for (let sum = 0; sum < 32 * evenDraws.length; sum++) {
    evenDraws[sum >> 5] |= (~firstDraw(sum) & 1) << (sum & 31);
  }
  return { redrawnSums: widen(sums), evenDraws };
});

/** A variant that goes by first draws alone gets a second pass for the rest. */
function variantOf(
  name: string,
  draws: 'all draws' | 'first draws',
  mainPass: (problem: SquaresProblem) => Pass,
  workgroupBytes = 0,
): SquaresVariant {
  const passes = (problem: SquaresProblem): Pass[] =>
    draws === 'all draws' ? [mainPass(problem)] : [mainPass(problem), redrawsPass(problem)];
  const operations = (problem: SquaresProblem): number =>
    problem.box.extent[0] > MOST_SEEDS ? Infinity : operationsOf(passes(problem));
  return {
    name,
    tolerance: 0,
    operations,
    supports: ({ limits }, problem) =>
      limits.maxComputeWorkgroupStorageSize >= workgroupBytes && operations(problem) < Infinity,
    plan: (problem) => ({
      passes: passes(problem),
      tables: draws === 'all draws' ? {} : tablesFor(redrawnSums()),
      cleared: ['hits'],
    }),
  };
}

export const SQUARES_VARIANTS = [
  variantOf('parity-seeds', 'first draws', paritySeedsPass, PARITY_SEEDS_BYTES),
  variantOf('lattice', 'first draws', latticePass),
  variantOf('parity-rows', 'first draws', parityRowsPass),
  variantOf('tile', 'all draws', (problem) => tilePass(problem, Infinity)),
  variantOf('tile-strided', 'all draws', (problem) => tilePass(problem, TILE.stridedRows)),
];
