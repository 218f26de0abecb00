// What can be looked for over a box of seeds, x and z.
import { chooseVariant } from '../core/kernel.js';
import { volumeOf, type Box } from './box.js';
import type { Search } from './finder.js';
import { operationsOf } from './kernels/hits.js';
import { ringKernel, ringPass, type RingProblem } from './kernels/ring.js';
import {
  shareAllEven,
  SQUARES_VARIANTS,
  type SquaresProblem,
  type SquaresVariant,
} from './kernels/square-variants.js';
import { squaresKernel } from './kernels/squares.js';
import { shareReaching } from './ring.js';
import type { Shape } from './rule.js';

/** Below so many places, the tile kernel is done before another one would be compiled. */
const TINY_BOX = 2 ** 17;

function cheapestFor(problem: SquaresProblem, name?: string): SquaresVariant {
  return (
    SQUARES_VARIANTS.find((variant) => variant.name === name) ??
    SQUARES_VARIANTS.reduce((best, variant) =>
      variant.operations(problem) < best.operations(problem) ? variant : best,
    )
  );
}

/** Solid rectangles. The box's first axis is the seed's low 48 bits, and may run past them. */
export function squaresSearch(box: Box, shape: Shape): Search<SquaresProblem> {
  return {
    kernel: squaresKernel,
    box,
    density: shareAllEven(shape) * 0.2 ** (shape.width * shape.height),
    problemOf: (base) => ({ ...base, shape }),
    operations: (problem, name) => cheapestFor(problem, name).operations(problem),
    variantFor(problem, device, name) {
      if (volumeOf(box.extent) < TINY_BOX) name ??= 'tile';
      // A tuning is for boxes like the lab's example, in which the first variant is the cheapest.
      const cheapest = cheapestFor(problem);
      name ??= cheapest === SQUARES_VARIANTS[0] ? undefined : cheapest.name;
      return chooseVariant(squaresKernel, device, problem, name);
    },
  };
}

/** Standing places with at least `threshold` slime chunks in their ring. The box is as above. */
export function ringSearch(box: Box, threshold: number): Search<RingProblem> {
  return {
    kernel: ringKernel,
    box,
    density: shareReaching(threshold),
    problemOf: (base) => ({ ...base, threshold }),
    operations: (problem) => operationsOf([ringPass(problem)]),
    variantFor: (problem, device) => chooseVariant(ringKernel, device, problem),
  };
}
