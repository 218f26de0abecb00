// The cone-beam projector and its adjoint, between some slices and some detector rows. A volume is
// [slice][row][column], and projections are [four rows][angle][column][row of the four].
import {
  cut,
  divideUp,
  indicesOf,
  lengthOf,
  modulo,
  roundUp,
  upTo,
  type Span,
} from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import {
  memoized,
  onlyVariant,
  threadPerItem,
  type Kernel,
  type Params,
  type Pass,
  type Work,
} from '../../core/kernel.js';
import { stepOf } from '../geometry.js';
import { transposing } from '../iterative/project.js';
import type { ProjectionGrid } from '../iterative/shear-views.js';
import { bilinear, exampleCone } from './backproject.js';
import { RUN, runVariants, type Beam } from './beam.js';

/** These are as in project.wgsl and rays.wgsl. */
const GROUP = { views: 8, columns: 32 };
const NO_ANGLE = 0xffffffff;
const VIEW_WORDS = 8;
/** As in adjoint.wgsl. */
const ADJOINT = { run: 32, border: 3 };
/**
 * The views in one pass of the adjoint. With all of them a single workgroup would take so long that the
 * executor, which cuts passes by their time, would never submit enough to fill a card.
 */
const ADJOINT_VIEWS = 64;
/** In voxels: how far apart a group's first and last view may pass through the volume's edge. */
const MOST_PARTING = 32;

export interface ConeGrid extends ProjectionGrid, Pick<Beam, 'divergence' | 'middleRow'> {
  /** The slice, which need not be whole, at the source's height. */
  readonly middleSlice: number;
}

export interface RayProblem {
  readonly grid: ConeGrid;
  /** As many as a multiple of 4. */
  readonly slices: Span;
  readonly rows: Span;
  /** Unless it is set, the output is added to. */
  readonly isFirst: boolean;
}

/** The directions of t and s as (along a line, line). */
function viewOf(angle: number): { isTurned: boolean; across: number[]; along: number[] } {
  const across = stepOf(angle);
  const along = [across[1], -across[0]];
  const isTurned = Math.abs(along[0]) > Math.abs(along[1]);
  return isTurned
    ? { isTurned, across: across.toReversed(), along: along.toReversed() }
    : { isTurned, across, along };
}

/** Groups of neighbouring views, those along rows first. A group is filled up with idle copies of its first. */
const tablesOf = memoized(({ angles, centers, size }: ConeGrid) => {
  const folded = Array.from(angles, (angle) => modulo(angle, 2 * Math.PI));
  const order = [...folded.keys()].sort((a, b) => folded[a] - folded[b]);
  const families = [false, true].map((isTurned) => {
    const groups: number[][] = [];
    for (const angle of order.filter((own) => viewOf(angles[own]).isTurned === isTurned)) {
      const last = groups.at(-1);
      const fits =
        last &&
        last.length < GROUP.views &&
        ((folded[angle] - folded[last[0]]) * size) / 2 < MOST_PARTING;
      if (fits) last.push(angle);
      else groups.push([angle]);
    }
    return groups;
  });
  const views = new Float32Array(VIEW_WORDS * GROUP.views * families.flat().length);
  const integers = new Uint32Array(views.buffer);
  families.flat().forEach((group, place) => {
    for (let member = 0; member < GROUP.views; member++) {
      const [at, angle] = [
        VIEW_WORDS * (GROUP.views * place + member),
        group.at(member) ?? group[0],
      ];
      const { across, along, isTurned } = viewOf(angles[angle]);
      views.set([...across, ...along, centers[angle]], at);
      integers.set([group.at(member) ?? NO_ANGLE, Number(isTurned)], at + 5);
    }
  });
  const [straight, all] = [families[0], families.flat()].map(
    (groups) => GROUP.views * groups.length,
  );
  const shares = cut(upTo(all), ADJOINT_VIEWS).map(({ start, end }) =>
    views.subarray(VIEW_WORDS * start, VIEW_WORDS * end),
  );
  return { views, shares, families: [upTo(straight), { start: straight, end: all }] };
});

function paramsOf({ grid, slices, rows, isFirst }: RayProblem, views: Span): Params {
  const { size, width, angles, divergence, middleRow, middleSlice } = grid;
  return {
    slices: [slices.start, slices.end],
    rows: [rows.start, rows.end],
    size,
    width,
    angles: angles.length,
    firstView: views.start,
    viewCount: lengthOf(views),
    divergence,
    middleRow,
    middleSlice,
    isFirst: Number(isFirst),
  };
}

function voxelsOf({ grid, slices }: RayProblem): number {
  return lengthOf(slices) * grid.size ** 2;
}

function raysOf({ grid, rows }: RayProblem): number {
  return roundUp(lengthOf(rows), 4) * grid.angles.length * grid.width;
}

function workOf(problem: RayProblem): Work {
  const items = voxelsOf(problem) * problem.grid.angles.length;
  return { items, bytes: 4 * (voxelsOf(problem) + raysOf(problem)), operations: 8 * items };
}

function exampleProblem(size: number): RayProblem {
  const { side, angles, beam, middle } = exampleCone(size);
  const grid = {
    ...beam,
    angles,
    centers: angles.map(() => side / 2),
    width: side,
    size: side,
    middleSlice: (side - 1) / 2,
  };
  const slices = { start: middle.start, end: middle.start + roundUp(lengthOf(middle), 4) };
  return { grid, slices, rows: { start: side >> 3, end: middle.end + 1 }, isFirst: true };
}

/** Where a ray crosses a line, as the place along that and the slice, and its length from line to line. */
function crossingOf(
  grid: ConeGrid,
  angle: number,
  column: number,
  row: number,
  line: number,
): number[] {
  const { across, along } = viewOf(grid.angles[angle]);
  const [offset, rise, middle] = [
    column - grid.centers[angle],
    row - grid.middleRow,
    (grid.size - 1) / 2,
  ];
  const direction = along.map((part, axis) => part + offset * grid.divergence * across[axis]);
  const depth = (line - middle - offset * across[1]) / direction[1];
  return [
    middle + offset * across[0] + depth * direction[0],
    grid.middleSlice + rise * (1 + depth * grid.divergence),
    Math.hypot(1, offset * grid.divergence, rise * grid.divergence) / Math.abs(direction[1]),
  ];
}

export const coneProjectKernel: Kernel<RayProblem> = {
  name: 'cone-project',
  unit: 'updates',
  softwareVariant: 'direct',
  checkedOutputs: 512,

  variants: runVariants(
    (problem, constants) => {
      const { grid, slices, rows } = problem;
      const { views, families } = tablesOf(grid);
      const passes = families.map((family, isTurned): Pass => {
        const workgroups =
          (lengthOf(family) / GROUP.views) *
          divideUp(grid.width, GROUP.columns) *
          divideUp(lengthOf(rows), RUN);
        return {
          shader: 'tomo/cone/project.wgsl',
          constants: { TOGETHER: 8, ...constants },
          params: paramsOf(problem, family),
          bind: { volume: isTurned ? 'turned' : 'volume' },
          workgroups,
          operations: 12 * workgroups * 256 * RUN * grid.size,
        };
      });
      const turning = transposing(grid.size, lengthOf(slices), 1, {
        source: 'volume',
        transposed: 'turned',
      });
      return {
        tables: { views },
        scratch: { turned: 4 * voxelsOf(problem) },
        passes: [turning, ...passes.filter(({ workgroups }) => workgroups > 0)],
      };
    },
    { CACHED_COLUMNS: 80, PITCH: 59, HAS_SLOPES: 0, PATCHES: 2 },
  ),

  output: (problem) => ({ name: 'projections', type: 'float32', length: raysOf(problem) }),
  work: workOf,

  example(size) {
    const problem = exampleProblem(size);
    return { problem, inputs: { volume: noise(voxelsOf(problem), -1, 1, size) } };
  },

  twin({ grid, slices, rows }, { volume }) {
    const { size, width, angles } = grid;
    return (index) => {
      const place = Math.floor(index / 4 / width);
      const [column, angle] = [Math.floor(index / 4) % width, place % angles.length];
      const row = rows.start + 4 * Math.floor(place / angles.length) + (index % 4);
      const { isTurned } = viewOf(angles[angle]);
      let sum = 0;
      for (let line = 0; line < size && row < rows.end; line++) {
        const voxelAt = (along: number, slice: number): number => {
          if (along < 0 || along >= size || slice < slices.start || slice >= slices.end) return 0;
          return volume[
            (slice - slices.start) * size ** 2 +
              (isTurned ? along * size + line : line * size + along)
          ];
        };
        const [along, slice, path] = crossingOf(grid, angle, column, row, line);
        sum += path * bilinear(voxelAt, along, slice);
      }
      return sum;
    };
  },
};

function borderedRays({ width }: ConeGrid, rows: Span): number {
  return (lengthOf(rows) + 2 * ADJOINT.border) * width;
}

/** The adjoint's working space. */
export function weightedBytes(grid: ConeGrid, rows: Span): number {
  return 4 * borderedRays(grid, rows) * grid.angles.length;
}

export const coneAdjointKernel: Kernel<RayProblem> = {
  name: 'cone-adjoint',
  unit: 'updates',
  checkedOutputs: 16,

  variants: onlyVariant('gather', 5e-4, (problem) => {
    const { grid, slices, rows, isFirst } = problem;
    const { views, shares } = tablesOf(grid);
    const shader = 'tomo/cone/adjoint.wgsl';
    const slots = views.length / VIEW_WORDS;
    const tabulating = {
      entry: 'tabulate',
      params: paramsOf(problem, upTo(slots)),
      ...threadPerItem(borderedRays(grid, rows) * slots, 80),
    };
    const workgroups = divideUp(lengthOf(slices), ADJOINT.run) * divideUp(grid.size, 16) ** 2;
    const gathering = shares.map(({ length }, share) => ({
      params: paramsOf({ ...problem, isFirst: isFirst && share === 0 }, upTo(length / VIEW_WORDS)),
      bind: { rays: 'weighted', views: `views${share}` },
      workgroups,
      operations: 64 * voxelsOf(problem) * (length / VIEW_WORDS),
    }));
    return {
      tables: { views, ...Object.fromEntries(shares.map((own, share) => [`views${share}`, own])) },
      scratch: { weighted: weightedBytes(grid, rows) },
      passes: [tabulating, ...gathering].map((pass) => ({ shader, ...pass })),
    };
  }),

  output: (problem) => ({
    name: 'volume',
    type: 'float32',
    length: voxelsOf(problem),
    image: { height: problem.grid.size, width: problem.grid.size },
  }),
  work: workOf,

  example(size) {
    const problem = exampleProblem(size);
    return { problem, inputs: { projections: noise(raysOf(problem), -1, 1, size) } };
  },

  twin({ grid, slices, rows }, { projections }) {
    const { size, width, angles } = grid;
    const share = (one: number, other: number): number => Math.max(1 - Math.abs(one - other), 0);
    return (index) => {
      const [pixel, slice] = [
        [index % size, Math.floor(index / size) % size],
        slices.start + Math.floor(index / size ** 2),
      ];
      let sum = 0;
      for (let angle = 0; angle < angles.length; angle++) {
        const [along, line] = viewOf(angles[angle]).isTurned ? pixel.toReversed() : pixel;
        const columns = indicesOf(upTo(width)).filter(
          (column) => share(crossingOf(grid, angle, column, 0, line)[0], along) > 0,
        );
        for (const column of columns) {
          for (let held = 0; held < lengthOf(rows); held++) {
            const [x, z, path] = crossingOf(grid, angle, column, rows.start + held, line);
            const value =
              projections[
                4 * (((held >> 2) * angles.length + angle) * width + column) + (held % 4)
              ];
            sum += path * share(x, along) * share(z, slice) * value;
          }
        }
      }
      return sum;
    };
  },
};
