// One pass over the slabs of a parallel beam, with reading, computing and writing overlapped.
import { cutAligned, divideUp, roundDown, type Span } from '../../main/common/numbers.js';
import { allFinished, Pool, Tasks } from '../../main/common/pool.js';
import type { DeviceInfo } from '../core/device-info.js';
import type { Executor } from '../core/executor.js';
import { sinogramPairBytes } from './geometry.js';
import { SinogramLoader } from './sinogram-loader.js';
import { planSlabs, type SlabPlan } from './slab-plan.js';
import { SliceMaker } from './slice-maker.js';
import {
  isDone,
  SliceWriter,
  type Attempt,
  type Progress,
  type Reconstruction,
} from './slice-writer.js';

/** Cuts slices into runs of so many pairs, splitting none. */
function cutAtPairs(slices: Span, pairs: number): Span[] {
  return cutAligned(slices, 2 * pairs, 2);
}

function pairsIn(span: Span): number {
  return divideUp(span.end - roundDown(span.start, 2), 2);
}

async function makeSlabs(
  executor: Executor,
  job: Reconstruction,
  plan: SlabPlan,
  progress: Progress,
): Promise<void> {
  const loader = new SinogramLoader(executor, job.scan, job.recipe, plan, progress.defects);
  const maker = new SliceMaker(executor, job.recipe, plan.batchPairs);
  const writer = new SliceWriter(executor, job, plan, progress);
  const makeSlices = async (slab: Span, sinograms: GPUBuffer): Promise<void> => {
    const counted = loader.defectsCounted();
    for (const batch of cutAtPairs(slab, plan.batchPairs)) {
      const firstSlice = roundDown(batch.start, 2);
      const firstPair = (firstSlice - roundDown(slab.start, 2)) / 2;
      const source = await maker.make(sinograms, firstPair, pairsIn(batch));
      const { residuals } = maker;
      const residualsOf = (slice: number): number[] | undefined => residuals?.[slice - firstSlice];
      await writer.send(batch, { source, firstSlice, counted, residualsOf });
    }
  };

  const slabs = job.parts
    .flatMap((part) => cutAtPairs(part, plan.slabPairs))
    .filter((slab) => !isDone(job, progress, slab));
  const slabBytes = plan.slabPairs * sinogramPairBytes(job.recipe.geometry);
  const free = new Pool(plan.slabs, () => executor.arena.buffer('slab', slabBytes));
  const tasks = new Tasks();
  try {
    let previous = Promise.resolve();
    for (const slab of slabs) {
      const sinograms = await free.take();
      tasks.throwIfFailed();
      await loader.send(slab, sinograms);
      previous = Promise.all([previous, loader.submitted()])
        .then(() => makeSlices(slab, sinograms))
        .finally(() => free.give(sinograms));
      tasks.add(previous);
    }
    await tasks.finish();
    await allFinished([writer.finish(), loader.finish()]);
  } finally {
    await tasks.idle();
    await Promise.all([loader.idle(), writer.idle()]);
  }
}

export function inParallelSlabs(job: Reconstruction, device: DeviceInfo): Attempt {
  const { scan, recipe, parts, budget } = job;
  const plan = planSlabs(scan, recipe, Math.max(...parts.map(pairsIn)), device, budget);
  const leaner = recipe.method === 'dfi' && !recipe.variant ? '--variant gather, ' : '';
  const remedy = `Close other programs that use it, or use ${leaner}--bin or --roi.`;
  return {
    deviceBytes: plan.deviceBytes,
    slabRows: 2 * plan.slabPairs,
    whyNoSmaller: plan.slabPairs === 1 ? `Not even two slices fit. ${remedy}` : undefined,
    run: (executor, progress) => makeSlabs(executor, job, plan, progress),
  };
}
