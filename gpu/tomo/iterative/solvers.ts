// SIRT and CGLS, for any projector. Both begin at zero, and no number leaves the device between rounds.
import { indicesOf, upTo } from '../../../main/common/numbers.js';
import { viewSamples } from '../../../main/common/samples.js';
import { downloadBytes } from '../../core/staging.js';
import type { Iteration } from '../recipe.js';
import type { Projector } from './projectors.js';
import { NO_FLOOR } from './vector-kernels.js';
import type { Vector, Vectors } from './vectors.js';

/** The host waits for the device after so many rounds, so that a cancellation comes through. */
const ROUNDS_AHEAD = 4;
/** Without negative values, CGLS begins anew after so many rounds. */
const RESTART_ROUNDS = 6;

/** Notes the residual's size before the first round, and after each. */
export class Residuals {
  private readonly history: GPUBuffer;
  private noted = 0;

  constructor(
    private readonly vectors: Vectors,
    private readonly quads: number,
    rounds: number,
    private readonly onRound?: (done: number) => void,
  ) {
    const bytes = 16 * quads * (rounds + 1);
    this.history = vectors.executor.arena.scratch('residuals', bytes) as GPUBuffer;
  }

  async note(residual: Vector): Promise<void> {
    const { vectors, history } = this;
    const [totals, bytes, round] = [vectors.totals('residual'), 16 * this.quads, this.noted++];
    await vectors.addUp(residual, totals);
    vectors.executor.submit((encoder) =>
      encoder.copyBufferToBuffer(totals, 0, history, round * bytes, bytes),
    );
    if (round % ROUNDS_AHEAD !== 0) return;
    await vectors.executor.finish();
    this.onRound?.(round);
  }

  /** For each problem: after each round, as a share of the data's size. */
  async read(): Promise<number[][]> {
    const problems = 4 * this.quads;
    const bytes = await downloadBytes(
      this.vectors.executor,
      this.history,
      4 * problems * this.noted,
    );
    const squares = viewSamples('float32', bytes);
    return indicesOf(upTo(problems)).map((problem) =>
      indicesOf({ start: 1, end: this.noted }).map(
        (round) => Math.sqrt(squares[round * problems + problem] / squares[problem]) || 0,
      ),
    );
  }
}

export interface Solver {
  /** Gives the images, which the caller gives back. The data stay as they are. */
  solve(data: Vector, residuals: Residuals): Promise<Vector>;
}

export interface Solving<Own extends Projector = Projector> {
  readonly vectors: Vectors;
  readonly projector: Own;
  readonly iteration: Iteration;
}

export function floorOf({ isNonnegative }: Iteration): number {
  return isNonnegative ? 0 : NO_FLOOR;
}

/** residual = data - A images */
export async function findResidual(
  { vectors, projector }: Solving,
  images: Vector,
  data: Vector,
  residual: Vector,
): Promise<void> {
  await projector.project(vectors.executor, images, residual);
  await vectors.combine(residual, { first: data, second: residual, factors: [1, -1] });
}

/** x += C A' R (b - A x), with R and C the inverse sums of A's rows and columns. */
export class Sirt implements Solver {
  private sums: { rows: Vector; columns: Vector } | undefined;

  constructor(private readonly solving: Solving) {}

  async solve(data: Vector, residuals: Residuals): Promise<Vector> {
    const { vectors, projector, iteration } = this.solving;
    const { rows, columns } = (this.sums ??= await this.findSums());
    const [images, step] = [0, 1].map(() => vectors.zeros(projector.imageShapes(data[0].quads)));
    const residual = await vectors.copyOf(data);
    await residuals.note(residual);
    for (let round = 0; round < iteration.rounds; round++) {
      await vectors.combine(residual, { first: residual, factors: [0, 1], divisors: rows });
      await projector.backProject(vectors.executor, residual, step);
      await vectors.combine(images, {
        first: images,
        second: step,
        factors: [1, 1],
        divisors: columns,
        floor: floorOf(iteration),
      });
      await findResidual(this.solving, images, data, residual);
      await residuals.note(residual);
    }
    vectors.giveBack(step, residual);
    return images;
  }

  private async findSums(): Promise<{ rows: Vector; columns: Vector }> {
    const { vectors, projector } = this.solving;
    const shapes = [projector.imageShapes(1), projector.dataShapes(1)];
    const ones = shapes.map((own) => vectors.zeros(own));
    for (const first of ones) await vectors.combine(first, { first, factors: [0, 0], constant: 1 });
    const [columns, rows] = shapes.map((own) => vectors.lasting(own));
    await projector.project(vectors.executor, ones[0], rows);
    await projector.backProject(vectors.executor, ones[1], columns);
    vectors.giveBack(...ones);
    return { rows, columns };
  }
}

/** Conjugate gradients on A'A x = A'b. */
export class Cgls implements Solver {
  constructor(private readonly solving: Solving) {}

  async solve(data: Vector, residuals: Residuals): Promise<Vector> {
    const { vectors, projector, iteration } = this.solving;
    const { executor } = vectors;
    const shapes = projector.imageShapes(data[0].quads);
    const [images, gradient, direction] = [0, 1, 2].map(() => vectors.zeros(shapes));
    const [residual, change] = [await vectors.copyOf(data), vectors.zeros(data)];
    const changeSize = vectors.totals('change');
    let [slope, lastSlope] = [vectors.totals('slope'), vectors.totals('last slope')];
    const restartsAfter = iteration.isNonnegative ? RESTART_ROUNDS : Infinity;

    await residuals.note(residual);
    for (let round = 0; round < iteration.rounds; round++) {
      await projector.backProject(executor, residual, gradient);
      [slope, lastSlope] = [lastSlope, slope];
      await vectors.addUp(gradient, slope);
      const terms = { first: gradient, second: direction };
      await vectors.combine(
        direction,
        round % restartsAfter === 0
          ? { ...terms, factors: [1, 0] }
          : { ...terms, factors: [1, 1], ratio: [slope, lastSlope] },
      );
      await projector.project(executor, direction, change);
      await vectors.addUp(change, changeSize);

      const ratio = [slope, changeSize] as const;
      const isClipped =
        iteration.isNonnegative &&
        ((round + 1) % restartsAfter === 0 || round + 1 === iteration.rounds);
      const floor = isClipped ? 0 : NO_FLOOR;
      await vectors.combine(images, {
        first: images,
        second: direction,
        factors: [1, 1],
        ratio,
        floor,
      });
      if (isClipped) await findResidual(this.solving, images, data, residual);
      else
        await vectors.combine(residual, {
          first: residual,
          second: change,
          factors: [1, -1],
          ratio,
        });
      await residuals.note(residual);
    }
    vectors.giveBack(gradient, direction, residual, change);
    return images;
  }
}
