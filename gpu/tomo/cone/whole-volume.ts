// SIRT and CGLS for a cone beam. Its rays tie all slices together, so the whole volume is on the device.
import { InputError } from '../../../main/common/errors.js';
import {
  cut,
  divideUp,
  lengthOf,
  MIB,
  roundUp,
  sumOf,
  type Span,
} from '../../../main/common/numbers.js';
import { allFinished } from '../../../main/common/pool.js';
import type { DeviceInfo } from '../../core/device-info.js';
import type { Executor } from '../../core/executor.js';
import { pixelsOf, sinogramPairBytes } from '../geometry.js';
import { cropKernel, joinKernel } from '../iterative/image-kernels.js';
import { ConeProjector } from '../iterative/projectors.js';
import { gridOf, regionInGrid } from '../iterative/slice-solver.js';
import { Cgls, Residuals, Sirt } from '../iterative/solvers.js';
import { bytesOf, Vectors, type Vector } from '../iterative/vectors.js';
import { bandRows, haloRows, type Iteration } from '../recipe.js';
import { SinogramLoader } from '../sinogram-loader.js';
import { planTransfers, type Transfers } from '../slab-plan.js';
import { ringStep } from '../slice-maker.js';
import { SliceWriter, type Attempt, type Progress, type Reconstruction } from '../slice-writer.js';
import type { Beam } from './beam.js';
import { weightedBytes } from './project.js';
import { EXPORT_SLICES } from './slab-plan.js';
import { VolumeExport } from './volume-export.js';

/** Either method holds so many volumes, and as many sets of projections. */
const HELD = 3;

interface Layout {
  readonly projector: ConeProjector;
  /** The slices that are solved for before the first that is stored. */
  readonly slicesBefore: number;
  readonly transfers: Transfers;
}

/** The volume reaches as far as the outermost rays do within the field of view. */
function layOut(job: Reconstruction, beam: Beam, iteration: Iteration, device: DeviceInfo): Layout {
  const { scan, recipe, budget } = job;
  const { height, middleRow, divergence } = beam;
  const grid = gridOf(recipe.geometry, iteration.margin);
  const growth = 1 + (grid.size / 2) * divergence;
  const middle = (height - 1) / 2;
  const [slicesBefore, slicesAfter] = [middleRow, height - 1 - middleRow].map((rise) =>
    Math.max(Math.ceil(rise * growth - middle), 0),
  );
  const rowUnit = bandRows(recipe);
  const projector = new ConeProjector(
    { ...grid, divergence, middleRow, middleSlice: slicesBefore + middle },
    { slices: roundUp(slicesBefore + height + slicesAfter, 4), rows: height, rowUnit },
    device,
    recipe.variant,
  );
  const detectorRows = rowUnit * recipe.binning + haloRows(recipe);
  const transfers = planTransfers(scan, recipe, detectorRows, EXPORT_SLICES, budget);
  return { projector, slicesBefore, transfers };
}

function bytesFor({ recipe }: Reconstruction, { projector }: Layout, device: DeviceInfo): number {
  const [volume, data] = [projector.imageShapes(), projector.dataShapes()].map((shapes) =>
    shapes.map(bytesOf),
  );
  // Each length of block has one to spare, and the projector and its adjoint each one to work in.
  const working =
    sumOf(new Set(volume)) +
    sumOf(new Set(data)) +
    volume[0] +
    weightedBytes(projector.grid, projector.rowBlocks[0]);
  const pairs = bandRows(recipe) / 2;
  const rings = ringStep(recipe, 0, pairs, device)?.buffers() ?? [];
  const slices = 3 * EXPORT_SLICES * 4 * pixelsOf(recipe.geometry);
  const loading = pairs * sinogramPairBytes(recipe.geometry) + sumOf(rings);
  return HELD * sumOf([...volume, ...data]) + working + loading + slices;
}

async function load(
  executor: Executor,
  { recipe }: Reconstruction,
  loader: SinogramLoader,
  { rowBlocks }: ConeProjector,
  data: Vector,
): Promise<void> {
  const { angles, width } = recipe.geometry;
  const bytes = (bandRows(recipe) / 2) * sinogramPairBytes(recipe.geometry);
  const sinograms = executor.arena.buffer('sinograms', bytes);
  for (const [block, all] of rowBlocks.entries()) {
    for (const rows of cut(all, bandRows(recipe))) {
      const rings = ringStep(recipe, 0, divideUp(lengthOf(rows), 2), executor.gpu.info);
      const cleaned = rings ? (executor.arena.scratch('cleaned', bytes) as GPUBuffer) : sinograms;
      const firstQuad = (rows.start - all.start) / 4;
      const onLoaded = async (): Promise<void> => {
        await rings?.run(executor, sinograms, cleaned);
        await executor.run(
          joinKernel,
          { samples: angles.length * width, firstPair: 0, rows: lengthOf(rows), firstQuad },
          { sinograms: cleaned, joined: data[block].buffer },
        );
      };
      await loader.send(rows, sinograms, { frames: angles.length, onLoaded });
    }
  }
  await loader.submitted();
}

function overlapOf(one: Span, other: Span): Span {
  return { start: Math.max(one.start, other.start), end: Math.min(one.end, other.end) };
}

async function solveVolume(
  executor: Executor,
  job: Reconstruction,
  iteration: Iteration,
  { projector, slicesBefore, transfers }: Layout,
  progress: Progress,
): Promise<void> {
  const { scan, recipe } = job;
  const loader = new SinogramLoader(executor, scan, recipe, transfers, progress.defects);
  const writer = new SliceWriter(executor, job, transfers, progress);
  const vectors = new Vectors(executor, 1, true);
  try {
    const data = vectors.lasting(projector.dataShapes());
    await load(executor, job, loader, projector, data);
    const { rounds, method, margin } = iteration;
    const residuals = new Residuals(vectors, 1, rounds, (done) => job.onRound?.(done, rounds));
    const solver = new (method === 'sirt' ? Sirt : Cgls)({ vectors, projector, iteration });
    const volume = await solver.solve(data, residuals);
    const [history] = await residuals.read();

    const exporter = new VolumeExport(executor, recipe, writer);
    const source = executor.arena.buffer('slices', 4 * EXPORT_SLICES * pixelsOf(recipe.geometry));
    const finished = { source, counted: loader.defectsCounted(), residualsOf: () => history };
    const placing = { size: projector.grid.size, region: regionInGrid(recipe.geometry, margin) };
    for (const [block, { start, end }] of projector.sliceBlocks.entries()) {
      const held = { start: start - slicesBefore, end: end - slicesBefore };
      for (const slices of job.parts.flatMap((part) => cut(overlapOf(part, held), EXPORT_SLICES))) {
        const firstSlice = slices.start - held.start;
        await executor.run(
          cropKernel,
          { ...placing, firstSlice, count: lengthOf(slices), together: 1 },
          { images: volume[block].buffer, slices: source },
        );
        await exporter.send(slices, { ...finished, firstSlice: slices.start });
      }
    }
    await allFinished([writer.finish(), loader.finish()]);
  } finally {
    await Promise.all([loader.idle(), writer.idle()]);
  }
}

export function asWholeVolume(
  job: Reconstruction,
  beam: Beam,
  iteration: Iteration,
  device: DeviceInfo,
): Attempt {
  const layout = layOut(job, beam, iteration, device);
  const deviceBytes = bytesFor(job, layout, device);
  const mib = divideUp(deviceBytes, MIB);
  const need = `--method ${iteration.method} keeps all of a cone beam's volume on the device, which takes ${mib} MiB`;
  if (deviceBytes > job.budget.deviceBytes) {
    throw new InputError(
      `${need}, and ${Math.floor(job.budget.deviceBytes / MIB)} MiB are allowed. Give --gpu-memory ${mib} ` +
        'if the card has that much. Otherwise use --bin, or --method fbp, which streams.',
      { field: 'gpuMemory' },
    );
  }
  return {
    deviceBytes,
    slabRows: beam.height,
    whyNoSmaller: `${need}. Use --bin, or --method fbp, which streams.`,
    run: (executor, progress) => solveVolume(executor, job, iteration, layout, progress),
  };
}
