import type { Buffers, Executor } from '../core/executor.js';
import { chooseVariant, type Kernel } from '../core/kernel.js';
import { DownloadRing } from '../core/staging.js';
import { binCount } from './binning.js';
import type { Batch, ValidRange } from './kernels/batch.js';
import { BIN_FLOATS, gatherKernel, type GatherProblem } from './kernels/gather.js';
import type { Statistics } from './kernels/gather-reference.js';
import { integrateKernel, ringWords, type IntegrateProblem } from './kernels/integrate.js';
import type { MapOutline, PixelMap } from './pixel-map.js';
import { emptyProfile, readBinSums, readRingSums, type Profile } from './profiles.js';
import type { LoadedBatch, Sweep } from './sweep.js';

const DOWNLOADS = 4;

/** Gets the frames in order. The profile is its to change, but only until it resolves. */
export type ProfileSink = (frame: number, profile: Profile) => Promise<void> | void;

export interface Integration<Map = PixelMap> extends Statistics {
  /** With lists the gather kernel is used; without, the integrate kernel. */
  readonly map: Map;
  /** Of the kernel that is used. */
  readonly variant?: string;
  /** Without one, only the rings' backgrounds are wanted. */
  readonly sink?: ProfileSink;
  /** Set if its profiles need their `norm`. */
  readonly keepsNorm?: boolean;
}

/** What one frame's sums take on the device. */
export function sumBytes({ binning, lists }: MapOutline, hasLists = lists !== undefined): number {
  return 4 * (hasLists ? BIN_FLOATS * binCount(binning) : ringWords(binCount(binning)));
}

/** Integrates batch after batch, and hands the profiles on in order. */
export class Integrator {
  /** The latest batch's sums. */
  readonly sums: GPUBuffer;
  private readonly downloads: DownloadRing;
  private readonly profile: Profile;
  private delivered: Promise<void> = Promise.resolve();

  /** `tables` holds the map, and the dark if there is one. */
  constructor(
    private readonly executor: Executor,
    private readonly sweep: Sweep,
    private readonly valid: ValidRange,
    private readonly integration: Integration<MapOutline>,
    private readonly tables: Buffers,
    batchFrames: number,
  ) {
    const bytesEach = batchFrames * sumBytes(integration.map);
    this.sums = executor.arena.buffer('sums', bytesEach);
    this.downloads = new DownloadRing(executor, { buffers: DOWNLOADS, bytesEach });
    const bins = binCount(integration.map.binning);
    const norm = integration.keepsNorm ? new Float64Array(bins) : undefined;
    this.profile = { ...emptyProfile(bins), norm };
  }

  /** Starts to hand on the profiles of the batch that was last launched. */
  async collect(batch: LoadedBatch): Promise<void> {
    const { map, sink } = this.integration;
    if (!sink) return;
    // Downloads arrive in any order, so each waits for the one before it.
    const before = this.delivered;
    await this.downloads.fetch({
      source: this.sums,
      offset: 0,
      bytes: batch.frames * sumBytes(map),
      drain: (memory) => before.then(() => this.deliver(batch, memory, sink)),
    });
    this.delivered = this.downloads.drained();
  }

  finish(): Promise<void> {
    return this.downloads.finish();
  }

  idle(): Promise<void> {
    return this.downloads.idle();
  }

  /** Begins to compile for such batches. */
  expect(batch: Batch): void {
    const { kernel, problem } = this.stepFor(batch);
    this.executor.expect(kernel, problem, this.integration.variant);
  }

  launch(batch: LoadedBatch): Promise<void> {
    const { executor, tables, sums } = this;
    const { kernel, problem } = this.stepFor(batch);
    const chosen = chooseVariant(kernel, executor.gpu.info, problem, this.integration.variant);
    const buffers = { ...tables, frames: batch.buffer, [kernel.output(problem).name]: sums };
    return executor.run(kernel, problem, buffers, chosen);
  }

  private stepFor({ frames, pixels, type }: Batch): { kernel: Kernel<unknown>; problem: unknown } {
    const { tables, valid } = this;
    const { map, sink, clipping, quantiles, noise, measuresScatter } = this.integration;
    const shape = { frames, pixels, type, bins: binCount(map.binning) };
    if (!map.lists) {
      const problem: IntegrateProblem = { ...shape, highest: Math.floor(valid.highest) };
      return { kernel: integrateKernel, problem };
    }
    const problem: GatherProblem = {
      ...shape,
      valid,
      clipping,
      quantiles,
      noise,
      measuresScatter,
      entries: map.lists.members.length,
      hasShares: 'shares' in tables,
      hasDarks: 'darks' in tables,
      isForBackground: !sink,
    };
    return { kernel: gatherKernel, problem };
  }

  private async deliver(batch: LoadedBatch, memory: Uint8Array, sink: ProfileSink): Promise<void> {
    const { map } = this.integration;
    const { span } = batch;
    const words = sumBytes(map) / 4;
    await batch.checked();
    for (let frame = span.start; frame < span.end; frame++) {
      const offset = (frame - span.start) * sumBytes(map);
      if (map.totals) {
        readRingSums(new Uint32Array(memory.buffer, offset, words), map.totals, this.profile);
      } else {
        const floats = new Float32Array(memory.buffer, offset, words);
        readBinSums(floats, this.profile, () => this.sweep.nameOf(frame));
      }
      await sink(frame, this.profile);
    }
  }
}
