import { createGeometry, MAX_WIDTH, sliceSize, type Region } from '../../../gpu/tomo/geometry.js';
import { defaultMedianWidth } from '../../../gpu/tomo/kernels/rings.js';
import { decayLength, PaganinFilter } from '../../../gpu/tomo/paganin-filter.js';
import type { Recipe } from '../../../gpu/tomo/recipe.js';
import { InputError } from '../../common/errors.js';
import { DEGREE, lengthOf, parseSpan } from '../../common/numbers.js';
import { hardeningOf, type ScanParams, type SliceParams } from './fields.js';
import { beamOf, iterationOf } from './iteration.js';
import type { OpenScan } from './open-scan.js';

/** A kernel longer than this many detector widths comes from a mistaken unit. */
const MAX_DECAY_WIDTHS = 1;

type Params = ScanParams & SliceParams;

/** The side of an output voxel, if the file or the options give the pixel size. */
export function voxelMicrons(open: OpenScan, params: SliceParams): number | undefined {
  const pixel = params.pixelSize ?? (open.pixelMetres && open.pixelMetres * 1e6);
  return pixel && Number((pixel * params.bin).toPrecision(7));
}

function takesLog({ plan }: OpenScan, { log }: ScanParams): boolean {
  return plan?.takeLog ?? log;
}

/** A detector column among binned pixels. */
export function binnedColumn(column: number, bin: number): number {
  return (column + 0.5) / bin - 0.5;
}

/** The binned detector's size. */
export function binnedDetector(
  open: OpenScan,
  { input, bin }: Params,
): { width: number; height: number } {
  const { width, height } = open.scan.projections;
  const binned = { width: Math.floor(width / bin), height: Math.floor(height / bin) };
  if (binned.height < 1 || binned.width < 2) {
    throw new InputError(
      `--bin ${bin} is too much for the ${width} x ${height} pixels of ${input}.`,
    );
  }
  if (binned.width > MAX_WIDTH) {
    throw new InputError(
      `${input} is ${width} pixels wide, and the limit is ${MAX_WIDTH}. Use --bin.`,
    );
  }
  return binned;
}

function paganinFilter(open: OpenScan, params: Params, deltaBeta: number): PaganinFilter {
  const required = (value: number | undefined, what: string, flag: string): number => {
    if (value !== undefined) return value;
    throw new InputError(
      `--paganin needs the ${what}, which ${params.input} does not give with a unit. Add ${flag}.`,
    );
  };
  if (!takesLog(open, params))
    throw new InputError('--paganin works on transmission, and so not with --no-log.');
  const distance = params.distance === undefined ? open.distanceMetres : params.distance / 1000;
  const { sourcePixels = Infinity, pixelMetres = 1 } = open.plan?.rays ?? {};
  // A cone beam's fringes are those of a parallel one over a shorter distance.
  const behind = required(distance, 'distance', '--distance');
  const length = decayLength({
    deltaBeta,
    energyKeV: required(params.energy ?? open.energyKeV, 'energy', '--energy'),
    distanceMetres: behind / (1 + behind / (sourcePixels * pixelMetres)),
    pixelMetres: required(voxelMicrons(open, params), 'pixel size', '--pixel-size') / 1e6,
  });
  const { width, height } = binnedDetector(open, params);
  if (!(length <= MAX_DECAY_WIDTHS * width)) {
    throw new InputError(
      `--paganin ${deltaBeta} would blur ${params.input} over ${Math.round(length)} pixels, more than ` +
        'its width. Check that --energy is in keV, --distance in mm and --pixel-size in micrometres.',
    );
  }
  return new PaganinFilter(length, width, height);
}

function regionOf(roi: string, size: number, input: string): Region {
  const [columns, rows] = roi.split(',').map((span) => parseSpan(span, size));
  if ([columns, rows].some(({ start, end }) => start >= size || end > size)) {
    throw new InputError(`--roi ${roi} reaches outside the ${size} x ${size} slices of ${input}.`);
  }
  return { left: columns.start, top: rows.start, columns: lengthOf(columns), rows: lengthOf(rows) };
}

/** The recipe for float32 slices about a centre, which is an unbinned detector column. Only a tilt that is a number counts. */
export function makeRecipe(open: OpenScan, params: Params, center: number): Recipe {
  const { input, bin, halfAcquisition } = params;
  const { firstColumn = 0 } = open;
  const lastColumn = firstColumn + open.scan.projections.width - 1;
  if (center < firstColumn || center > lastColumn) {
    throw new InputError(
      `The centre ${center} is outside the columns ${firstColumn} to ${lastColumn} of ${input}. Check --center.`,
    );
  }
  const { width, height } = binnedDetector(open, params);
  const axis = binnedColumn(center - firstColumn, bin);
  const middleRow = binnedColumn((open.scan.projections.height - 1) / 2, bin);
  const tilt = typeof params.tilt === 'number' && height > 1 ? params.tilt * DEGREE : 0;
  const size = sliceSize(width, axis, halfAcquisition);
  const removesRings = params.rings || (params.ringWidth ?? params.ringMethod) !== undefined;
  const geometry = createGeometry({
    width,
    angles: open.angles,
    center: axis,
    shifts: open.shifts?.map((shift) => shift / bin),
    halfAcquisition,
    needsFullTurn: open.plan?.rays !== undefined,
    region: params.roi === undefined ? undefined : regionOf(params.roi, size, input),
    filter: params.filter,
    padding: params.pad,
  });
  const beam = beamOf(open.plan?.rays, params, geometry, open.scan.projections.height);
  return {
    geometry,
    beam,
    method: params.method === 'dfi' ? 'dfi' : 'fbp',
    iteration: iterationOf(params, geometry, beam, open.plan?.isWide ?? false),
    hardening: params.beamHardening === undefined ? undefined : hardeningOf(params.beamHardening),
    variant: params.variant,
    takeLog: takesLog(open, params),
    outlierThreshold: params.outliers,
    binning: bin,
    tilt: tilt === 0 ? undefined : { angle: tilt, center: axis, middleRow, width, height },
    paganin: params.paganin === undefined ? undefined : paganinFilter(open, params, params.paganin),
    ringMedianWidth: removesRings ? (params.ringWidth ?? defaultMedianWidth(width)) : undefined,
    ringMethod: params.ringMethod ?? (params.ringWidth === undefined ? 'all' : 'sorting'),
    maskRadius: params.mask === undefined ? undefined : (params.mask * size) / 2,
    encoding: { type: 'float32' },
  };
}
