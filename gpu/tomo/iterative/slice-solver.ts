// Makes batches of slices of a parallel beam by iterations, four slices to an element.
import { divideUp, meanOf } from '../../../main/common/numbers.js';
import type { Executor } from '../../core/executor.js';
import type { Geometry, Region } from '../geometry.js';
import type { Iteration, Recipe } from '../recipe.js';
import { cropKernel, joinKernel } from './image-kernels.js';
import { ParallelProjector } from './projectors.js';
import { shearedLength, type ProjectionGrid } from './shear-views.js';
import { Cgls, Residuals, Sirt, type Solver } from './solvers.js';
import { TotalVariation } from './total-variation.js';
import { Vectors } from './vectors.js';

/** The most images and sinograms that a method holds at a time, with the result of an operation. */
const HELD = {
  sirt: { images: 4, data: 4 },
  cgls: { images: 4, data: 4 },
  tv: { images: 8, data: 4 },
};

/** With the margin around the slice. */
export function gridOf({ angles, centers, width, size }: Geometry, margin: number): ProjectionGrid {
  return { angles, centers, width, size: size + 2 * margin };
}

export function regionInGrid({ region }: Geometry, margin: number): Region {
  return { ...region, left: region.left + margin, top: region.top + margin };
}

/** The size of every buffer that it needs for `pairs` pairs of slices. */
export function solverBuffers({ geometry }: Recipe, iteration: Iteration, pairs: number): number[] {
  const grid = gridOf(geometry, iteration.margin);
  const elementBytes = 16 * divideUp(pairs, 2);
  const [image, data, sheared] = [
    grid.size ** 2,
    grid.angles.length * grid.width,
    grid.angles.length * shearedLength(grid),
  ].map((elements) => elements * elementBytes);
  const held = HELD[iteration.method];
  const flows = iteration.method === 'tv' ? 2 : 0;
  const times = (count: number, bytes: number): number[] => new Array<number>(count).fill(bytes);
  // The projector and its adjoint each have an image and sheared sinograms to work in.
  return [
    ...times(held.images + 2 - 2 * flows, image),
    ...times(flows, 2 * image),
    ...times(held.data, data),
    ...times(2, sheared),
  ];
}

export class SliceSolver {
  private readonly vectors: Vectors;
  private readonly projector: ParallelProjector;
  private readonly solver: Solver;

  constructor(
    private readonly executor: Executor,
    private readonly recipe: Recipe,
    private readonly iteration: Iteration,
    batchPairs: number,
  ) {
    const { geometry, variant } = recipe;
    this.vectors = new Vectors(executor, divideUp(batchPairs, 2), false);
    this.projector = new ParallelProjector(gridOf(geometry, iteration.margin), variant);
    const solving = { vectors: this.vectors, projector: this.projector, iteration };
    this.solver =
      iteration.method === 'tv'
        ? new TotalVariation(solving, meanOf(geometry.weights))
        : new { sirt: Sirt, cgls: Cgls }[iteration.method](solving);
  }

  /** Gives each slice's residuals. */
  async solve(
    sinograms: GPUBuffer,
    firstPair: number,
    pairs: number,
    slices: GPUBuffer,
  ): Promise<number[][]> {
    const { executor, vectors, projector, iteration } = this;
    const quads = divideUp(pairs, 2);
    const data = vectors.zeros(projector.dataShapes(quads));
    const joining = { samples: data[0].length, firstPair, rows: 2 * pairs, firstQuad: 0 };
    await executor.run(joinKernel, joining, { sinograms, joined: data[0].buffer });

    const residuals = new Residuals(vectors, quads, iteration.rounds);
    const images = await this.solver.solve(data, residuals);
    const region = regionInGrid(this.recipe.geometry, iteration.margin);
    await executor.run(
      cropKernel,
      { size: projector.grid.size, region, firstSlice: 0, count: 2 * pairs, together: 4 },
      { images: images[0].buffer, slices },
    );
    vectors.giveBack(data, images);
    return residuals.read();
  }
}
