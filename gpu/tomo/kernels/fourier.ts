import {
  clamp,
  cut,
  divideUp,
  indicesOf,
  lengthOf,
  MIB,
  nextPowerOfTwo,
  upTo,
  type Span,
} from '../../../main/common/numbers.js';
import { largestBinding, type DeviceInfo } from '../../core/device-info.js';
import {
  keepingLatest,
  type Kernel,
  type Pass,
  type Plan,
  type Variant,
} from '../../core/kernel.js';
import { fftConstants, fftOperations } from '../../fft/workgroup-fft.js';
import { originOf, pixelsOf, stepOf, type Geometry, type Region } from '../geometry.js';
import { interpolationGain, lineTables, SECTORS, shiftTable } from './fourier-tables.js';
import { WINDOW_RADIUS, WINDOW_SHARPNESS, windowCorrections } from './fourier-window.js';
import {
  filteredSpectrum,
  paddedRowConstants,
  paddedRowParams,
  projectionTable,
  sinogramExample,
  type SinogramProblem,
} from './padded-row.js';

/** A grid is at least this many times as wide as the pixels taken from it. */
const OVERSAMPLING = 1.5;
const MIN_CELLS = 128;
/** A grid of this size takes 128 MiB for a pair of slices. A wider slice is made in tiles, or its grid in stripes. */
const MAX_CELLS = 4096;
const MAX_STRIPED_CELLS = 16384;
/** Pairs that share the gridding weights, as far as their grids fit in this many bytes. */
const ROUND = { pairs: 4, bytes: 512 * MIB };
/** These two are as in gridding.wgsl. */
const CORE_CELLS = 32 * 32;
const TILE_CELLS = 16 * 16;

interface Layout {
  readonly cells: number;
  /** How many columns of the grid are held at a time. */
  readonly stripeCells: number;
  /** Relative to the output. */
  readonly tiles: readonly Region[];
}

/** No more cells are held at a time than a grid of `heldCells` a side has. */
function layoutOf({ region }: Geometry, maxCells: number, heldCells = maxCells): Layout {
  const widest = Math.floor(maxCells / OVERSAMPLING);
  const evenly = (length: number): Span[] =>
    cut(upTo(length), divideUp(length, divideUp(length, widest)));
  const tiles = evenly(region.rows).flatMap((rows) =>
    evenly(region.columns).map((columns) => ({
      left: columns.start,
      top: rows.start,
      columns: lengthOf(columns),
      rows: lengthOf(rows),
    })),
  );
  const needed = OVERSAMPLING * Math.max(tiles[0].columns, tiles[0].rows);
  const cells = Math.max(nextPowerOfTwo(needed), MIN_CELLS);
  return { cells, stripeCells: Math.min(heldCells ** 2 / cells, cells), tiles };
}

/** Bytes of each working buffer for one pair of slices. */
function scratchPerPair(
  geometry: Geometry,
  { cells, stripeCells, tiles }: Layout,
): Record<'polar' | 'cartesian' | 'columns', number> {
  return {
    polar: 8 * geometry.angles.length * geometry.paddedLength,
    cartesian: 8 * stripeCells * cells,
    columns: 8 * cells * tiles[0].rows,
  };
}

function largestScratch(geometry: Geometry, layout: Layout): number {
  return Math.max(...Object.values(scratchPerPair(geometry, layout)));
}

/** Each polar sample is weighted into the cells under the window. */
function griddingOperations({ angles, paddedLength }: Geometry): number {
  return 16 * angles.length * paddedLength * Math.PI * WINDOW_RADIUS ** 2;
}

/** The passes that make one tile of some pairs of slices. */
function tilePasses(
  problem: SinogramProblem,
  device: DeviceInfo,
  { cells, stripeCells, tiles }: Layout,
  at: number,
  round: Span,
): Pass[] {
  const { geometry } = problem;
  const tile = tiles[at];
  const pairs = lengthOf(round);
  const lines = geometry.angles.length;
  const samples = geometry.paddedLength;
  const gridding = {
    shader: 'tomo/fourier/gridding.wgsl',
    constants: { PAIRS: pairs, RADIUS: WINDOW_RADIUS, SHARPNESS: WINDOW_SHARPNESS },
    params: { cells, samples, spacing: cells / samples, lines, sectors: SECTORS },
  } as const;
  const inverting = {
    shader: 'tomo/fourier/invert.wgsl',
    constants: fftConstants(cells, device),
    params: {
      extent: [geometry.region.columns, geometry.region.rows],
      tileExtent: [tile.columns, tile.rows],
      tileCorner: [tile.left, tile.top],
      firstSlice: 2 * round.start,
      stripe: [0, cells],
    },
  } as const;
  const transforms = (count: number, length: number): Pick<Pass, 'workgroups' | 'operations'> => ({
    workgroups: pairs * count,
    operations: pairs * count * fftOperations(length),
  });
  const stripePasses = ({ start, end }: Span): Pass[] => {
    const stripe = [start, stripeCells];
    const spreading = { ...gridding, params: { ...gridding.params, stripe } };
    const core = {
      entry: 'gatherCore',
      workgroups: CORE_CELLS,
      operations: 32 * CORE_CELLS * lines,
    };
    return [
      ...(start === 0 || end === cells ? [{ ...spreading, ...core }] : []),
      {
        ...spreading,
        entry: 'gatherOuter',
        workgroups: (stripeCells * cells) / TILE_CELLS,
        operations: (griddingOperations(geometry) * stripeCells) / cells,
      },
      {
        ...inverting,
        entry: 'alongY',
        params: { ...inverting.params, stripe },
        bind: { source: 'cartesian' },
        ...transforms(stripeCells, cells),
      },
    ];
  };
  return [
    {
      shader: 'tomo/fourier/spectra.wgsl',
      constants: paddedRowConstants(geometry, device),
      params: { ...paddedRowParams(geometry), firstPair: problem.firstPair + round.start },
      bind: { shifts: `shifts${at}` },
      ...transforms(lines, samples),
    },
    ...cut(upTo(cells), stripeCells).flatMap(stripePasses),
    { ...inverting, entry: 'alongX', bind: { source: 'columns' }, ...transforms(tile.rows, cells) },
  ];
}

function plan(problem: SinogramProblem, device: DeviceInfo, layout: Layout): Plan {
  const { geometry } = problem;
  const { tiles } = layout;
  const room = Math.min(ROUND.bytes, largestBinding(device)) / largestScratch(geometry, layout);
  const together = clamp(Math.floor(room), 1, Math.min(ROUND.pairs, problem.pairs));
  const { polar, cartesian, columns } = scratchPerPair(geometry, layout);
  const shifts = tiles.map((tile, at) => [`shifts${at}`, shiftTable(geometry, tile)] as const);
  return {
    tables: {
      ...lineTables(geometry),
      ...Object.fromEntries(shifts),
      projections: projectionTable(geometry),
      corrections: windowCorrections(),
    },
    scratch: {
      polar: together * polar,
      cartesian: together * cartesian,
      columns: together * columns,
    },
    passes: cut(upTo(problem.pairs), together).flatMap((round) =>
      tiles.flatMap((_, at) => tilePasses(problem, device, layout, at, round)),
    ),
  };
}

/** Gridding by gathering, on grids of at most `maxCells` a side. */
export function gatherVariant(maxCells: number): Variant<SinogramProblem> {
  return {
    name: 'gather',
    tolerance: 5e-4,
    supports: (device, { geometry }) =>
      largestScratch(geometry, layoutOf(geometry, maxCells)) <= largestBinding(device),
    plan: (problem, device) => plan(problem, device, layoutOf(problem.geometry, maxCells)),
  };
}

/**
 * The same for a slice that `gatherVariant(heldCells)` would make in tiles, each of which grids all
 * samples again. This has one large grid, and makes it stripe by stripe.
 */
export function stripedVariant(heldCells: number): Variant<SinogramProblem> {
  const layoutFor = (geometry: Geometry): Layout =>
    layoutOf(geometry, MAX_STRIPED_CELLS, heldCells);
  return {
    name: 'gather-stripes',
    tolerance: 5e-4,
    supports: (device, { geometry }) =>
      largestScratch(geometry, layoutFor(geometry)) <= largestBinding(device),
    suits: (_, { geometry }) => layoutFor(geometry).cells > heldCells,
    plan: (problem, device) => plan(problem, device, layoutFor(problem.geometry)),
  };
}

/** The sum over every polar sample that gridding approximates. */
function twin(problem: SinogramProblem, sinograms: ArrayLike<number>): (index: number) => number {
  const { geometry } = problem;
  const { angles, centers, paddedLength, periodStart, region } = geometry;
  const [left, top] = originOf(geometry);
  const gains = indicesOf(upTo(paddedLength / 2)).map(
    (frequency) =>
      ((frequency === 0 ? 1 : 2) * interpolationGain(frequency, paddedLength)) / paddedLength,
  );
  const spectraOf = keepingLatest((slice) =>
    Array.from(angles, (_, angle) => filteredSpectrum(problem, sinograms, slice, angle)),
  );
  return (index) => {
    const column = left + (index % region.columns);
    const row = top + (Math.floor(index / region.columns) % region.rows);
    let sum = 0;
    spectraOf(Math.floor(index / pixelsOf(geometry))).forEach(({ real, imaginary }, angle) => {
      const step = stepOf(angles[angle]);
      const element = centers[angle] - periodStart + column * step[0] + row * step[1];
      const [turnCosine, turnSine] = stepOf((-2 * Math.PI * element) / paddedLength);
      let cosine = 1;
      let sine = 0;
      for (let frequency = 0; frequency < gains.length; frequency++) {
        sum += gains[frequency] * (real[frequency] * cosine - imaginary[frequency] * sine);
        const nextCosine = cosine * turnCosine - sine * turnSine;
        sine = sine * turnCosine + cosine * turnSine;
        cosine = nextCosine;
      }
    });
    return sum;
  };
}

/** Direct Fourier inversion: sinograms to slices, filter included, on back projection's grid. */
export const fourierKernel: Kernel<SinogramProblem> = {
  name: 'dfi',
  unit: 'slices',
  checkedOutputs: 32,

  variants: [stripedVariant(MAX_CELLS), gatherVariant(MAX_CELLS)],

  output: ({ geometry, pairs }) => ({
    name: 'slices',
    type: 'float32',
    length: 2 * pairs * pixelsOf(geometry),
    image: { height: geometry.region.rows, width: geometry.region.columns },
  }),

  sizeOf: ({ geometry }) => Math.sqrt(pixelsOf(geometry)),

  work({ geometry, pairs }) {
    const { angles, width, paddedLength } = geometry;
    const { cells, tiles } = layoutOf(geometry, MAX_STRIPED_CELLS);
    const rows = angles.length * fftOperations(paddedLength);
    const inverse = (cells + tiles[0].rows) * fftOperations(cells);
    return {
      items: 2 * pairs,
      bytes: 8 * pairs * (angles.length * width + pixelsOf(geometry)),
      operations: pairs * tiles.length * (rows + griddingOperations(geometry) + inverse),
    };
  },

  example: sinogramExample,
  twin: (problem, { sinograms }) => twin(problem, sinograms),
};
