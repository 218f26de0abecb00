// The kernels of Feldkamp, Davis and Kress's method, which serve laminography too.
import {
  clamp,
  divideUp,
  lengthOf,
  modulo,
  upTo,
  type Span,
} from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import { memoized, onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';
import {
  createGeometry,
  evenAngles,
  originOf,
  pixelsOf,
  stepOf,
  type Geometry,
} from '../geometry.js';
import { viewsInOrder } from '../kernels/backproject-views.js';
import { rowOf, RUN, runVariants, type Beam, type ShortScan } from './beam.js';

export interface ConeProblem {
  /** Of the projections that are at hand. */
  readonly geometry: Geometry;
  readonly beam: Beam;
  /** The detector rows that are at hand, from an even one. */
  readonly rows: Span;
  readonly slices: Span;
  /** Unless it is set, the slices are added to. */
  readonly isFirst: boolean;
}

export interface WeightProblem extends Pick<ConeProblem, 'geometry' | 'beam' | 'rows'> {
  /** The projections that the sinograms hold, and where those of the geometry begin among them. */
  readonly heldAngles: number;
  readonly firstAngle: number;
  readonly shortScan?: ShortScan;
}

/** Examples are of half the size, since their work grows with its fourth power. Each is a piece of a scan of a cube. */
export function exampleCone(size: number): {
  side: number;
  angles: number[];
  beam: Beam;
  middle: Span;
} {
  const side = Math.ceil(size / 2);
  const beam = {
    divergence: 1 / (2 * side),
    lean: 0,
    height: side,
    middleRow: (side - 1) / 2 + 0.3,
  };
  // Neighbouring angles, as in a scan, on both sides of a diagonal.
  const angles = evenAngles(side, 2 * Math.PI).slice(0, Math.max(side >> 2, 9));
  return { side, angles, beam, middle: { start: side >> 2, end: side >> 1 } };
}

function exampleProblem(size: number): ConeProblem {
  const { side, angles, beam, middle } = exampleCone(size);
  const geometry = createGeometry({ width: side, angles, center: side / 2 });
  return { geometry, beam, rows: upTo(middle.end + 2), slices: middle, isFirst: true };
}

function pairsOf({ rows }: Pick<ConeProblem, 'rows'>): number {
  return divideUp(lengthOf(rows), 2);
}

function updatesOf({ geometry, slices }: ConeProblem): number {
  return lengthOf(slices) * pixelsOf(geometry) * geometry.angles.length;
}

export const coneBackprojectKernel: Kernel<ConeProblem> = {
  name: 'cone-backproject',
  unit: 'updates',
  softwareVariant: 'direct',

  variants: runVariants(
    ({ geometry, beam, rows, slices, isFirst }, constants) => {
      const { region, bins, angles } = geometry;
      const { lean, ...cone } = beam;
      const layers = divideUp(slices.end, RUN) - Math.floor(slices.start / RUN);
      const workgroups = layers * divideUp(region.columns, 16) * divideUp(region.rows, 16);
      const params = {
        ...cone,
        extent: [region.columns, region.rows],
        origin: originOf(geometry),
        slices: [slices.start, slices.end],
        rows: [rows.start, rows.end],
        lean: [Math.cos(lean), Math.sin(lean)],
        bins,
        angles: angles.length,
        isFirst: Number(isFirst),
      };
      const operations = 12 * workgroups * 256 * RUN * angles.length;
      return {
        tables: viewsInOrder(geometry),
        passes: [
          { shader: 'tomo/cone/backproject.wgsl', constants, params, workgroups, operations },
        ],
      };
    },
    { CACHED_COLUMNS: 40, PITCH: 57, HAS_SLOPES: 1, PATCHES: 1 },
  ),

  output: ({ geometry, slices }) => ({
    name: 'slices',
    type: 'float32',
    length: lengthOf(slices) * pixelsOf(geometry),
    image: { height: geometry.region.rows, width: geometry.region.columns },
  }),

  work(problem) {
    const { geometry, rows, slices } = problem;
    const floats =
      lengthOf(rows) * geometry.angles.length * geometry.bins +
      lengthOf(slices) * pixelsOf(geometry);
    return { items: updatesOf(problem), bytes: 4 * floats, operations: 8 * updatesOf(problem) };
  },

  example(size) {
    const problem = exampleProblem(size);
    const { angles, bins } = problem.geometry;
    return {
      problem,
      inputs: { filtered: noise(2 * pairsOf(problem) * angles.length * bins, -1, 1, size) },
    };
  },

  twin({ geometry, beam, rows, slices }, { filtered }) {
    const { angles, centers, bins, firstBin, region } = geometry;
    const [left, top] = originOf(geometry);
    const sampleAt = (angle: number, bin: number, row: number): number => {
      const held = clamp(row, 0, beam.height - 1) - rows.start;
      if (held < 0 || held >= lengthOf(rows)) return 0;
      return filtered[
        2 * (((held >> 1) * angles.length + angle) * bins + clamp(bin, 0, bins - 1)) + (held % 2)
      ];
    };
    return (index) => {
      const slice = slices.start + Math.floor(index / pixelsOf(geometry));
      const [x, y] = [
        left + (index % region.columns),
        top + (Math.floor(index / region.columns) % region.rows),
      ];
      let sum = 0;
      for (let angle = 0; angle < angles.length; angle++) {
        const step = stepOf(angles[angle]);
        const depth = x * step[1] - y * step[0];
        const magnification = 1 / (1 + depth * beam.divergence);
        const column = centers[angle] - firstBin + magnification * (x * step[0] + y * step[1]);
        sum +=
          magnification ** 2 *
          bilinear((bin, row) => sampleAt(angle, bin, row), column, rowOf(beam, slice, depth));
      }
      return sum;
    };
  },
};

export function bilinear(
  valueAt: (column: number, row: number) => number,
  x: number,
  y: number,
): number {
  const [column, row] = [Math.floor(x), Math.floor(y)];
  const across = (own: number): number =>
    (column + 1 - x) * valueAt(column, own) + (x - column) * valueAt(column + 1, own);
  return (row + 1 - y) * across(row) + (y - row) * across(row + 1);
}

function turnedIn(shortScan: ShortScan | undefined, angle: number): number {
  return shortScan ? modulo(angle - shortScan.start, 2 * Math.PI) : 0;
}

/** A geometry is only ever part of one scan. */
const tableMakers = memoized<Geometry, { projections?: Float32Array }>(() => ({}));

function projectionTable({ geometry, shortScan }: WeightProblem): Float32Array {
  const entries = (): number[] =>
    Array.from(geometry.angles).flatMap((angle, at) => [
      geometry.centers[at],
      turnedIn(shortScan, angle),
    ]);
  return (tableMakers(geometry).projections ??= Float32Array.from(entries()));
}

function samplesOf(problem: WeightProblem): number {
  return 2 * pairsOf(problem) * problem.geometry.angles.length * problem.geometry.width;
}

export const coneWeightKernel: Kernel<WeightProblem> = {
  name: 'cone-weights',
  unit: 'samples',

  variants: onlyVariant('per-pair', 2e-4, (problem) => {
    const { geometry, beam, rows, heldAngles, firstAngle, shortScan } = problem;
    const { range = 0, fade = 0 } = shortScan ?? {};
    const params = {
      width: geometry.width,
      pairs: pairsOf(problem),
      heldAngles,
      firstAngle,
      angles: geometry.angles.length,
      firstRise: rows.start - beam.middleRow,
      divergence: beam.divergence,
      range,
      fade,
    };
    return {
      tables: { projections: projectionTable(problem) },
      passes: [
        { shader: 'tomo/cone/weights.wgsl', params, ...threadPerItem(samplesOf(problem) / 2, 100) },
      ],
    };
  }),

  output: (problem) => ({ name: 'weighted', type: 'float32', length: samplesOf(problem) }),
  work: (problem) => ({
    items: samplesOf(problem),
    bytes: 8 * samplesOf(problem),
    operations: 40 * samplesOf(problem),
  }),

  example(size) {
    const piece = exampleProblem(size);
    const heldAngles = piece.geometry.angles.length + 2;
    const problem = {
      ...piece,
      heldAngles,
      firstAngle: 1,
      shortScan: { start: -0.05, range: 3.9, fade: 0.7 },
    };
    return {
      problem,
      inputs: {
        sinograms: noise(2 * pairsOf(piece) * heldAngles * piece.geometry.width, 0, 1, size),
      },
    };
  },

  twin(
    { geometry: { width, angles, centers }, beam, rows, heldAngles, firstAngle, shortScan },
    { sinograms },
  ) {
    const presence = (turned: number): number => {
      const share = shortScan
        ? clamp(Math.min(turned, shortScan.range - turned) / shortScan.fade, 0, 1)
        : 1;
      return share ** 2 * (3 - 2 * share);
    };
    return (index) => {
      const line = Math.floor(index / 2 / width);
      const [column, angle, pair] = [
        (index >> 1) % width,
        line % angles.length,
        Math.floor(line / angles.length),
      ];
      const spread = (column - centers[angle]) * beam.divergence;
      const rise = (rows.start + 2 * pair + (index % 2) - beam.middleRow) * beam.divergence;
      const turned = turnedIn(shortScan, angles[angle]);
      const opposite = modulo(turned + Math.PI - 2 * Math.atan(spread), 2 * Math.PI);
      const share = (2 * presence(turned)) / (presence(turned) + presence(opposite));
      return (
        (share *
          sinograms[
            2 * ((pair * heldAngles + firstAngle + angle) * width + column) + (index % 2)
          ]) /
        Math.hypot(1, spread, rise)
      );
    };
  },
};
