// What every way of reconstructing shares: the job, and the way of finished slices to its writer.
import { cut, indicesOf, lengthOf, sumOf, type Span } from '../../main/common/numbers.js';
import { allFinished } from '../../main/common/pool.js';
import { bytesPerSample } from '../../main/common/samples.js';
import type { Executor } from '../core/executor.js';
import { DownloadRing } from '../core/staging.js';
import { pixelsOf } from './geometry.js';
import { sliceStride } from './kernels/export.js';
import type { Recipe, Scan } from './recipe.js';
import type { MemoryBudget, Transfers } from './slab-plan.js';

export interface Reconstruction {
  readonly scan: Scan;
  readonly recipe: Recipe;
  /** The slices to make, counted in binned detector rows. */
  readonly parts: readonly Span[];
  readonly budget: MemoryBudget;
  /**
   * Takes each slice once, in any order and several at a time. The bytes are only lent.
   * `defects` are the samples in its own rows that had no usable value. An iterative method gives
   * its residual after each round, as a share of the data.
   */
  write(slice: number, bytes: Uint8Array, defects: number, residuals?: number[]): Promise<void>;
  notice?(text: string): void;
  /** Is told of the rounds of a whole volume that is made at once. */
  onRound?(done: number, total: number): void;
  readonly signal?: AbortSignal;
}

/** What outlives an attempt that runs out of memory. */
export interface Progress {
  readonly written: Set<number>;
  /** By detector row. */
  readonly defects: Map<number, number>;
}

/** One way of going through a job, within a budget. */
export interface Attempt {
  readonly deviceBytes: number;
  /** What a slab holds, or why there can be no smaller one. */
  readonly slabRows: number;
  readonly whyNoSmaller?: string;
  run(executor: Executor, progress: Progress): Promise<void>;
}

export function isDone({ recipe }: Reconstruction, progress: Progress, slices: Span): boolean {
  return indicesOf(slices).every(
    (slice) => progress.written.has(slice) && progress.defects.has(slice * recipe.binning),
  );
}

/** Slices in the output's encoding, one after the other from `firstSlice` on. */
export interface Finished {
  readonly source: GPUBuffer;
  readonly firstSlice: number;
  /** Resolves when the defects of their rows are known. */
  readonly counted: Promise<void>;
  residualsOf?(slice: number): number[] | undefined;
}

export class SliceWriter {
  private readonly downloads: DownloadRing;
  private readonly stride: number;

  constructor(
    executor: Executor,
    private readonly job: Reconstruction,
    private readonly plan: Transfers,
    private readonly progress: Progress,
  ) {
    this.downloads = new DownloadRing(executor, plan.downloads);
    this.stride = sliceStride(job.recipe.geometry, job.recipe.encoding);
  }

  /** Resolves when later kernels may overwrite the source. */
  async send(slices: Span, finished: Finished): Promise<void> {
    for (const piece of cut(slices, this.plan.pieceSlices)) {
      await this.downloads.fetch({
        source: finished.source,
        offset: (piece.start - finished.firstSlice) * this.stride,
        bytes: lengthOf(piece) * this.stride,
        drain: (memory) => finished.counted.then(() => this.write(piece, memory, finished)),
      });
    }
  }

  finish(): Promise<void> {
    return this.downloads.finish();
  }

  idle(): Promise<void> {
    return this.downloads.idle();
  }

  private async write(piece: Span, memory: Uint8Array, finished: Finished): Promise<void> {
    const { geometry, encoding, binning } = this.job.recipe;
    const { written, defects } = this.progress;
    const length = pixelsOf(geometry) * bytesPerSample(encoding.type);
    const missing = indicesOf(piece).filter((slice) => !written.has(slice));
    await allFinished(
      missing.map(async (slice) => {
        const start = (slice - piece.start) * this.stride;
        const rows = indicesOf({ start: slice * binning, end: (slice + 1) * binning });
        const count = sumOf(rows.map((row) => defects.get(row) ?? 0));
        const bytes = memory.subarray(start, start + length);
        await this.job.write(slice, bytes, count, finished.residualsOf?.(slice));
        written.add(slice);
      }),
    );
  }
}
