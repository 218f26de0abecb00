import { rowBytes, type FrameSource } from '../../main/common/frame-source.js';
import { cut, divideUp, lengthOf, upTo, type Span } from '../../main/common/numbers.js';
import { viewSamples } from '../../main/common/samples.js';
import type { Executor } from '../core/executor.js';
import { DownloadRing, UploadRing } from '../core/staging.js';
import { attenuationKernel } from './kernels/attenuation.js';
import { averageKernel } from './kernels/average.js';
import { binnedShape, binningKernel } from './kernels/binning.js';
import { correctKernel } from './kernels/correct.js';
import type { Frames } from './kernels/frames.js';
import { gainKernel } from './kernels/gain.js';
import { outlierKernel } from './kernels/outliers.js';
import { paganinKernel } from './kernels/paganin.js';
import { tiltKernel, uprightShape } from './kernels/tilt.js';
import { slabRows, type Recipe, type Scan, type SlabRows } from './recipe.js';
import type { Transfers } from './slab-plan.js';

/** For sinograms that hold only so many frames, an even number or all, at a time. */
export interface Chunking {
  readonly frames: number;
  /** Submits the kernels that read them, before the next frames come. */
  onLoaded(frames: Span): Promise<void>;
}

/** Streams raw frames to the device and leaves a slab of corrected sinograms there. */
export class SinogramLoader {
  private readonly uploads: UploadRing;
  private readonly defectCounts: DownloadRing;
  private readonly counts: GPUBuffer;
  private readonly references: GPUBuffer;
  private readonly defectsInRow: GPUBuffer;
  /** Each stage reads the first and writes the second, and then they trade places. */
  private readonly stages: GPUBuffer[];
  private counted = Promise.resolve();

  /** `defects` gains the number of unusable samples in each detector row of each slab. */
  constructor(
    private readonly executor: Executor,
    private readonly scan: Scan,
    private readonly recipe: Recipe,
    private readonly plan: Transfers,
    private readonly defects: Map<number, number>,
  ) {
    const { arena } = executor;
    const imageBytes = 4 * plan.detectorRows * scan.projections.width;
    this.uploads = new UploadRing(executor, plan.uploads);
    this.defectCounts = new DownloadRing(executor, {
      buffers: 2,
      bytesEach: 4 * plan.detectorRows,
    });
    this.counts = arena.buffer('counts', plan.uploads.bytesEach);
    this.references = arena.buffer('references', (1 + scan.flats.length) * imageBytes);
    this.defectsInRow = arena.buffer('defects', 4 * plan.detectorRows);
    this.stages = [0, 1].map(() => arena.buffer('projections', plan.pieceFrames * imageBytes));
  }

  /**
   * Starts every read of a slab. Its sinograms are in the device's queue once `submitted`,
   * asked right after, resolves; the next slab's reads need not wait for that.
   */
  async send(slices: Span, sinograms: GPUBuffer, chunking?: Chunking): Promise<void> {
    const { projections, darks, flats } = this.scan;
    const rows = slabRows(slices, this.recipe, projections.height);
    for (const [image, source] of [darks, ...flats].entries()) {
      await this.sendReference(source, image, rows.detector);
    }
    for (const held of cut(upTo(projections.frames), chunking?.frames ?? projections.frames)) {
      for (const frames of cut(held, this.plan.pieceFrames)) {
        await this.upload(projections, frames, rows.detector, async (shape) => {
          await this.prepare(shape, frames.start, rows, sinograms, held);
          if (frames.end === projections.frames) await this.collectDefects(slices, rows.detector);
          if (frames.end === held.end) await chunking?.onLoaded(held);
        });
      }
    }
  }

  submitted(): Promise<void> {
    return this.uploads.submitted();
  }

  /** Resolves when `defects` has the rows of every slab that has been submitted. */
  defectsCounted(): Promise<void> {
    return this.counted;
  }

  finish(): Promise<void> {
    return this.defectCounts.finish();
  }

  async idle(): Promise<void> {
    await this.uploads.idle();
    await this.defectCounts.idle();
  }

  private upload(
    source: FrameSource,
    frames: Span,
    rows: Span,
    consume: (shape: Frames) => Promise<void>,
  ): Promise<void> {
    const shape = { width: source.width, rows: lengthOf(rows), frames: lengthOf(frames) };
    return this.uploads.send({
      bytes: shape.frames * shape.rows * rowBytes(source),
      fill: (memory) => source.read(frames, rows, memory),
      target: this.counts,
      consume: () => consume(shape),
    });
  }

  private async sendReference(source: FrameSource, image: number, rows: Span): Promise<void> {
    const { counts, references } = this;
    const together = Math.floor(this.plan.uploads.bytesEach / (lengthOf(rows) * rowBytes(source)));
    for (const frames of cut(upTo(source.frames), together)) {
      const placing = { image, firstFrame: frames.start, allFrames: source.frames };
      await this.upload(source, frames, rows, (shape) => {
        const problem = { shape, type: source.type, ...placing };
        return this.executor.run(averageKernel, problem, { counts, references });
      });
    }
  }

  /** Takes the projections in `counts` through every stage and into the sinograms. */
  private async prepare(
    shape: Frames,
    firstFrame: number,
    rows: SlabRows,
    sinograms: GPUBuffer,
    held: Span,
  ): Promise<void> {
    const { executor, counts, references, defectsInRow } = this;
    const { takeLog, outlierThreshold, binning, tilt, paganin, hardening } = this.recipe;
    const { flatPositions, gains, projections: source } = this.scan;
    let [projections, next] = this.stages;
    // The row of the stage's input at which the slab's binned rows, or later its own, begin.
    let firstRow = rows.binned.start * binning - rows.detector.start;

    const correcting = {
      shape,
      type: source.type,
      firstFrame,
      flatPositions,
      mustBePositive: takeLog,
    };
    const corrected = projections;
    await executor.run(correctKernel, correcting, { counts, references, defectsInRow, corrected });

    if (gains) {
      await executor.run(
        gainKernel,
        { shape, firstFrame, gains },
        { projections, normalized: next },
      );
      [projections, next] = [next, projections];
    }
    if (outlierThreshold !== undefined) {
      const problem = { shape, threshold: outlierThreshold };
      await executor.run(outlierKernel, problem, { projections, despeckled: next });
      [projections, next] = [next, projections];
    }
    if (binning > 1) {
      const problem = { shape, factor: binning, firstRow, binnedRows: lengthOf(rows.binned) };
      await executor.run(binningKernel, problem, { projections, binned: next });
      [projections, next, shape, firstRow] = [next, projections, binnedShape(problem), 0];
    }
    const { upright = rows.binned } = rows;
    if (tilt) {
      const problem = { shape, tilt, inputRow: rows.binned.start - firstRow, output: upright };
      await executor.run(tiltKernel, problem, { projections, upright: next });
      [projections, next, shape, firstRow] = [next, projections, uprightShape(problem), 0];
    }
    firstRow += rows.paired.start - upright.start;
    if (paganin) {
      const problem = { shape, filter: paganin, firstRow, outputRows: lengthOf(rows.paired) };
      await executor.run(paganinKernel, problem, { projections, retrieved: next });
      [projections, shape, firstRow] = [next, { ...shape, rows: problem.outputRows }, 0];
    }

    const pairs = divideUp(lengthOf(rows.paired), 2);
    const placing = {
      firstRow,
      pairs,
      angles: lengthOf(held),
      firstFrame: firstFrame - held.start,
    };
    await executor.run(
      attenuationKernel,
      { shape, takeLog, hardening, ...placing },
      { projections, sinograms },
    );
  }

  private async collectDefects(slices: Span, detector: Span): Promise<void> {
    const { binning } = this.recipe;
    await this.defectCounts.fetch({
      source: this.defectsInRow,
      offset: 0,
      bytes: 4 * lengthOf(detector),
      drain: (memory) => {
        const counts = viewSamples('uint32', memory);
        for (let row = slices.start * binning; row < slices.end * binning; row++) {
          this.defects.set(row, counts[row - detector.start]);
        }
        return Promise.resolve();
      },
    });
    const drained = this.defectCounts.drained();
    this.counted = this.counted.then(() => drained);
    // A failure is reported by `finish`, even if no slice comes to wait for this.
    this.counted.catch(() => undefined);
    this.executor.submit((encoder) => encoder.clearBuffer(this.defectsInRow));
  }
}
