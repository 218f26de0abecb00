import { divideUp } from '../../../main/common/numbers.js';
import type { Kernel, Pass } from '../../core/kernel.js';
import { piecesIn, volumeOf } from '../box.js';
import { countInRing } from '../ring.js';
import {
  hitsOutput,
  operationsOf,
  searchParams,
  tallyReference,
  THREADS,
  type BoxProblem,
} from './hits.js';

/** As in ring.wgsl. */
const MARGIN = 16;
const MIDDLES = THREADS - MARGIN;
const OPERATIONS_EACH_CHUNK = 70;
const EXAMPLE = { threshold: 25, sideBySize: 4 };

export interface RingProblem extends BoxProblem {
  readonly threshold: number;
}

export function ringPass(problem: RingProblem): Pass {
  const { extent } = problem.box;
  const workgroups = volumeOf(piecesIn(extent, [1, MIDDLES, MIDDLES]));
  const rows = Math.min(extent[2], MIDDLES) + MARGIN;
  return {
    shader: 'slime/ring.wgsl',
    params: { ...searchParams(problem), threshold: problem.threshold },
    workgroups,
    operations: workgroups * THREADS * rows * OPERATIONS_EACH_CHUNK,
  };
}

/** The chunks with enough slime chunks in the ring around them, over a box of seeds, x and z. */
export const ringKernel: Kernel<RingProblem> = {
  name: 'slime-afk',
  unit: 'places',
  output: hitsOutput,

  variants: [
    {
      name: 'bit-rows',
      tolerance: 0,
      supports: (_, problem) => operationsOf([ringPass(problem)]) < Infinity,
      plan: (problem) => ({ passes: [ringPass(problem)], cleared: ['hits'] }),
    },
  ],

  work: (problem) => ({
    items: volumeOf(problem.box.extent),
    bytes: 0,
    operations: ringPass(problem).operations,
  }),

  example(size) {
    const side = EXAMPLE.sideBySize * size;
    return {
      problem: {
        box: { start: [0, -side / 2, -side / 2], extent: [divideUp(size, 256), side, side] },
        threshold: EXAMPLE.threshold,
        wanted: { cell: [1, 16, 16] },
      },
      inputs: {},
    };
  },

  twin: (problem) =>
    tallyReference(problem, (seed, x, z) => countInRing(seed, x, z) >= problem.threshold),
};
