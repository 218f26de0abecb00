// One bin of the gather kernel in float64.
import { sumOf } from '../../../main/common/numbers.js';
import type { Inputs } from '../../core/kernel.js';
import { varianceOf, type Noise } from '../noise.js';
import { isValid, strideOf, type ValidRange } from './batch.js';
import { allowedDeviation } from './outlier.js';

export interface Clipping {
  /** In sigmas. */
  readonly cutoff: number;
  readonly rounds: number;
  /** Whether the sums leave outliers out, or only the background does. */
  readonly clipsSums: boolean;
}

/** Which of a bin's pixels count, and how their variance is known. */
export interface Statistics {
  readonly clipping?: Clipping;
  /** In place of clipping: from 0 to 1, and equal for a single one such as the median. */
  readonly quantiles?: readonly [number, number];
  /** Without it the values are counts. */
  readonly noise?: Noise;
  /** Whether the variance is the pixels' scatter about their mean. */
  readonly measuresScatter?: boolean;
}

interface Listed extends Statistics {
  readonly pixels: number;
  readonly valid: ValidRange;
  readonly hasShares: boolean;
  readonly hasDarks: boolean;
}

interface Member {
  readonly value: number;
  readonly dark: number;
  readonly norm: number;
  readonly share: number;
}

function validMembers(problem: Listed, inputs: Inputs, frame: number, bin: number): Member[] {
  const { frames, starts, members, shares, norms, darks } = inputs;
  return Array.from(members.subarray(starts[bin], starts[bin + 1]), (pixel, place) => ({
    value: frames[frame * strideOf(problem.pixels) + pixel],
    dark: problem.hasDarks ? darks[pixel] : 0,
    norm: norms[pixel],
    share: problem.hasShares ? shares[starts[bin] + place] : 1,
  })).filter(({ value }) => isValid(value, problem.valid));
}

function total(members: readonly Member[], term: (member: Member) => number): number {
  return sumOf(members.map((member) => member.share * term(member)));
}

function normalised({ value, dark, norm }: Member): number {
  return (value - dark) / norm;
}

function withinQuantiles(members: readonly Member[], quantiles: readonly number[]): Member[] {
  const [low, high] = quantiles.map((quantile) => quantile * total(members, ({ norm }) => norm));
  let end = 0;
  return members
    .toSorted((a, b) => normalised(a) - normalised(b))
    .filter(({ share, norm }) => {
      const start = end;
      end += share * norm;
      return (low <= start && end <= high) || (start <= low && high <= end);
    });
}

/** The floats of a bin, in the order of BIN_FIELDS. */
export function binOf(problem: Listed, inputs: Inputs, frame: number, bin: number): number[] {
  const { clipping, quantiles, noise, measuresScatter } = problem;
  const members = validMembers(problem, inputs, frame, bin);
  let kept = members;
  let mean = 0;
  let spread = 0;
  for (let round = 0; clipping && round < clipping.rounds && kept.length > 0; round++) {
    const count = total(kept, () => 1);
    mean = total(kept, normalised) / count;
    spread = Math.sqrt(total(kept, (member) => (normalised(member) - mean) ** 2) / count);
    kept = members.filter(({ value, dark, norm }) => {
      const allowed = allowedDeviation(mean * norm, spread * norm, clipping.cutoff, noise?.gain);
      return Math.abs(value - dark - mean * norm) <= allowed;
    });
  }
  let summed = clipping?.clipsSums ? kept : members;
  if (quantiles) summed = withinQuantiles(members, quantiles);
  const signal = total(summed, ({ value, dark }) => value - dark);
  const weight = total(summed, ({ norm }) => norm);
  const ownVariance = ({ value, dark, norm }: Member): number =>
    measuresScatter
      ? (value - dark - (norm * signal) / weight) ** 2
      : varianceOf(value, dark, noise);
  const variance = total(summed, (member) => member.share * ownVariance(member));
  return [signal, variance, weight, total(summed, () => 1), mean, spread];
}
