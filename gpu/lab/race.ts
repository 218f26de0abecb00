// Times many contenders against one baseline, and stops timing those that have clearly lost. It
// knows nothing of devices.
import { CHECK_GROWTH, FIRST_CHECK, MAX_BLOCKS, sampleBlock } from './sampling.js';
import type { Sampler, Stopping } from './sampling.js';
import {
  blockRatios,
  estimateRatio,
  FEWEST_BLOCKS,
  precisionOf,
  type Estimate,
  type Sample,
} from './statistics.js';

export interface Placing extends Estimate {
  /** The baseline is side A. */
  readonly samples: readonly Sample[];
  readonly isDropped: boolean;
}

interface Runner {
  readonly sampler: Sampler;
  readonly samples: Sample[];
  estimate: Estimate;
}

/** Those whose interval is not wholly below another's, by more than the margin. */
function stillInReach(field: readonly Runner[], margin: number): Runner[] {
  const endsOf = ({ estimate }: Runner): readonly number[] => estimate.interval ?? [0, Infinity];
  const bar = Math.max(...field.map((runner) => endsOf(runner)[0])) / (1 + margin);
  return field.filter((runner) => endsOf(runner)[1] >= bar);
}

/**
 * Each sampler has the baseline as A and a contender as B. They take turns, a block each. The time
 * limit counts from when all have the fewest blocks that an interval needs.
 */
export async function race(
  samplers: readonly Sampler[],
  { precision, seconds, margin }: Stopping & { readonly margin: number },
): Promise<Placing[]> {
  const runners = samplers.map((sampler): Runner => {
    return { sampler, samples: [], estimate: { ratio: NaN, interval: null } };
  });
  let field = runners;
  let nextCheck = FEWEST_BLOCKS;
  let deadline = Infinity;
  for (let blocks = 1; field.length > 0; blocks++) {
    for (const { sampler, samples } of field) await sampleBlock(sampler, samples);
    const now = field[0].sampler.seconds();
    if (blocks === FEWEST_BLOCKS) deadline = now + seconds;
    const isOver = now >= deadline || blocks === MAX_BLOCKS;
    if (blocks < nextCheck && !isOver) continue;

    nextCheck = Math.ceil(CHECK_GROWTH * blocks);
    for (const runner of field) runner.estimate = estimateRatio(blockRatios(runner.samples));
    field = stillInReach(field, margin);
    const isSettled =
      blocks >= FIRST_CHECK && field.every(({ estimate }) => precisionOf(estimate) <= precision);
    if (isOver || isSettled || field.length === 1) break;
  }
  return runners.map((runner) => ({
    ...runner.estimate,
    samples: runner.samples,
    isDropped: !field.includes(runner),
  }));
}
