// A projector and its adjoint as operations on vectors.
import {
  cut,
  divideUp,
  lengthOf,
  MIB,
  roundDown,
  upTo,
  type Span,
} from '../../../main/common/numbers.js';
import { largestBinding, type DeviceInfo } from '../../core/device-info.js';
import type { Executor } from '../../core/executor.js';
import { chooseVariant } from '../../core/kernel.js';
import { coneAdjointKernel, coneProjectKernel, type ConeGrid } from '../cone/project.js';
import { adjointKernel, projectKernel } from './project.js';
import type { ProjectionGrid } from './shear-views.js';
import type { VectorShape } from './vector-kernels.js';
import type { Vector } from './vectors.js';

/** Rays near the border of two blocks are followed in both, so blocks are large. */
const MOST_BLOCK_BYTES = 1024 * MIB;

export interface Projector {
  imageShapes(quads: number): VectorShape[];
  dataShapes(quads: number): VectorShape[];
  project(executor: Executor, images: Vector, data: Vector): Promise<void>;
  backProject(executor: Executor, data: Vector, images: Vector): Promise<void>;
}

export class ParallelProjector implements Projector {
  constructor(
    readonly grid: ProjectionGrid,
    private readonly variant?: string,
  ) {}

  imageShapes(quads: number): VectorShape[] {
    return [{ length: this.grid.size ** 2, quads }];
  }

  dataShapes(quads: number): VectorShape[] {
    return [{ length: this.grid.angles.length * this.grid.width, quads }];
  }

  project(executor: Executor, images: Vector, data: Vector): Promise<void> {
    return this.run(executor, projectKernel, images, data);
  }

  backProject(executor: Executor, data: Vector, images: Vector): Promise<void> {
    return this.run(executor, adjointKernel, images, data);
  }

  private run(
    executor: Executor,
    kernel: typeof projectKernel,
    [images]: Vector,
    [data]: Vector,
  ): Promise<void> {
    const problem = { grid: this.grid, quads: images.quads };
    const variant = chooseVariant(kernel, executor.gpu.info, problem, this.variant);
    return executor.run(
      kernel,
      problem,
      { images: images.buffer, sinograms: data.buffer },
      variant,
    );
  }
}

/** Its volume is cut into blocks of slices, and its projections into blocks of rows. */
export class ConeProjector implements Projector {
  readonly sliceBlocks: readonly Span[];
  readonly rowBlocks: readonly Span[];

  /** `slices` and `rowUnit`, of which a block of rows is a multiple, are multiples of 4. */
  constructor(
    readonly grid: ConeGrid,
    { slices, rows, rowUnit }: { slices: number; rows: number; rowUnit: number },
    device: DeviceInfo,
    private readonly variant?: string,
  ) {
    // The adjoint's copy of a block of rows has a border.
    const floats = Math.min(MOST_BLOCK_BYTES, largestBinding(device) / 2) / 4;
    const fitting = (each: number, unit: number): number =>
      Math.max(roundDown(floats / each, unit), unit);
    this.sliceBlocks = cut(upTo(slices), fitting(grid.size ** 2, 4));
    this.rowBlocks = cut(upTo(rows), fitting(grid.angles.length * grid.width, rowUnit));
  }

  imageShapes(): VectorShape[] {
    const pixels = this.grid.size ** 2;
    return this.sliceBlocks.map((slices) => ({
      length: (lengthOf(slices) / 4) * pixels,
      quads: 1,
    }));
  }

  dataShapes(): VectorShape[] {
    const samples = this.grid.angles.length * this.grid.width;
    return this.rowBlocks.map((rows) => ({
      length: divideUp(lengthOf(rows), 4) * samples,
      quads: 1,
    }));
  }

  async project(executor: Executor, images: Vector, data: Vector): Promise<void> {
    for (const [block, rows] of this.rowBlocks.entries()) {
      for (const [order, [at, slices]] of this.slicesSeenBy(rows).entries()) {
        const problem = { grid: this.grid, slices, rows, isFirst: order === 0 };
        const variant = chooseVariant(coneProjectKernel, executor.gpu.info, problem, this.variant);
        const buffers = { volume: images[at].buffer, projections: data[block].buffer };
        await executor.run(coneProjectKernel, problem, buffers, variant);
      }
    }
  }

  async backProject(executor: Executor, data: Vector, images: Vector): Promise<void> {
    for (const { buffer } of images) executor.submit((encoder) => encoder.clearBuffer(buffer));
    for (const [block, rows] of this.rowBlocks.entries()) {
      for (const [at, slices] of this.slicesSeenBy(rows)) {
        const problem = { grid: this.grid, slices, rows, isFirst: false };
        const buffers = { volume: images[at].buffer, projections: data[block].buffer };
        await executor.run(coneAdjointKernel, problem, buffers);
      }
    }
  }

  /** With their places, and never none. */
  private slicesSeenBy(rows: Span): [number, Span][] {
    const { size, divergence, middleRow, middleSlice } = this.grid;
    const growth = ((size + 1) / Math.SQRT2) * divergence;
    const met = [rows.start, rows.end - 1].flatMap((row) =>
      [1 - growth, 1 + growth].map((factor) => middleSlice + (row - middleRow) * factor),
    );
    const all = [...this.sliceBlocks.entries()];
    const seen = all.filter(
      ([, { start, end }]) => start < Math.max(...met) + 2 && end > Math.min(...met) - 2,
    );
    return seen.length > 0 ? seen : all.slice(0, 1);
  }
}
