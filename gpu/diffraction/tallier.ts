import type { Executor } from '../core/executor.js';
import { DownloadRing } from '../core/staging.js';
import type { ValidRange } from './kernels/batch.js';
import { TALLY_REASONS, tallyKernel, type Reason } from './kernels/tally.js';
import type { LoadedBatch } from './sweep.js';

const DOWNLOADS = 4;
const FRAME_BYTES = 4 * TALLY_REASONS.length;

export type Tally = Record<Reason, number>;

export interface Tallying {
  /** From `maskBits`. */
  readonly masked: Uint32Array;
  /** Gets each frame's before any other sink gets that frame. */
  readonly sink: (frame: number, tally: Tally) => void;
}

/** Counts the pixels that are left out, batch after batch. */
export class Tallier {
  private readonly tallies: GPUBuffer;
  readonly downloads: DownloadRing;

  constructor(
    private readonly executor: Executor,
    private readonly valid: ValidRange,
    private readonly sink: Tallying['sink'],
    private readonly masked: GPUBuffer,
    batchFrames: number,
  ) {
    const bytesEach = batchFrames * FRAME_BYTES;
    this.tallies = executor.arena.buffer('tallies', bytesEach);
    this.downloads = new DownloadRing(executor, { buffers: DOWNLOADS, bytesEach });
  }

  /** Gives the batch, which now counts as checked only once its tallies are handed on. */
  async add(batch: LoadedBatch): Promise<LoadedBatch> {
    const { valid, masked, tallies, downloads } = this;
    const { frames, span, buffer } = batch;
    await this.executor.run(tallyKernel, { ...batch, valid }, { frames: buffer, masked, tallies });
    const drain = (memory: Uint8Array): Promise<void> => {
      for (let place = 0; place < frames; place++) {
        const [low, saturated, marked] = new Uint32Array(memory.buffer, place * FRAME_BYTES, 3);
        this.sink(span.start + place, { low, saturated, marked });
      }
      return Promise.resolve();
    };
    await downloads.fetch({ source: tallies, offset: 0, bytes: frames * FRAME_BYTES, drain });
    const drained = downloads.drained();
    return { ...batch, checked: () => batch.checked().then(() => drained) };
  }
}
