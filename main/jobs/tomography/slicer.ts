import { detectorRowsOf, type Recipe, type Scan } from '../../../gpu/tomo/recipe.js';
import { reconstruct, type Reconstruction } from '../../../gpu/tomo/reconstruct.js';
import { MIB, type Span } from '../../common/numbers.js';
import { MEMORY_SHARES, type JobContext } from '../context.js';
import type { ResourceParams } from './fields.js';
import { keptRows } from './kept-rows.js';
import { Stager } from './stager.js';

/** A software device's memory is the host's, and counts towards what a job takes there. */
const DEFAULT_DEVICE_MIB = { hardware: 3072, software: 512 };

/** Makes slices of one scan, within a job's budgets. */
export class Slicer {
  private readonly stager: Stager;

  /** With the scan's `origin`, its rows may be kept for later previews. */
  constructor(
    private readonly context: JobContext,
    private readonly scan: Scan,
    private readonly params: ResourceParams,
    private readonly origin?: readonly unknown[],
  ) {
    this.stager = new Stager(context, scan, params);
  }

  /** Decodes all of `slices` now if that fits, so that later calls for parts of it need not. */
  async prepare(slices: Span, recipe: Recipe): Promise<void> {
    const bands = await this.stager.bandsOf(slices, recipe);
    if (bands.length === 1) await this.stager.stage(slices, recipe);
  }

  /** Gives each slice to `write`. */
  async make(slices: Span, recipe: Recipe, write: Reconstruction['write']): Promise<void> {
    const { context, scan, params, origin } = this;
    const gpu = await context.gpu();
    const deviceMib =
      params.gpuMemory ?? DEFAULT_DEVICE_MIB[gpu.info.software ? 'software' : 'hardware'];
    const budget = {
      deviceBytes: deviceMib * MIB,
      stagingBytes: params.memory * MIB * MEMORY_SHARES.transfers,
    };
    for (const band of await this.stager.bandsOf(slices, recipe)) {
      const rows = detectorRowsOf(band, recipe, scan.projections.height);
      const stage = (): Promise<Scan> => this.stager.stage(band, recipe);
      const report = await reconstruct(gpu, {
        scan: await keptRows(context, scan, origin, rows, stage),
        recipe,
        parts: [band],
        budget,
        write,
        notice: (text) => context.notice(text),
        onRound: (done, total) => context.progress('Iterating', done, total),
        signal: context.signal,
      });
      context.addKernelTimes(report.kernelTimes);
    }
  }
}
