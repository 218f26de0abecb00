import { divideUp } from '../../../main/common/numbers.js';
import type { Kernel } from '../../core/kernel.js';
import { volumeOf } from '../box.js';
import { isSolid } from '../rule.js';
import { hitsOutput, tallyReference } from './hits.js';
import { SQUARES_VARIANTS, type SquaresProblem } from './square-variants.js';

/** The example begins at a known 5 x 5, since a box of its size has no 4 x 4 by chance. */
const EXAMPLE_START = [61692151016558, 51069, 419124] as const;
const EXAMPLE_SEEDS = 64;

/** The corners of solid rectangles of slime chunks, over a box of seeds, x and z. */
export const squaresKernel: Kernel<SquaresProblem> = {
  name: 'slime',
  unit: 'candidates',
  variants: SQUARES_VARIANTS,
  checkedOutputs: 256,
  output: hitsOutput,

  sizeOf({ box }) {
    const volume = volumeOf(box.extent);
    return Math.max(Math.cbrt(volume / 8), Math.sqrt(volume / EXAMPLE_SEEDS) / 8);
  },

  work(problem) {
    const counts = SQUARES_VARIANTS.map((variant) => variant.operations(problem));
    return { items: volumeOf(problem.box.extent), bytes: 0, operations: Math.min(...counts) };
  },

  example(size) {
    const seeds = Math.min(divideUp(size, 8), EXAMPLE_SEEDS);
    return {
      problem: {
        box: { start: EXAMPLE_START, extent: [seeds, 8 * size, 8 * size] },
        shape: { width: 4, height: 4 },
        wanted: { cell: [1, 256, 256] },
      },
      inputs: {},
    };
  },

  twin: (problem) => tallyReference(problem, (seed, x, z) => isSolid(seed, x, z, problem.shape)),
};
