import { packFlags } from '../../../main/common/flags.js';
import { divideUp } from '../../../main/common/numbers.js';
import { sampleTypeCode } from '../../../main/common/samples.js';
import {
  ITEM_THREADS,
  keepingLatest,
  memoized,
  onlyVariant,
  threadPerItem,
  type Kernel,
} from '../../core/kernel.js';
import {
  batchBytes,
  batchParams,
  isValid,
  keysOf,
  strideOf,
  type Batch,
  type ValidRange,
} from './batch.js';
import { exampleBatch, exampleFrame } from './examples.js';

/** As in tally.wgsl. */
const PIXELS_EACH = 32;
export const TALLY_REASONS = ['low', 'saturated', 'marked'] as const;

/** Too low, saturated, or marked: not a number, a dummy, or beyond the saturated values. */
export type Reason = (typeof TALLY_REASONS)[number];

interface TallyProblem extends Batch {
  readonly valid: ValidRange;
}

/** Why a value is left out; undefined if it is not. */
export function reasonFor(value: number, valid: ValidRange): Reason | undefined {
  if (isValid(value, valid)) return undefined;
  const { lowest, highest, dummy, lastSaturated = highest } = valid;
  if (!Number.isFinite(value) || (dummy && value >= dummy[0] && value <= dummy[1])) return 'marked';
  if (value < lowest) return 'low';
  return value <= lastSaturated ? 'saturated' : 'marked';
}

const bitsOf = memoized((mask: Uint8Array) => {
  const bits = new Uint32Array(divideUp(mask.length, 32));
  packFlags(mask, bits);
  return bits;
});

/** A mask with a bit for each pixel. Neither may be changed afterwards. */
export function maskBits(mask: Uint8Array | undefined, pixels: number): Uint32Array {
  return mask ? bitsOf(mask) : new Uint32Array(divideUp(pixels, 32));
}

/** Frames to the numbers of their unmasked pixels that are left out, by reason. */
export const tallyKernel: Kernel<TallyProblem> = {
  name: 'tally',
  unit: 'pixels',

  variants: onlyVariant('valid-first', 0, (problem) => {
    const { frames, pixels, type, valid } = problem;
    const { lowest, highest, lastSaturated = highest } = valid;
    const common = {
      shader: 'diffraction/tally.wgsl' as const,
      constants: { SAMPLE_TYPE: sampleTypeCode(type) },
      params: {
        ...batchParams(problem, valid),
        frames,
        pixels,
        // Each overlaps the valid keys by one, which never gets that far.
        lowKeys: keysOf(type, [-Infinity, lowest]),
        saturatedKeys: keysOf(type, [highest, lastSaturated]),
      },
    };
    const padded = frames * strideOf(pixels);
    return {
      passes: [
        { ...common, entry: 'clear', ...threadPerItem(TALLY_REASONS.length * frames, 1) },
        { ...common, workgroups: padded / (PIXELS_EACH * ITEM_THREADS), operations: 10 * padded },
      ],
    };
  }),

  output: ({ frames }) => ({
    name: 'tallies',
    type: 'uint32',
    length: TALLY_REASONS.length * frames,
  }),

  inputTypes: ({ type }) => ({ frames: type, masked: 'uint32' }),

  work(problem) {
    const items = problem.frames * problem.pixels;
    return { items, bytes: batchBytes(problem), operations: items };
  },

  example(size) {
    const mask = new Uint8Array(size * size).fill(1, 0, size);
    return {
      problem: { ...exampleBatch(size), valid: { lowest: 0, highest: 30, lastSaturated: 100 } },
      inputs: { frames: exampleFrame(size, true), masked: maskBits(mask, mask.length) },
    };
  },

  twin({ pixels, valid }, { frames, masked }) {
    const countsOf = keepingLatest((frame) => {
      const counts = TALLY_REASONS.map(() => 0);
      for (let pixel = 0; pixel < pixels; pixel++) {
        const reason = reasonFor(frames[frame * strideOf(pixels) + pixel], valid);
        const isMasked = (masked[pixel >> 5] >>> (pixel & 31)) & 1;
        if (reason && !isMasked) counts[TALLY_REASONS.indexOf(reason)]++;
      }
      return counts;
    });
    const { length } = TALLY_REASONS;
    return (index) => countsOf(Math.floor(index / length))[index % length];
  },
};
