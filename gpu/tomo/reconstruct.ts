import { OutOfMemoryError } from '../../main/common/errors.js';
import { indicesOf, sumOf } from '../../main/common/numbers.js';
import type { Gpu } from '../core/device.js';
import { withExecutor } from '../core/executor.js';
import type { KernelTime } from '../core/timer.js';
import { inConeSlabs } from './cone/slabs.js';
import { asWholeVolume } from './cone/whole-volume.js';
import { inParallelSlabs } from './parallel-slabs.js';
import type { Attempt, Progress, Reconstruction } from './slice-writer.js';

export type { Reconstruction };

export interface ReconstructionReport {
  /** Samples in the slices' own rows that had no usable value. */
  readonly defects: number;
  readonly kernelTimes: KernelTime[];
}

function attemptAt(job: Reconstruction, { info }: Gpu): Attempt {
  const { beam, iteration } = job.recipe;
  if (!beam) return inParallelSlabs(job, info);
  return iteration ? asWholeVolume(job, beam, iteration, info) : inConeSlabs(job, beam, info);
}

function defectsIn({ parts, recipe: { binning } }: Reconstruction, { defects }: Progress): number {
  const rows = parts.flatMap(({ start, end }) =>
    indicesOf({ start: start * binning, end: end * binning }),
  );
  return sumOf(rows.map((row) => defects.get(row) ?? 0));
}

/** Streams a scan through the device. Out of memory, it goes on with slabs of half the size. */
export async function reconstruct(gpu: Gpu, job: Reconstruction): Promise<ReconstructionReport> {
  const progress: Progress = { written: new Set(), defects: new Map() };
  let { budget } = job;
  for (;;) {
    const attempt = attemptAt({ ...job, budget }, gpu);
    try {
      const kernelTimes = await withExecutor(gpu, job.signal, async (executor) => {
        await attempt.run(executor, progress);
        return executor.timer.collect();
      });
      return { defects: defectsIn(job, progress), kernelTimes };
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
      if (attempt.whyNoSmaller)
        throw new OutOfMemoryError(`${error.message} ${attempt.whyNoSmaller}`);
      job.notice?.(`${error.message} Going on with slabs of fewer than ${attempt.slabRows} rows.`);
      budget = { deviceBytes: attempt.deviceBytes / 2, stagingBytes: budget.stagingBytes / 2 };
    }
  }
}
