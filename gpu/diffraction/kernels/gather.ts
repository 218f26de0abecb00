import { clamp, nextPowerOfTwo } from '../../../main/common/numbers.js';
import { sampleTypeCode } from '../../../main/common/samples.js';
import { keepingLatest, type Kernel, type Variant } from '../../core/kernel.js';
import type { BinLists } from '../bin-lists.js';
import { batchBytes, batchParams, type Batch, type ValidRange } from './batch.js';
import {
  EXAMPLE_VALID,
  exampleBatch,
  exampleBins,
  exampleFrame,
  exampleMap,
  repeatedFrame,
} from './examples.js';
import { binOf, type Statistics } from './gather-reference.js';

/** The floats of a bin, as in gather.wgsl. */
export const BIN_FIELDS = { signal: 0, variance: 1, norm: 2, count: 3, mean: 4, spread: 5 };
export const BIN_FLOATS = 6;

const MEMBERS_PER_LANE = 16;

export type { Clipping } from './gather-reference.js';

export interface GatherProblem extends Batch, Statistics {
  readonly bins: number;
  /** The length of all lists together. */
  readonly entries: number;
  readonly valid: ValidRange;
  readonly hasShares: boolean;
  readonly hasDarks: boolean;
  /** Leaves the sums at 0. */
  readonly isForBackground?: boolean;
}

function operationsOf(problem: GatherProblem): number {
  const { frames, entries, bins, clipping, quantiles, measuresScatter } = problem;
  const passes = (measuresScatter ? 4 : 2) + (clipping?.rounds ?? 0) + (quantiles ? 8 : 0);
  return frames * (entries + (quantiles ? 256 : 32) * bins) * 40 * passes;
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
      const { frames, bins, hasShares, hasDarks, clipping, noise, quantiles } = problem;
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
              // A user's copy of the shader may lack these.
              ...(noise && { HAS_NOISE: 1 }),
              ...(quantiles && { HAS_QUANTILES: 1 }),
              ...(problem.isForBackground && { HAS_SUMS: 0 }),
              ...(problem.measuresScatter && { MEASURES_SCATTER: 1 }),
            },
            params: {
              ...batchParams(problem, problem.valid),
              bins,
              frames,
              rounds,
              cutoff,
              gain: noise?.gain ?? 1,
              varianceFloor: noise?.floor ?? 0,
              quantiles: quantiles ?? [0, 1],
            },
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
  inBatch: repeatedFrame,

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
      const floats = binOf(problem, inputs, frame, index % problem.bins);
      return problem.isForBackground ? floats.fill(0, 0, BIN_FIELDS.mean) : floats;
    });
    return (index) => binAt(Math.floor(index / BIN_FLOATS))[index % BIN_FLOATS];
  },
};
