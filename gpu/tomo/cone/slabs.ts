// Feldkamp, Davis and Kress's method, and laminography: slab by slab, from the rows that each needs.
import { cut, divideUp, lengthOf, upTo, type Span } from '../../../main/common/numbers.js';
import { allFinished } from '../../../main/common/pool.js';
import type { DeviceInfo } from '../../core/device-info.js';
import type { Executor } from '../../core/executor.js';
import { chooseVariant } from '../../core/kernel.js';
import { pixelsOf, type Geometry } from '../geometry.js';
import { filterKernel } from '../kernels/filter.js';
import { bandRows, rowsOfSlices } from '../recipe.js';
import { SinogramLoader } from '../sinogram-loader.js';
import { ringStep } from '../slice-maker.js';
import {
  isDone,
  SliceWriter,
  type Attempt,
  type Progress,
  type Reconstruction,
} from '../slice-writer.js';
import { coneBackprojectKernel, coneWeightKernel } from './backproject.js';
import { shortScanOf, type Beam, type ShortScan } from './beam.js';
import { planCone, type ConePlan } from './slab-plan.js';
import { VolumeExport } from './volume-export.js';

/** Some of the projections, with the weights that they have in the whole scan. */
function chunkOf(geometry: Geometry, { start, end }: Span, { lean }: Beam): Geometry {
  return {
    ...geometry,
    angles: Array.from(geometry.angles).slice(start, end),
    centers: geometry.centers.subarray(start, end),
    weights: geometry.weights.subarray(start, end).map((weight) => weight * Math.cos(lean)),
  };
}

/** Rows on the device: of `angles`, which are all of them or one chunk. */
interface Held {
  readonly sinograms: GPUBuffer;
  readonly rows: Span;
  readonly angles: Span;
}

class ConeSlabs {
  private readonly loader: SinogramLoader;
  private readonly chunks: readonly Geometry[];
  private readonly shortScan: ShortScan | undefined;
  private readonly volume: GPUBuffer;

  constructor(
    private readonly executor: Executor,
    private readonly job: Reconstruction,
    private readonly beam: Beam,
    private readonly plan: ConePlan,
    private readonly progress: Progress,
  ) {
    const { geometry } = job.recipe;
    this.loader = new SinogramLoader(executor, job.scan, job.recipe, plan, progress.defects);
    const spans = cut(upTo(geometry.angles.length), plan.chunkAngles);
    this.chunks = spans.map((span) => chunkOf(geometry, span, beam));
    this.shortScan = shortScanOf(geometry);
    this.volume = executor.arena.buffer('volume', 4 * plan.slabSlices * pixelsOf(geometry));
  }

  async run(): Promise<void> {
    const { executor, job, plan, loader, progress, volume } = this;
    const writer = new SliceWriter(executor, job, plan, progress);
    const exporter = new VolumeExport(executor, job.recipe, writer);
    try {
      for (const slab of plan.slabs.filter((own) => !isDone(job, progress, own))) {
        await this.addUp(slab);
        await loader.submitted();
        const counted = loader.defectsCounted();
        await exporter.send(slab, { source: volume, firstSlice: slab.start, counted });
      }
      await allFinished([writer.finish(), loader.finish()]);
    } finally {
      await Promise.all([loader.idle(), writer.idle()]);
    }
  }

  /** Rings are seen only in all the angles of a row, and so those come in bands of a fixed height. */
  private async addUp(slab: Span): Promise<void> {
    const { executor, job, plan, loader } = this;
    const { geometry, ringMedianWidth } = job.recipe;
    const needed = rowsOfSlices(slab, job.recipe);
    const frames = ringMedianWidth ? geometry.angles.length : plan.chunkAngles;
    const sinograms = this.scratch('sinograms', frames * geometry.width);
    for (const rows of ringMedianWidth ? cut(needed, bandRows(job.recipe)) : [needed]) {
      const rings = ringStep(job.recipe, 0, divideUp(lengthOf(rows), 2), executor.gpu.info);
      const cleaned = rings ? this.scratch('without rings', frames * geometry.width) : sinograms;
      const onLoaded = async (angles: Span): Promise<void> => {
        await rings?.run(executor, sinograms, cleaned);
        for (const chunk of cut(angles, plan.chunkAngles)) {
          const isFirst = rows.start === needed.start && chunk.start === 0;
          await this.backProject({ sinograms: cleaned, rows, angles }, chunk, slab, isFirst);
        }
      };
      await loader.send(rows, sinograms, { frames, onLoaded });
    }
  }

  private async backProject(
    { sinograms, rows, angles }: Held,
    chunk: Span,
    slices: Span,
    isFirst: boolean,
  ): Promise<void> {
    const { executor, beam, shortScan, plan } = this;
    const geometry = this.chunks[chunk.start / plan.chunkAngles];
    const weighted = this.scratch('weighted', plan.chunkAngles * geometry.width);
    const filtered = this.scratch('filtered', plan.chunkAngles * geometry.bins);
    const placing = { heldAngles: lengthOf(angles), firstAngle: chunk.start - angles.start };
    await executor.run(
      coneWeightKernel,
      { geometry, beam, rows, shortScan, ...placing },
      { sinograms, weighted },
    );
    await executor.run(
      filterKernel,
      { geometry, firstPair: 0, pairs: divideUp(lengthOf(rows), 2) },
      { sinograms: weighted, filtered },
    );
    const problem = { geometry, beam, rows, slices, isFirst };
    const { variant: wanted } = this.job.recipe;
    const variant = chooseVariant(coneBackprojectKernel, executor.gpu.info, problem, wanted);
    await executor.run(coneBackprojectKernel, problem, { filtered, slices: this.volume }, variant);
  }

  private scratch(label: string, samplesInRow: number): GPUBuffer {
    return this.executor.arena.scratch(label, 8 * this.plan.pairs * samplesInRow) as GPUBuffer;
  }
}

export function inConeSlabs(job: Reconstruction, beam: Beam, device: DeviceInfo): Attempt {
  const plan = planCone(job, device);
  const advice =
    'Not even one slice fits. Close other programs that use it, or use --bin or --roi.';
  return {
    deviceBytes: plan.deviceBytes,
    slabRows: plan.slabSlices,
    whyNoSmaller: plan.slabSlices === 1 ? advice : undefined,
    run: (executor, progress) => new ConeSlabs(executor, job, beam, plan, progress).run(),
  };
}
