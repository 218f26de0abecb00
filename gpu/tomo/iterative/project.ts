// The parallel-beam projector and its adjoint. Images are [quad][row][column][slice of the four], and
// sinograms [quad][angle][column][slice of the four].
import {
  divideUp,
  indicesOf,
  lengthOf,
  sumOf,
  upTo,
  type Span,
} from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import {
  threadPerItem,
  type Kernel,
  type Pass,
  type Plan,
  type Variant,
  type Work,
} from '../../core/kernel.js';
import { exampleGeometry } from '../geometry.js';
import {
  familiesOf,
  GROUP_LINES,
  groupsOf,
  marginOf,
  shearedLength,
  viewsOf,
  viewTable,
  type ProjectionGrid,
  type ShearView,
} from './shear-views.js';

/** These are as in shear.wgsl. */
const STRETCH = 224;
const CACHED_LINE_BYTES = 320 * 16 + 16;
const EXAMPLE_QUADS = 2;

export interface ProjectProblem {
  readonly grid: ProjectionGrid;
  readonly quads: number;
}

type Shearing = Record<'IS_CACHED' | 'BATCH' | 'FILLERS', number>;

/** For `images` squares of pixels with so many floats. */
export function transposing(
  size: number,
  images: number,
  floats: number,
  bind: Pass['bind'],
  adds = false,
): Pass {
  return {
    shader: 'tomo/project/transpose.wgsl',
    constants: { FLOATS: floats, ADDS: Number(adds) },
    params: { size },
    bind,
    workgroups: images * divideUp(size, 16) ** 2,
    operations: 16 * floats * images * size ** 2,
  };
}

function resampling(
  { grid, quads }: ProjectProblem,
  entry: 'toColumns' | 'fromColumns',
  bind: Pass['bind'],
): Pass {
  const [angles, width, length] = [grid.angles.length, grid.width, shearedLength(grid)];
  return {
    shader: 'tomo/project/resample.wgsl',
    entry,
    params: { quads, angles, width, length },
    bind,
    ...threadPerItem(quads * angles * (entry === 'toColumns' ? width : length), 200),
  };
}

function shearing(
  { grid, quads }: ProjectProblem,
  constants: Shearing,
  isBack: boolean,
  inputs: Span,
  groups: Uint32Array,
  bind: Pass['bind'],
): Pass {
  const shapes = [
    [grid.size, grid.size],
    [grid.angles.length, shearedLength(grid)],
  ];
  const [sourceShape, targetShape] = isBack ? shapes.toReversed() : shapes;
  const groupCount = groups.length / 2;
  const workgroups = quads * groupCount * divideUp(targetShape[1], STRETCH);
  return {
    shader: 'tomo/project/shear.wgsl',
    constants: { ...constants, BACK: Number(isBack) },
    params: {
      groupCount,
      firstInput: inputs.start,
      inputEnd: inputs.end,
      sourceShape,
      targetShape,
      middle: (grid.size - 1) / 2,
      margin: marginOf(grid),
    },
    bind,
    workgroups,
    operations: 16 * workgroups * STRETCH * GROUP_LINES * Math.max(lengthOf(inputs), 1),
  };
}

function scratchFor({ grid, quads }: ProjectProblem): Plan['scratch'] {
  return {
    turned: 16 * quads * grid.size ** 2,
    sheared: 16 * quads * grid.angles.length * shearedLength(grid),
  };
}

function planForward(problem: ProjectProblem, way: Shearing): Plan {
  const { grid, quads } = problem;
  const families = [...groupsOf(grid).views.entries()].filter(([, groups]) => groups.length > 0);
  return {
    tables: {
      views: viewTable(grid),
      ...Object.fromEntries(families.map(([family, groups]) => [`groups${family}`, groups])),
    },
    scratch: scratchFor(problem),
    passes: [
      transposing(grid.size, quads, 4, { source: 'images', transposed: 'turned' }),
      ...families.map(([family, groups]) => {
        const bind = {
          source: family === 0 ? 'images' : 'turned',
          groups: `groups${family}`,
          sums: 'sheared',
        };
        return shearing(problem, way, false, upTo(grid.size), groups, bind);
      }),
      resampling(problem, 'toColumns', { source: 'sheared', resampled: 'sinograms' }),
    ],
  };
}

function planAdjoint(problem: ProjectProblem, way: Shearing): Plan {
  const { grid, quads } = problem;
  const groups = groupsOf(grid).lines;
  return {
    tables: { views: viewTable(grid), groups },
    scratch: scratchFor(problem),
    passes: [
      resampling(problem, 'fromColumns', { source: 'sinograms', resampled: 'sheared' }),
      ...familiesOf(grid).map((slots, family) =>
        shearing(problem, way, true, slots, groups, {
          source: 'sheared',
          sums: family === 0 ? 'images' : 'turned',
        }),
      ),
      transposing(grid.size, quads, 4, { source: 'turned', transposed: 'images' }, true),
    ],
  };
}

/** Larger batches hide more latency, until their registers leave no room for a second workgroup. */
function variantsOf(
  plan: (problem: ProjectProblem, way: Shearing) => Plan,
  cached: Omit<Shearing, 'IS_CACHED'>,
): Variant<ProjectProblem>[] {
  const ways: Record<string, Shearing> = {
    cached: { IS_CACHED: 1, ...cached },
    'small-cache': { IS_CACHED: 1, BATCH: 3, FILLERS: 64 },
    direct: { IS_CACHED: 0, BATCH: 1, FILLERS: 32 },
  };
  return Object.entries(ways).map(([name, way]) => ({
    name,
    tolerance: 5e-4,
    supports: ({ limits }) =>
      limits.maxComputeWorkgroupStorageSize >= way.BATCH * CACHED_LINE_BYTES,
    plan: (problem) => plan(problem, way),
  }));
}

function workOf({ grid: { angles, size, width }, quads }: ProjectProblem): Work {
  const items = 4 * quads * angles.length * size ** 2;
  return { items, bytes: 16 * quads * (size ** 2 + angles.length * width), operations: 4 * items };
}

/** Catmull and Rom's weight of a sheared sum in a detector column. */
function resamplingWeight(
  grid: ProjectionGrid,
  { center, pitch }: ShearView,
  column: number,
  element: number,
): number {
  const d = Math.abs((column - center) / pitch + (shearedLength(grid) - 1) / 2 - element);
  const outer = d < 2 ? ((2.5 - 0.5 * d) * d - 4) * d + 2 : 0;
  return (d < 1 ? (1.5 * d - 2.5) * d * d + 1 : outer) / Math.abs(pitch);
}

function around(place: number, length: number): number[] {
  return indicesOf(upTo(4))
    .map((tap) => Math.floor(place) - 1 + tap)
    .filter((at) => at >= 0 && at < length);
}

export const projectKernel: Kernel<ProjectProblem> = {
  name: 'project',
  unit: 'updates',
  variants: variantsOf(planForward, { BATCH: 4, FILLERS: 64 }),
  softwareVariant: 'direct',
  output: ({ grid, quads }) => ({
    name: 'sinograms',
    type: 'float32',
    length: 4 * quads * grid.angles.length * grid.width,
  }),
  sizeOf: ({ grid }) => grid.size,
  work: workOf,
  example: (size) => ({
    problem: { grid: exampleGeometry(size), quads: EXAMPLE_QUADS },
    inputs: { images: noise(4 * EXAMPLE_QUADS * size ** 2, -1, 1, size) },
  }),

  twin({ grid }, { images }) {
    const { size, width, angles } = grid;
    const length = shearedLength(grid);
    return (index) => {
      const element = Math.floor(index / 4);
      const [column, row] = [element % width, Math.floor(element / width)];
      const view = viewsOf(grid)[row % angles.length];
      const first = 4 * Math.floor(row / angles.length) * size ** 2 + (index % 4);
      const pixelAt = (line: number, along: number): number =>
        along < 0 || along >= size
          ? 0
          : images[first + 4 * (view.isTurned ? along * size + line : line * size + along)];
      const shearedAt = (sheared: number): number => {
        let sum = 0;
        for (let line = 0; line < size; line++) {
          const place = sheared - marginOf(grid) - view.slope * (line - (size - 1) / 2);
          const along = Math.floor(place);
          sum +=
            (along + 1 - place) * pixelAt(line, along) + (place - along) * pixelAt(line, along + 1);
        }
        return sum;
      };
      const taps = around((column - view.center) / view.pitch + (length - 1) / 2, length);
      return sumOf(
        taps.map((sheared) => resamplingWeight(grid, view, column, sheared) * shearedAt(sheared)),
      );
    };
  },
};

export const adjointKernel: Kernel<ProjectProblem> = {
  name: 'project-adjoint',
  unit: 'updates',
  variants: variantsOf(planAdjoint, { BATCH: 5, FILLERS: 32 }),
  softwareVariant: 'direct',
  checkedOutputs: 256,
  output: ({ grid, quads }) => ({
    name: 'images',
    type: 'float32',
    length: 4 * quads * grid.size ** 2,
  }),
  sizeOf: ({ grid }) => grid.size,
  work: workOf,
  example: (size) => ({
    problem: { grid: exampleGeometry(size), quads: EXAMPLE_QUADS },
    inputs: { sinograms: noise(4 * EXAMPLE_QUADS * size ** 2, -1, 1, size) },
  }),

  twin({ grid }, { sinograms }) {
    const { size, width, angles } = grid;
    const middle = (shearedLength(grid) - 1) / 2;
    return (index) => {
      const element = Math.floor(index / 4);
      const pixel = [element % size, Math.floor(element / size) % size];
      const quad = Math.floor(element / size ** 2);
      const terms = viewsOf(grid).map((view) => {
        const [along, line] = view.isTurned ? pixel.toReversed() : pixel;
        const first = 4 * (quad * angles.length + view.angle) * width + (index % 4);
        const shearedAt = (sheared: number): number =>
          sumOf(
            around(view.center + (sheared - middle) * view.pitch, width).map(
              (column) =>
                resamplingWeight(grid, view, column, sheared) * sinograms[first + 4 * column],
            ),
          );
        const place = along + marginOf(grid) + view.slope * (line - (size - 1) / 2);
        const below = Math.floor(place);
        return (below + 1 - place) * shearedAt(below) + (place - below) * shearedAt(below + 1);
      });
      return sumOf(terms);
    };
  },
};
