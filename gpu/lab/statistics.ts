// From timing samples to a ratio, its interval and a verdict. All of it works on logarithms, in
// which a change of clock speed is a shift that both sides of a block share.
import { median, quantileOfSorted, sumOf } from '../../main/common/numbers.js';
import { seededRandom } from '../../main/common/random.js';

const RESAMPLES = 2000;
/** This share of the blocks is left out at each end, and with it the outliers. */
const TRIMMED = 0.2;
/** With fewer blocks an interval means little. */
export const FEWEST_BLOCKS = 6;
/** Drift is a change of this much between the first and the last third, well above the noise. */
const DRIFT = { change: 0.03, errors: 3 };

export type Side = 'A' | 'B';
export type Verdict = 'faster' | 'slower' | 'same' | 'inconclusive';

export interface Sample {
  /** Its place among all samples of the session. */
  readonly position: number;
  readonly block: number;
  readonly side: Side;
  readonly launches: number;
  /** For one launch. */
  readonly milliseconds: number;
}

export interface Summary {
  readonly minimum: number;
  readonly lowerQuartile: number;
  readonly median: number;
  readonly upperQuartile: number;
}

export interface Estimate {
  readonly ratio: number;
  /** 95%; null if there are too few blocks. */
  readonly interval: readonly [number, number] | null;
}

export function summarize(samples: readonly Sample[], side: Side): Summary {
  const own = samples.filter((sample) => sample.side === side);
  const sorted = Float64Array.from(own, ({ milliseconds }) => milliseconds).sort();
  const at = (fraction: number): number => quantileOfSorted(sorted, fraction);
  return { minimum: at(0), lowerQuartile: at(0.25), median: at(0.5), upperQuartile: at(0.75) };
}

/** For each block, the mean logarithm of one side's times. */
export function blockLevels(samples: readonly Sample[], side: Side): number[] {
  const blocks: number[][] = [];
  for (const sample of samples) {
    if (sample.side === side) (blocks[sample.block] ??= []).push(Math.log(sample.milliseconds));
  }
  return blocks.map((logs) => sumOf(logs) / logs.length);
}

/** For each block, the logarithm of A's time over B's. */
export function blockRatios(samples: readonly Sample[]): number[] {
  const ofB = blockLevels(samples, 'B');
  return blockLevels(samples, 'A').map((level, block) => level - ofB[block]);
}

/** Sorts `values`. */
function trimmedMean(values: Float64Array): number {
  const cut = Math.floor(TRIMMED * values.length);
  const kept = values.sort().subarray(cut, values.length - cut);
  return kept.reduce((sum, value) => sum + value) / kept.length;
}

/** The trimmed means of resampled values, less that of the values themselves. */
function bootstrapErrors(values: readonly number[], random: () => number): Float64Array {
  const middle = trimmedMean(Float64Array.from(values));
  const drawn = new Float64Array(values.length);
  // Plain percentiles are too close together for few blocks, by about Student's t over z.
  const widening = 1 + 1.7 / (values.length - 2);
  return new Float64Array(RESAMPLES).map(() => {
    for (let draw = 0; draw < drawn.length; draw++)
      drawn[draw] = values[Math.floor(random() * values.length)];
    return widening * (trimmedMean(drawn) - middle);
  });
}

/** The ratio that logarithms stand for; with `divisors`, over that of those independent ones. */
export function estimateRatio(logs: readonly number[], divisors?: readonly number[]): Estimate {
  const middleOf = (values: readonly number[]): number => trimmedMean(Float64Array.from(values));
  const middle = middleOf(logs) - (divisors ? middleOf(divisors) : 0);
  if (Math.min(logs.length, divisors?.length ?? Infinity) < FEWEST_BLOCKS) {
    return { ratio: Math.exp(middle), interval: null };
  }
  const random = seededRandom(logs.length);
  const others = divisors && bootstrapErrors(divisors, random);
  const errors = bootstrapErrors(logs, random)
    .map((error, index) => error - (others?.[index] ?? 0))
    .sort();
  const end = (fraction: number): number => Math.exp(middle + quantileOfSorted(errors, fraction));
  return { ratio: Math.exp(middle), interval: [end(0.025), end(0.975)] };
}

/** Half of the interval's width, relative to the ratio. */
export function precisionOf({ interval }: Estimate): number {
  return interval ? Math.sqrt(interval[1] / interval[0]) - 1 : Infinity;
}

/** Of B, where the ratio is A's time over B's. A difference within `margin` is none. */
export function verdictOf({ ratio, interval }: Estimate, margin: number): Verdict {
  if (!interval) return 'inconclusive';
  const [low, high] = interval;
  if (low >= 1 / (1 + margin) && high <= 1 + margin) return 'same';
  if (low > 1 && ratio > 1 + margin) return 'faster';
  if (high < 1 && ratio < 1 / (1 + margin)) return 'slower';
  return 'inconclusive';
}

/** How much slower the last third of the blocks was than the first, if that is drift; else null. */
export function driftOf(samples: readonly Sample[]): number | null {
  const ofB = blockLevels(samples, 'B');
  const levels = blockLevels(samples, 'A').map((level, block) => (level + ofB[block]) / 2);
  if (levels.length < FEWEST_BLOCKS) return null;
  const third = Math.floor(levels.length / 3);
  const change = median(levels.slice(-third)) - median(levels.slice(0, third));
  // Steps between neighbours measure the noise whatever the trend is. For normal noise, the
  // difference of two such medians has a standard error of 1.86 median steps over root n.
  const step = median(levels.slice(1).map((level, block) => Math.abs(level - levels[block])));
  const error = (1.86 * step) / Math.sqrt(third);
  return Math.abs(change) > Math.max(DRIFT.change, DRIFT.errors * error)
    ? Math.expm1(change)
    : null;
}
