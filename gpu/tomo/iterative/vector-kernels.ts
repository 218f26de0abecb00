// The arithmetic of iterations. A vector has `quads` stretches of `length` elements, and an element four floats.
import { clamp, divideUp, indicesOf, sumOf, upTo } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import { onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';

/** As in combine.wgsl. */
const LEAST_DIVISOR = 0.1;
export const NO_FLOOR = -3e38;

export interface VectorShape {
  readonly length: number;
  readonly quads: number;
}

export interface CombineProblem extends VectorShape {
  readonly factors: readonly [number, number];
  readonly constant: number;
  readonly floor: number;
  readonly hasRatio: boolean;
  readonly hasDivisors: boolean;
}

export interface TotalProblem extends VectorShape {
  readonly isRoughness: boolean;
  readonly isJoined: boolean;
  readonly isFirst: boolean;
}

function floatsOf({ length, quads }: VectorShape): number {
  return 4 * length * quads;
}

export const combineKernel: Kernel<CombineProblem> = {
  name: 'combine',
  unit: 'samples',
  variants: onlyVariant('per-element', 1e-5, ({ hasRatio, hasDivisors, ...params }) => ({
    passes: [
      {
        shader: 'tomo/iterate/combine.wgsl',
        constants: { HAS_RATIO: Number(hasRatio), HAS_DIVISORS: Number(hasDivisors) },
        params,
        ...threadPerItem(params.length * params.quads, 32),
      },
    ],
  })),
  output: (problem) => ({ name: 'combined', type: 'float32', length: floatsOf(problem) }),
  work: (problem) => ({
    items: floatsOf(problem),
    bytes: 12 * floatsOf(problem),
    operations: 6 * floatsOf(problem),
  }),

  example(size) {
    const shape = { length: size ** 2, quads: 2 };
    const [first, second] = [1, 2].map((seed) => noise(floatsOf(shape), -1, 1, seed));
    const [above, below] = [3, 4].map((seed) => noise(4 * shape.quads, 1, 2, seed));
    return {
      problem: {
        ...shape,
        factors: [0.5, -2],
        constant: 0.25,
        floor: -1,
        hasRatio: true,
        hasDivisors: true,
      },
      inputs: { first, second, above, below, divisors: noise(4 * shape.length, 0, 3, 5) },
    };
  },

  twin(
    { length, factors, constant, floor, hasRatio, hasDivisors },
    { first, second, above, below, divisors },
  ) {
    return (index) => {
      const own = 4 * Math.floor(index / (4 * length)) + (index % 4);
      const ratio = hasRatio ? above[own] / below[own] : 1;
      const divisor = hasDivisors ? divisors[index % (4 * length)] : 1;
      const term = divisor > LEAST_DIVISOR ? (factors[1] * second[index] * ratio) / divisor : 0;
      return Math.max(constant + factors[0] * first[index] + term, floor);
    };
  },
};

export const totalKernel: Kernel<TotalProblem> = {
  name: 'total',
  unit: 'samples',
  variants: onlyVariant('in-parts', 1e-5, ({ length, quads, isRoughness, isJoined, isFirst }) => {
    const parts = length > 2 ** 18 ? 256 : clamp(divideUp(length, 2 ** 15), 1, 8);
    const common = {
      shader: 'tomo/iterate/total.wgsl',
      constants: { PARTS: parts, IS_ROUGHNESS: Number(isRoughness) },
      params: { length, isJoined: Number(isJoined), isFirst: Number(isFirst) },
    } as const;
    return {
      scratch: { parts: 16 * quads * parts },
      passes: [
        {
          ...common,
          entry: 'addParts',
          workgroups: quads * parts,
          operations: 16 * quads * length,
        },
        { ...common, entry: 'addWhole', workgroups: quads, operations: 1024 * quads },
      ],
    };
  }),
  output: ({ quads }) => ({ name: 'totals', type: 'float32', length: 4 * quads }),
  work: (problem) => ({
    items: floatsOf(problem),
    bytes: 4 * floatsOf(problem),
    operations: 2 * floatsOf(problem),
  }),

  example(size) {
    const problem = {
      length: size ** 2,
      quads: 2,
      isRoughness: false,
      isJoined: false,
      isFirst: true,
    };
    return { problem, inputs: { values: noise(floatsOf(problem), -1, 1, size) } };
  },

  twin({ length, isRoughness, isJoined }, { values }) {
    const totalOf = (quad: number, lane: number): number => {
      let sum = 0;
      for (let element = isRoughness ? 2 : 0; element < length; element++) {
        const at = 4 * (quad * length + element) + lane;
        sum += isRoughness
          ? Math.abs(values[at] - 2 * values[at - 4] + values[at - 8])
          : values[at] ** 2;
      }
      return sum;
    };
    return (index) =>
      sumOf((isJoined ? indicesOf(upTo(4)) : [index % 4]).map((lane) => totalOf(index >> 2, lane)));
  },
};
