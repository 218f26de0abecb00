import { indicesOf, upTo } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import {
  keepingLatest,
  memoized,
  onlyVariant,
  threadPerItem,
  type Kernel,
  type Pass,
} from '../../core/kernel.js';
import type { ShaderName } from '../../core/shader-source.js';
import { inOrder } from '../center/views.js';
import type { Geometry } from '../geometry.js';
import { sinogramExample, type SinogramProblem } from './padded-row.js';
import { deadColumnPasses, elementsOf, repairedColumns } from './rings.js';
import { findStripes, placesIn, RUN, SECTORS, TREND } from './stripes-reference.js';

/** The projections in order of angle, and the sector of each. */
const tablesOf = memoized(({ angles }: Geometry) => {
  const order = Uint32Array.from(inOrder(Array.from(angles)), ({ projection }) => projection);
  const sectors = new Uint32Array(order.length);
  for (const sector of indicesOf(upTo(SECTORS))) {
    for (const place of placesIn(sector, order.length)) sectors[order[place]] = sector;
  }
  return { order, sectors };
});

function passesOf(problem: SinogramProblem): Pass[] {
  const { geometry, pairs, firstPair } = problem;
  const { width, center } = geometry;
  const angles = geometry.angles.length;
  const slices = 2 * pairs;
  const elements = elementsOf(problem);
  const repairing = {
    shader: 'tomo/rings.wgsl',
    constants: { MEDIAN_COUNT: 1, SORT_SIZE: 2 },
    params: { width, angles, pairs, firstPair, subsets: 1 },
  } as const;
  const pass = (
    shader: ShaderName,
    entry: string,
    size: Pick<Pass, 'workgroups' | 'operations'>,
    { median = 1, knowsPartial = 0 } = {},
  ): Pass => ({
    shader,
    entry,
    constants: { MEDIAN_COUNT: median },
    params: { width, angles, slices, center, knowsPartial },
    ...size,
  });
  const [sinogram, edges, thin] = [
    'tomo/stripes/sinogram.wgsl',
    'tomo/stripes/edges.wgsl',
    'tomo/stripes/thin.wgsl',
  ] as const;
  const eachColumn = threadPerItem(slices * width, 2000);
  const eachSlice = threadPerItem(slices, 50 * width);
  const sorting = { median: 2 * SECTORS - 1 };
  return [
    ...deadColumnPasses(problem, repairing),
    { ...repairing, entry: 'repair', ...threadPerItem(elements, 32) },
    pass(sinogram, 'average', threadPerItem(pairs * SECTORS * width, angles / 4)),
    pass(sinogram, 'summarise', eachColumn, sorting),
    pass(edges, 'findSwitches', eachColumn, { median: RUN }),
    pass(edges, 'pair', eachSlice),
    pass(edges, 'switchOn', eachColumn),
    pass(sinogram, 'summarise', eachColumn, { ...sorting, knowsPartial: 1 }),
    pass(thin, 'measure', { workgroups: slices, operations: slices * 2 ** 19 }),
    pass(edges, 'findSteps', eachColumn, { median: TREND }),
    pass(edges, 'pair', eachSlice),
    pass(thin, 'weigh', eachColumn),
    pass(thin, 'solve', eachSlice),
    pass(sinogram, 'subtract', threadPerItem(elements, 16)),
  ];
}

/** Removes thin, wide and partial stripes by subtracting them. The output begins at pair 0. */
export const stripeKernel: Kernel<SinogramProblem> = {
  name: 'stripes',
  unit: 'samples',
  checkedOutputs: 32,

  variants: onlyVariant('sectors', 1e-4, (problem) => {
    const slices = 2 * problem.pairs;
    const row = 4 * slices * problem.geometry.width;
    return {
      tables: tablesOf(problem.geometry),
      scratch: {
        activity: row,
        dead: row,
        slopes: SECTORS * row,
        shares: SECTORS * row,
        partial: SECTORS * row,
        usual: 2 * row,
        edges: row,
        heights: row,
        borders: 2 * row,
        levels: 4 * slices,
        weighted: 2 * row,
        factors: 4 * row,
      },
      passes: passesOf(problem),
    };
  }),

  output: (problem) => ({ name: 'cleaned', type: 'float32', length: 2 * elementsOf(problem) }),

  work(problem) {
    const elements = elementsOf(problem);
    return { items: 2 * elements, bytes: 16 * elements, operations: 20 * elements };
  },

  example(size) {
    const { problem, inputs } = sinogramExample(size);
    const thin = noise(size, -0.01, 0.01, size + 1);
    const isWithin = (place: number, start: number, end: number): boolean =>
      place >= start * size && place < end * size;
    const sinograms = inputs.sinograms.map((value, index) => {
      const [column, angle] = [Math.floor(index / 2) % size, Math.floor(index / 2 / size) % size];
      const wide = isWithin(column, 0.6, 0.7) ? 0.2 : 0;
      const partial = isWithin(column, 0.15, 0.2) && isWithin(angle, 0.2, 0.55) ? 0.3 : 0;
      return 0.02 * value + thin[column] + wide + partial;
    });
    return { problem, inputs: { sinograms } };
  },

  twin(problem, { sinograms }) {
    const { width, angles, center } = problem.geometry;
    const { order, sectors } = tablesOf(problem.geometry);
    const slicesOf = keepingLatest((pair) =>
      [0, 1].map((part) => {
        const columns = repairedColumns(problem, sinograms, pair, part);
        return { columns, stripes: findStripes(columns, order, center) };
      }),
    );
    return (index) => {
      const line = Math.floor(index / 2 / width);
      const [column, angle] = [Math.floor(index / 2) % width, line % angles.length];
      const { columns, stripes } = slicesOf(Math.floor(line / angles.length))[index % 2];
      return columns[column][angle] - stripes[column][sectors[angle]];
    };
  },
};
