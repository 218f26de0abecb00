import {
  clamp,
  divideUp,
  indicesOf,
  median,
  nextPowerOfTwo,
  sumOf,
  upTo,
} from '../../../main/common/numbers.js';
import {
  keepingLatest,
  onlyVariant,
  threadPerItem,
  type Kernel,
  type Pass,
} from '../../core/kernel.js';
import { sinogramExample, type SinogramProblem } from './padded-row.js';

/** The most angles that are sorted together; 16 KiB of workgroup memory on any device. */
const MAX_SORTED = 2048;
/** A column's activity is compared with the median of this many. */
const ACTIVITY_WIDTH = 11;
/** These three are as in rings.wgsl. */
const STUCK_RATIO = 0.1;
const WILD_RATIO = 2.5;
const REPAIR_REACH = 8;

export interface RingProblem extends SinogramProblem {
  /** Odd. Stripes up to half as wide are removed. */
  readonly medianWidth: number;
}

/** About a hundredth of the detector, since stripes come from the optics as well as the pixels. */
export function defaultMedianWidth(width: number): number {
  return clamp(2 * Math.floor(width / 200) + 1, 5, 41);
}

function subsetsOf({ geometry }: RingProblem): { subsets: number; sortSize: number } {
  const subsets = divideUp(geometry.angles.length, MAX_SORTED);
  const sortSize = Math.max(nextPowerOfTwo(divideUp(geometry.angles.length, subsets)), 2);
  return { subsets, sortSize };
}

export function elementsOf({ geometry, pairs }: SinogramProblem): number {
  return pairs * geometry.angles.length * geometry.width;
}

function sortOperations(sortSize: number): number {
  return 2 * sortSize * Math.log2(sortSize) ** 2;
}

function windowColumns(middle: number, count: number, width: number): number[] {
  return indicesOf(upTo(count)).map((offset) => {
    const column = Math.abs(middle + offset - (count - 1) / 2);
    return Math.max(width - 1 - Math.abs(width - 1 - column), 0);
  });
}

/** A sinogram's columns, with the dead ones interpolated between their live neighbours. */
function repairColumns(columns: readonly Float64Array[]): Float64Array[] {
  const activity = columns.map((values) =>
    Math.sqrt(sumOf(values.map((value, angle) => (value - (values[angle - 1] ?? value)) ** 2))),
  );
  const live = activity.map((own, column) => {
    const usual = median(
      windowColumns(column, ACTIVITY_WIDTH, columns.length).map((at) => activity[at]),
    );
    return own >= STUCK_RATIO * usual && own <= WILD_RATIO * usual;
  });
  return columns.map((_, column) => {
    const [before, after] = [-1, 1].map((direction) =>
      indicesOf(upTo(REPAIR_REACH + 1))
        .map((distance) => column + direction * distance)
        .find((candidate) => live[candidate]),
    );
    const left = before ?? after ?? column;
    const right = after ?? left;
    const blend = (column - left) / Math.max(right - left, 1);
    return columns[left].map((value, angle) => value + blend * (columns[right][angle] - value));
  });
}

/** The columns of one of the two slices in a pair of the output, with the dead ones repaired. */
export function repairedColumns(
  { geometry, firstPair }: SinogramProblem,
  sinograms: ArrayLike<number>,
  pair: number,
  part: number,
): Float64Array[] {
  const { width, angles } = geometry;
  const first = 2 * (firstPair + pair) * angles.length * width + part;
  const columnOf = (column: number): Float64Array =>
    Float64Array.from(angles, (_, angle) => sinograms[first + 2 * (angle * width + column)]);
  return repairColumns(indicesOf(upTo(width)).map(columnOf));
}

/** The passes that mark the dead columns. `common` names rings.wgsl and its values. */
export function deadColumnPasses(
  { geometry, pairs }: SinogramProblem,
  common: Pick<Pass, 'shader' | 'constants' | 'params'>,
): Pass[] {
  const columns = pairs * geometry.width;
  return [
    { ...common, entry: 'measure', ...threadPerItem(columns, 8 * geometry.angles.length) },
    {
      ...common,
      entry: 'findDead',
      constants: { ...common.constants, MEDIAN_COUNT: ACTIVITY_WIDTH },
      ...threadPerItem(columns, 4 * ACTIVITY_WIDTH ** 2),
    },
  ];
}

function twin(problem: RingProblem, sinograms: ArrayLike<number>): (index: number) => number {
  const { width, angles } = problem.geometry;
  const { subsets } = subsetsOf(problem);
  const slicesOf = keepingLatest((pair) =>
    [0, 1].map((part) => {
      const columns = repairedColumns(problem, sinograms, pair, part);
      const sorted = indicesOf(upTo(subsets)).map((subset) =>
        columns.map((values) => values.filter((_, angle) => angle % subsets === subset).sort()),
      );
      return { columns, sorted };
    }),
  );
  return (index) => {
    const line = Math.floor(index / 2 / width);
    const column = Math.floor(index / 2) % width;
    const angle = line % angles.length;
    const slice = slicesOf(Math.floor(line / angles.length))[index % 2];
    const sorted = slice.sorted[angle % subsets];
    const value = slice.columns[column][angle];
    const rank = (sorted[column].indexOf(value) + sorted[column].lastIndexOf(value)) >> 1;
    return median(windowColumns(column, problem.medianWidth, width).map((at) => sorted[at][rank]));
  };
}

/** Removes the stripes of a sinogram that would become rings. The output begins at pair 0. */
export const ringKernel: Kernel<RingProblem> = {
  name: 'rings',
  unit: 'samples',
  checkedOutputs: 32,

  variants: onlyVariant('bitonic', 1e-5, (problem) => {
    const { geometry, pairs, firstPair, medianWidth } = problem;
    const { width } = geometry;
    const angles = geometry.angles.length;
    const { subsets, sortSize } = subsetsOf(problem);
    const elements = elementsOf(problem);
    const columns = pairs * width;
    const common = {
      shader: 'tomo/rings.wgsl',
      constants: { MEDIAN_COUNT: medianWidth, SORT_SIZE: sortSize },
      params: { width, angles, pairs, firstPair, subsets },
    } as const;
    const sorts = columns * subsets;
    return {
      scratch: {
        activity: 8 * columns,
        dead: 8 * columns,
        sorted: 8 * elements,
        levelled: 8 * elements,
        ranks: 4 * elements,
      },
      passes: [
        ...deadColumnPasses(problem, common),
        {
          ...common,
          entry: 'sort',
          workgroups: sorts,
          operations: sorts * sortOperations(sortSize),
        },
        { ...common, entry: 'level', ...threadPerItem(elements, 2 * medianWidth ** 2) },
        { ...common, entry: 'unsort', ...threadPerItem(elements, 64) },
      ],
    };
  }),

  output: (problem) => ({ name: 'cleaned', type: 'float32', length: 2 * elementsOf(problem) }),

  work(problem) {
    const { sortSize } = subsetsOf(problem);
    const elements = elementsOf(problem);
    const operationsEach = sortOperations(sortSize) / sortSize + 2 * problem.medianWidth ** 2;
    return { items: 2 * elements, bytes: 16 * elements, operations: elements * operationsEach };
  },

  example(size) {
    const { problem, inputs } = sinogramExample(size);
    return { problem: { ...problem, medianWidth: defaultMedianWidth(size) }, inputs };
  },

  twin: (problem, { sinograms }) => twin(problem, sinograms),
};
