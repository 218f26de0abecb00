// The kernels that turn each pixel's bin into the forms of a map that integration reads.
import { clamp, divideUp, indicesOf, upTo } from '../../../main/common/numbers.js';
import { onlyVariant, threadPerItem, type Kernel, type Pass } from '../../core/kernel.js';
import { NO_BIN } from '../bin-finder.js';
import { BinListBuilder } from '../bin-lists.js';
import { NO_RING } from './batch.js';
import { exampleBins, exampleMap } from './examples.js';
import { BINS_UNIT, integrateKernel, ringVariant, type IntegrateProblem } from './integrate.js';

/** As in sort.wgsl. */
const CHUNK_THREADS = 32;
/** Longer chunks take a thread longer, and more of them take longer to add up. */
const CHUNKS = { most: 4096, leastLength: 256 };
const DIGIT_BITS = { least: 8, most: 11 };
const EXAMPLE_VERDICTS = 100;

export interface SettleProblem {
  /** With the padding. */
  readonly stride: number;
  readonly verdicts: number;
}

export interface SortProblem {
  readonly pixels: number;
  readonly bins: number;
}

function examplePixelBins(size: number): Int32Array {
  const { rings = [] } = exampleMap(size, { rings: true, lists: false });
  return Int32Array.from(rings).map((ring) => (ring === NO_RING ? NO_BIN : ring));
}

/** It also changes `pixelBins`. The rings are of no use if there are more bins than 16 bits hold. */
export const settleKernel: Kernel<SettleProblem> = {
  name: 'settle-bins',
  unit: 'pixels',
  checkedOutputs: 2 ** 16,

  variants: onlyVariant('per-pixel', 0, ({ stride, verdicts }) => {
    const common = { shader: 'diffraction/map/settle.wgsl', params: { verdicts } } as const;
    return {
      passes: [
        { ...common, entry: 'settle', ...threadPerItem(verdicts, 4) },
        { ...common, entry: 'pack', ...threadPerItem(stride / 2, 8) },
      ],
    };
  }),

  output: ({ stride }) => ({ name: 'rings', type: 'uint16', length: stride }),
  inputTypes: () => ({ pixelBins: 'int32', verdicts: 'int32' }),
  work: ({ stride }) => ({ items: stride, bytes: 6 * stride, operations: stride }),

  example(size) {
    const pixelBins = examplePixelBins(size);
    const verdicts = indicesOf(upTo(EXAMPLE_VERDICTS)).flatMap((at) => [7 * at, at - 1]);
    return {
      problem: { stride: pixelBins.length, verdicts: EXAMPLE_VERDICTS },
      inputs: { pixelBins, verdicts: Int32Array.from(verdicts) },
    };
  },

  twin(problem, { pixelBins, verdicts }) {
    const settled = pixelBins.slice();
    for (let at = 0; at < problem.verdicts; at++) settled[verdicts[2 * at]] = verdicts[2 * at + 1];
    return (pixel) => Math.min(settled[pixel] >>> 0, NO_RING);
  },
};

/** It gives the sums that `integrate` gives for one frame that has no valid pixel. */
export const totalsKernel: Kernel<IntegrateProblem> = {
  name: 'ring-totals',
  unit: 'pixels',
  checkedOutputs: Infinity,
  variants: [
    ringVariant('per-pixel-atomics', 'diffraction/map/totals.wgsl', { binsUnit: BINS_UNIT }),
  ],
  output: (problem) => integrateKernel.output(problem),
  inputTypes: () => ({ rings: 'uint16' }),
  work: ({ pixels }) => ({ items: pixels, bytes: 6 * pixels, operations: pixels }),

  example(size) {
    const { rings = new Uint16Array(), norms } = exampleMap(size, { rings: true, lists: false });
    const problem = totalsProblem(size * size, exampleBins(size));
    return { problem, inputs: { rings, norms } };
  },

  twin: (problem, inputs) =>
    integrateKernel.twin(problem, { ...inputs, frames: new Int8Array(problem.pixels).fill(-1) }),
};

export function totalsProblem(pixels: number, bins: number): IntegrateProblem {
  return { frames: 1, pixels, type: 'int8', bins, highest: 0 };
}

/** Its output is every pixel in the order of the bins, and then the bins' starts. */
export const sortKernel: Kernel<SortProblem> = {
  name: 'sort-pixels',
  unit: 'pixels',
  checkedOutputs: 2 ** 16,

  variants: onlyVariant('radix', 0, ({ pixels, bins }) => {
    // The number of bins itself is the key of a pixel without one.
    const keyBits = 32 - Math.clz32(bins);
    const rounds = divideUp(keyBits, DIGIT_BITS.most);
    const bits = Math.max(divideUp(keyBits, rounds), DIGIT_BITS.least);
    const chunks = clamp(Math.floor(pixels / CHUNKS.leastLength), 1, CHUNKS.most);
    const digits = 2 ** bits;
    const shape = { pixels, bins, chunks, chunkLength: divideUp(pixels, chunks), digits };
    const shader = 'diffraction/map/sort.wgsl';
    const byChunk = { workgroups: divideUp(chunks, CHUNK_THREADS), operations: 40 * pixels };
    const targetOf = (round: number): string => ((rounds - round) % 2 === 1 ? 'lists' : 'between');
    const passesOf = (round: number): Pass[] => {
      const common = {
        shader,
        params: { ...shape, shift: round * bits },
        bind: {
          unsorted: round === 0 ? 'pixelBins' : targetOf(round - 1),
          sorted: targetOf(round),
        },
      } as const;
      return [
        { ...common, entry: 'clear', ...threadPerItem(chunks * digits, 1) },
        { ...common, entry: 'count', ...byChunk },
        {
          ...common,
          entry: 'addChunks',
          workgroups: digits / CHUNK_THREADS,
          operations: 8 * chunks * digits,
        },
        { ...common, entry: 'addDigits', workgroups: 1, operations: 8 * digits },
        { ...common, entry: 'place', ...byChunk },
      ];
    };
    const finding = { shader, params: { ...shape, shift: 0 }, bind: { sorted: 'lists' } } as const;
    return {
      scratch: { counts: 4 * (chunks + 1) * digits, between: rounds > 1 ? 4 * pixels : 4 },
      passes: [
        ...indicesOf(upTo(rounds)).flatMap(passesOf),
        { ...finding, entry: 'findStarts', ...threadPerItem(bins + 1, 200) },
      ],
    };
  }),

  output: ({ pixels, bins }) => ({ name: 'lists', type: 'uint32', length: pixels + bins + 1 }),
  inputTypes: () => ({ pixelBins: 'int32' }),
  work: ({ pixels }) => ({ items: pixels, bytes: 8 * pixels, operations: pixels }),

  example: (size) => ({
    problem: { pixels: size * size, bins: exampleBins(size) },
    inputs: { pixelBins: examplePixelBins(size) },
  }),

  twin({ pixels, bins }, { pixelBins }) {
    const builder = new BinListBuilder(bins + 1, pixels, false);
    for (let pixel = 0; pixel < pixels; pixel++) {
      builder.add(pixel, Math.min(pixelBins[pixel] >>> 0, bins), 1);
    }
    const { members, starts } = builder.finish();
    return (index) => (index < pixels ? members[index] : starts[index - pixels]);
  },
};
