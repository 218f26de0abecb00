import { OutOfMemoryError } from '../../main/common/errors.js';
import {
  cut,
  cutAligned,
  divideUp,
  indicesOf,
  lengthOf,
  roundDown,
  sumOf,
  type Span,
} from '../../main/common/numbers.js';
import { allFinished, Pool, Tasks } from '../../main/common/pool.js';
import { bytesPerSample } from '../../main/common/samples.js';
import type { Gpu } from '../core/device.js';
import { withExecutor, type Executor } from '../core/executor.js';
import { DownloadRing } from '../core/staging.js';
import type { KernelTime } from '../core/timer.js';
import { pixelsOf, sinogramPairBytes } from './geometry.js';
import { sliceStride } from './kernels/export.js';
import type { Recipe, Scan } from './recipe.js';
import { SinogramLoader } from './sinogram-loader.js';
import { planSlabs, type MemoryBudget, type SlabPlan } from './slab-plan.js';
import { SliceMaker } from './slice-maker.js';

export interface Reconstruction {
  readonly scan: Scan;
  readonly recipe: Recipe;
  /** The slices to make, counted in binned detector rows. */
  readonly parts: readonly Span[];
  readonly budget: MemoryBudget;
  /**
   * Takes each slice once, in any order and several at a time. The bytes are only lent.
   * `defects` are the samples in its own rows that had no usable value.
   */
  write(slice: number, bytes: Uint8Array, defects: number): Promise<void>;
  notice?(text: string): void;
  readonly signal?: AbortSignal;
}

export interface ReconstructionReport {
  /** Samples in the slices' own rows that had no usable value. */
  readonly defects: number;
  readonly kernelTimes: KernelTime[];
}

/** What outlives an attempt that runs out of memory. */
interface Progress {
  readonly written: Set<number>;
  readonly defects: Map<number, number>;
}

/** Cuts slices into runs of so many pairs, splitting none. */
function cutAtPairs(slices: Span, pairs: number): Span[] {
  return cutAligned(slices, 2 * pairs, 2);
}

function pairsIn(span: Span): number {
  return divideUp(span.end - roundDown(span.start, 2), 2);
}

/** One pass over the slabs, with reading, computing and writing overlapped. */
class Attempt {
  private readonly loader: SinogramLoader;
  private readonly maker: SliceMaker;
  private readonly downloads: DownloadRing;

  constructor(
    private readonly executor: Executor,
    private readonly job: Reconstruction,
    private readonly plan: SlabPlan,
    private readonly progress: Progress,
  ) {
    this.loader = new SinogramLoader(executor, job.scan, job.recipe, plan, progress.defects);
    this.maker = new SliceMaker(executor, job.recipe, plan.batchPairs);
    this.downloads = new DownloadRing(executor, plan.downloads);
  }

  async run(): Promise<KernelTime[]> {
    const { executor, loader, downloads, plan, progress } = this;
    const { geometry, binning } = this.job.recipe;
    const isDone = (slice: number): boolean =>
      progress.written.has(slice) && progress.defects.has(slice * binning);
    const slabs = this.job.parts
      .flatMap((part) => cutAtPairs(part, plan.slabPairs))
      .filter((slab) => !indicesOf(slab).every(isDone));
    const slabBytes = plan.slabPairs * sinogramPairBytes(geometry);
    const free = new Pool(plan.slabs, () => executor.arena.buffer('slab', slabBytes));

    const tasks = new Tasks();
    try {
      let previous = Promise.resolve();
      for (const slab of slabs) {
        const sinograms = await free.take();
        tasks.throwIfFailed();
        await loader.send(slab, sinograms);
        previous = Promise.all([previous, loader.submitted()])
          .then(() => this.makeSlices(slab, sinograms))
          .finally(() => free.give(sinograms));
        tasks.add(previous);
      }
      await tasks.finish();
      await allFinished([downloads.finish(), loader.finish()]);
      return await executor.timer.collect();
    } finally {
      await tasks.idle();
      await Promise.all([loader.idle(), downloads.idle()]);
    }
  }

  private async makeSlices(slab: Span, sinograms: GPUBuffer): Promise<void> {
    const { geometry, encoding } = this.job.recipe;
    const stride = sliceStride(geometry, encoding);
    const counted = this.loader.defectsCounted();
    for (const batch of cutAtPairs(slab, this.plan.batchPairs)) {
      const firstSlice = roundDown(batch.start, 2);
      const firstPair = (firstSlice - roundDown(slab.start, 2)) / 2;
      const source = await this.maker.make(sinograms, firstPair, pairsIn(batch));
      for (const piece of cut(batch, this.plan.pieceSlices)) {
        await this.downloads.fetch({
          source,
          offset: (piece.start - firstSlice) * stride,
          bytes: lengthOf(piece) * stride,
          drain: (memory) => counted.then(() => this.writeSlices(piece, memory, stride)),
        });
      }
    }
  }

  private async writeSlices(piece: Span, memory: Uint8Array, stride: number): Promise<void> {
    const { geometry, encoding, binning } = this.job.recipe;
    const { written, defects } = this.progress;
    const length = pixelsOf(geometry) * bytesPerSample(encoding.type);
    const missing = indicesOf(piece).filter((slice) => !written.has(slice));
    await allFinished(
      missing.map(async (slice) => {
        const start = (slice - piece.start) * stride;
        const rows = indicesOf({ start: slice * binning, end: (slice + 1) * binning });
        const count = sumOf(rows.map((row) => defects.get(row) ?? 0));
        await this.job.write(slice, memory.subarray(start, start + length), count);
        written.add(slice);
      }),
    );
  }
}

/** Streams a scan through the device. Out of memory, it goes on with slabs of half the size. */
export async function reconstruct(gpu: Gpu, job: Reconstruction): Promise<ReconstructionReport> {
  const progress: Progress = { written: new Set(), defects: new Map() };
  const pairs = Math.max(...job.parts.map(pairsIn));
  let { budget } = job;
  for (;;) {
    const plan = planSlabs(job.scan, job.recipe, pairs, gpu.info, budget);
    try {
      const kernelTimes = await withExecutor(gpu, job.signal, (executor) =>
        new Attempt(executor, job, plan, progress).run(),
      );
      return { defects: sumOf(progress.defects.values()), kernelTimes };
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
      if (plan.slabPairs === 1) {
        const leaner =
          job.recipe.method === 'dfi' && !job.recipe.variant ? '--variant gather, ' : '';
        const remedy = `Close other programs that use it, or use ${leaner}--bin or --roi.`;
        throw new OutOfMemoryError(`${error.message} Not even two slices fit. ${remedy}`);
      }
      job.notice?.(
        `${error.message} Going on with slabs of fewer than ${2 * plan.slabPairs} rows.`,
      );
      budget = { deviceBytes: plan.deviceBytes / 2, stagingBytes: budget.stagingBytes / 2 };
    }
  }
}
