import { clamp, nextPowerOfTwo, sumOf } from '../../../main/common/numbers.js';
import { sampleTypeCode } from '../../../main/common/samples.js';
import { keepingLatest, type Inputs, type Kernel, type Variant } from '../../core/kernel.js';
import type { BinLists } from '../bin-lists.js';
import {
  batchBytes,
  batchParams,
  isValid,
  strideOf,
  type Batch,
  type ValidRange,
} from './batch.js';
import { EXAMPLE_VALID, exampleBatch, exampleBins, exampleFrame, exampleMap } from './examples.js';
import { allowedDeviation } from './outlier.js';

/** The floats of a bin, as in gather.wgsl. */
export const BIN_FIELDS = { signal: 0, variance: 1, norm: 2, count: 3, mean: 4, spread: 5 };
export const BIN_FLOATS = 6;

const MEMBERS_PER_LANE = 16;

export interface Clipping {
  /** In sigmas. */
  readonly cutoff: number;
  readonly rounds: number;
  /** Whether the sums leave outliers out, or only the background does. */
  readonly clipsSums: boolean;
}

export interface GatherProblem extends Batch {
  readonly bins: number;
  /** The length of all lists together. */
  readonly entries: number;
  readonly valid: ValidRange;
  readonly hasShares: boolean;
  readonly hasDarks: boolean;
  readonly clipping?: Clipping;
}

function operationsOf({ frames, entries, bins, clipping }: GatherProblem): number {
  return frames * (entries + 32 * bins) * 40 * (2 + (clipping?.rounds ?? 0));
}

function variant(
  name: string,
  lanesFor: (problem: GatherProblem) => number,
): Variant<GatherProblem> {
  return {
    name,
    // A pixel just at the cutoff may be clipped on one side only.
    tolerance: 1e-5,
    supports: () => true,
    plan(problem) {
      const { frames, bins, hasShares, hasDarks, clipping } = problem;
      const { cutoff = 0, rounds = 0, clipsSums = false } = clipping ?? {};
      return {
        passes: [
          {
            shader: 'diffraction/gather.wgsl',
            constants: {
              SAMPLE_TYPE: sampleTypeCode(problem.type),
              LANES: lanesFor(problem),
              HAS_SHARES: Number(hasShares),
              HAS_DARKS: Number(hasDarks),
              CLIPS_SUMS: Number(clipsSums),
            },
            params: { ...batchParams(problem, problem.valid), bins, frames, rounds, cutoff },
            // What is not read must still be bound.
            bind: { shares: hasShares ? 'shares' : 'norms', darks: hasDarks ? 'darks' : 'norms' },
            workgroups: frames * bins,
            operations: operationsOf(problem),
          },
        ],
      };
    },
  };
}

interface Member {
  readonly value: number;
  readonly dark: number;
  readonly norm: number;
  readonly share: number;
}

function validMembers(
  problem: GatherProblem,
  inputs: Inputs,
  frame: number,
  bin: number,
): Member[] {
  const { frames, starts, members, shares, norms, darks } = inputs;
  return Array.from(members.subarray(starts[bin], starts[bin + 1]), (pixel, place) => ({
    value: frames[frame * strideOf(problem.pixels) + pixel],
    dark: problem.hasDarks ? darks[pixel] : 0,
    norm: norms[pixel],
    share: problem.hasShares ? shares[starts[bin] + place] : 1,
  })).filter(({ value }) => isValid(value, problem.valid));
}

function binOf(members: readonly Member[], clipping: Clipping | undefined): number[] {
  const total = (some: readonly Member[], term: (member: Member) => number): number =>
    sumOf(some.map((member) => member.share * term(member)));
  const normalised = ({ value, dark, norm }: Member): number => (value - dark) / norm;

  let kept = members;
  let mean = 0;
  let spread = 0;
  for (let round = 0; clipping && round < clipping.rounds && kept.length > 0; round++) {
    const count = total(kept, () => 1);
    mean = total(kept, normalised) / count;
    spread = Math.sqrt(total(kept, (member) => (normalised(member) - mean) ** 2) / count);
    kept = members.filter(({ value, dark, norm }) => {
      const allowed = allowedDeviation(mean * norm, spread * norm, clipping.cutoff);
      return Math.abs(value - dark - mean * norm) <= allowed;
    });
  }
  const summed = clipping?.clipsSums ? kept : members;
  return [
    total(summed, ({ value, dark }) => value - dark),
    total(summed, ({ value, share }) => share * Math.max(value, 1)),
    total(summed, ({ norm }) => norm),
    total(summed, () => 1),
    mean,
    spread,
  ];
}

/** Frames of any type to sums by bin, and each bin's background, from lists of the bins' pixels. */
export const gatherKernel: Kernel<GatherProblem> = {
  name: 'gather',
  unit: 'pixels',
  softwareVariant: 'four-lanes',

  variants: [
    variant('workgroup-per-bin', ({ entries, bins }) =>
      clamp(nextPowerOfTwo(entries / bins / MEMBERS_PER_LANE), 32, 256),
    ),
    variant('four-lanes', () => 4),
  ],

  output: ({ frames, bins }) => ({
    name: 'bins',
    type: 'float32',
    length: frames * bins * BIN_FLOATS,
  }),

  inputTypes: ({ type }) => ({ frames: type, starts: 'uint32', members: 'uint32' }),
  sizeOf: ({ pixels }) => Math.sqrt(pixels),

  work(problem) {
    const { frames, entries } = problem;
    const bytes = batchBytes(problem) + 8 * entries;
    const operations = frames * entries * (10 + 12 * (problem.clipping?.rounds ?? 0));
    return { items: frames * problem.pixels, bytes, operations };
  },

  example(size) {
    const { lists, norms } = exampleMap(size, { rings: false, lists: true });
    const { starts, members } = lists as BinLists;
    return {
      problem: {
        ...exampleBatch(size),
        bins: exampleBins(size),
        entries: members.length,
        valid: EXAMPLE_VALID,
        hasShares: false,
        hasDarks: false,
        clipping: { cutoff: 5, rounds: 3, clipsSums: false },
      },
      inputs: { frames: exampleFrame(size, true), starts, members, norms },
    };
  },

  twin(problem, inputs) {
    const binAt = keepingLatest((index) => {
      const frame = Math.floor(index / problem.bins);
      return binOf(validMembers(problem, inputs, frame, index % problem.bins), problem.clipping);
    });
    return (index) => binAt(Math.floor(index / BIN_FLOATS))[index % BIN_FLOATS];
  },
};
