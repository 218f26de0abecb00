// Decides in which order, and for how long, two sides are timed. It knows nothing of devices.
import {
  blockRatios,
  driftOf,
  estimateRatio,
  FEWEST_BLOCKS,
  precisionOf,
  type Sample,
  type Side,
} from './statistics.js';

/** An interval from fewer blocks is too often narrow by luck to stop on. */
export const FIRST_CHECK = 20;
export const CHECK_GROWTH = 1.3;
export const MAX_BLOCKS = 5000;
/** Slow kernels may take this many times the limit, to reach the fewest blocks that tell anything. */
const OVERTIME = 3;
/** A series is dropped only if this many times its length is left, so that the next is as precise. */
const ROOM_FOR_ANOTHER = 2;

/** A steady trend falls equally on both sides in either order. */
const ORDERS: readonly (readonly Side[])[] = [
  ['A', 'B', 'B', 'A'],
  ['B', 'A', 'A', 'B'],
];

export type Measurement = Pick<Sample, 'launches' | 'milliseconds'>;

export interface Stopping {
  /** The half-width of the interval, relative to the ratio, that is enough. */
  readonly precision: number;
  readonly seconds: number;
}

export interface Sampler {
  /** Times the sides in this order. */
  measure(order: readonly Side[]): Promise<Measurement[]>;
  random(): number;
  /** Since sampling began. */
  seconds(): number;
}

export interface Sampling {
  readonly samples: readonly Sample[];
  readonly stoppedBy: 'precision' | 'time';
  /** Those before `samples`, which were dropped since they drifted. */
  readonly unsettledBlocks?: number;
}

/** Adds a block to `samples`. */
export async function sampleBlock(sampler: Sampler, samples: Sample[]): Promise<void> {
  const order = ORDERS[Math.floor(sampler.random() * ORDERS.length)];
  const block = samples.length / order.length;
  for (const [place, measurement] of (await sampler.measure(order)).entries()) {
    samples.push({ position: samples.length, block, side: order[place], ...measurement });
  }
}

/** Stops on the interval's width or on time, and never looks at where the interval lies. */
async function sampleSeries(sampler: Sampler, { precision, seconds }: Stopping): Promise<Sampling> {
  const samples: Sample[] = [];
  let nextCheck = FIRST_CHECK;
  for (let blocks = 1; ; blocks++) {
    await sampleBlock(sampler, samples);
    if (blocks >= nextCheck) {
      if (precisionOf(estimateRatio(blockRatios(samples))) <= precision)
        return { samples, stoppedBy: 'precision' };
      nextCheck = Math.ceil(CHECK_GROWTH * blocks);
    }
    const limit = blocks < FEWEST_BLOCKS ? OVERTIME * seconds : seconds;
    if (sampler.seconds() >= limit || blocks === MAX_BLOCKS) return { samples, stoppedBy: 'time' };
  }
}

/**
 * A series that drifts was begun before the device had settled. While there is time for another,
 * it counts as more warming up. Drift is judged on both sides together, so the ratio plays no part.
 */
export async function sampleBlocks(sampler: Sampler, stopping: Stopping): Promise<Sampling> {
  let unsettledBlocks = 0;
  for (;;) {
    const began = sampler.seconds();
    const series = await sampleSeries(sampler, stopping);
    const ended = sampler.seconds();
    const hasTime = stopping.seconds - ended >= ROOM_FOR_ANOTHER * (ended - began);
    if (series.stoppedBy === 'time' || !hasTime || driftOf(series.samples) === null) {
      return { ...series, unsettledBlocks };
    }
    unsettledBlocks += series.samples.length / ORDERS[0].length;
  }
}
