import { clamp } from '../../../main/common/numbers.js';
import { sampleTypeCode } from '../../../main/common/samples.js';
import { onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';
import type { Batch } from './batch.js';
import { exampleBatch, exampleFrame } from './examples.js';
import { markWords } from './strong.js';

/** As in list.wgsl. */
const BLOCK_WORDS = 64;
const EXAMPLE_THRESHOLD = 100;

export interface ListProblem extends Batch {
  /** Which of the marked pixels are wanted. */
  readonly first: number;
  readonly capacity: number;
}

/** The number of all marked pixels, then an index and a float for each one listed. */
export function listWords(capacity: number): number {
  return 1 + 2 * capacity;
}

/** Marked pixels to a list of their places and values, in the order of the batch. */
export const listKernel: Kernel<ListProblem> = {
  name: 'list-pixels',
  unit: 'pixels',
  checkedOutputs: Infinity,

  variants: onlyVariant('count-and-place', 0, (problem) => {
    const { type, first, capacity } = problem;
    const blocks = markWords(problem) / BLOCK_WORDS;
    const common = {
      shader: 'diffraction/list.wgsl' as const,
      constants: { SAMPLE_TYPE: sampleTypeCode(type) },
      params: { blocks, first, capacity },
    };
    return {
      scratch: { counts: 4 * blocks },
      passes: [
        { ...common, entry: 'countBlocks', ...threadPerItem(blocks, 4 * BLOCK_WORDS) },
        { ...common, entry: 'addUp', workgroups: 1, operations: 4 * blocks },
        { ...common, entry: 'writeBlocks', ...threadPerItem(blocks, 8 * BLOCK_WORDS) },
      ],
    };
  }),

  output: ({ capacity }) => ({ name: 'list', type: 'uint32', length: listWords(capacity) }),

  inputTypes: ({ type }) => ({ frames: type, marks: 'uint32' }),

  definedOutputs(problem, inputs) {
    const marked = this.twin(problem, inputs)(0);
    return listWords(clamp(marked - problem.first, 0, problem.capacity));
  },

  work(problem) {
    const words = markWords(problem);
    return { items: problem.frames * problem.pixels, bytes: 4 * words, operations: words };
  },

  example(size) {
    const batch = exampleBatch(size);
    const frames = exampleFrame(size, true);
    const marks = new Uint32Array(markWords(batch));
    let marked = 0;
    frames.forEach((value, index) => {
      if (value < EXAMPLE_THRESHOLD) return;
      marks[index >> 5] |= 1 << (index & 31);
      marked++;
    });
    return { problem: { ...batch, first: 0, capacity: marked }, inputs: { frames, marks } };
  },

  twin(problem, { frames, marks }) {
    const { first, capacity } = problem;
    const words = new Uint32Array(listWords(capacity));
    const floats = new Float32Array(words.buffer);
    for (let index = 0; index < 32 * markWords(problem); index++) {
      if (((marks[index >> 5] >>> (index & 31)) & 1) === 0) continue;
      const place = words[0]++ - first;
      if (place < 0 || place >= capacity) continue;
      words[1 + 2 * place] = index;
      floats[2 + 2 * place] = frames[index];
    }
    return (index) => words[index];
  },
};
