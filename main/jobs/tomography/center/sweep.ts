// Trial slices, each with another centre or another value of one option.
import { sliceSize } from '../../../../gpu/tomo/geometry.js';
import type { Recipe } from '../../../../gpu/tomo/recipe.js';
import { InputError } from '../../../common/errors.js';
import { indicesOf, parseSpan, upTo } from '../../../common/numbers.js';
import { viewBytes, viewSamples } from '../../../common/samples.js';
import type { VolumeTarget } from '../../../outputs/sink.js';
import type { VolumeInfo } from '../../../outputs/volume/files.js';
import { centerName } from '../../../outputs/volume/own-folder.js';
import { VERSION } from '../../../system/installation.js';
import type { JobContext } from '../../context.js';
import { parseInterval } from '../../fields.js';
import { binnedColumn, binnedDetector, makeRecipe, voxelMicrons } from '../make-recipe.js';
import type { OpenScan } from '../open-scan.js';
import { STEEPEST_LEAN } from '../plan/fields.js';
import { Slicer } from '../slicer.js';
import type { CenterParams } from './schema.js';
import { stampNumber } from './stamp.js';

const DEFAULT_REACH = 5;
const MAX_TRIALS = 1000;
const WEIGHTS = [0.125, 0.25, 0.5, 1, 2, 4, 8];
const KEYS = {
  'lamino-angle': 'laminoAngle',
  'middle-row': 'middleRow',
  regularization: 'regularization',
};

interface Varied {
  readonly usual: number;
  readonly least: number;
  readonly most: number;
  /** For a message. */
  readonly range: string;
}

function variedOf(
  params: CenterParams,
  center: number,
  { scan, plan, firstColumn = 0 }: OpenScan,
): Varied {
  const { vary = 'center', input, laminoAngle = 0 } = params;
  const { width, height } = scan.projections;
  const within = (usual: number, what: string, least: number, most: number, of = ''): Varied => ({
    usual,
    least,
    most,
    range: `the ${what} ${least} to ${most}${of}`,
  });
  if (vary === 'center')
    return within(center, 'columns', firstColumn, firstColumn + width - 1, ` of ${input}`);
  if (vary === 'lamino-angle') return within(laminoAngle, 'angles', -STEEPEST_LEAN, STEEPEST_LEAN);
  if (vary === 'regularization') return within(1, 'weights', 0, 1000);
  if (!plan?.rays) throw new InputError('--vary middle-row is for a cone beam or laminography.');
  return within(plan.rays.middleRow ?? (height - 1) / 2, 'rows', -height, 2 * height);
}

export function trialValues(params: CenterParams, center: number, open: OpenScan): number[] {
  const { sweep, step, vary, regularization = 1 } = params;
  if (vary === 'regularization' && sweep === undefined)
    return WEIGHTS.map((own) => own * regularization);
  const { usual, least, most, range } = variedOf(params, center, open);
  const middle = Math.round(usual / step) * step;
  const reach = Math.ceil(DEFAULT_REACH / step) * step;
  const [first, last] =
    sweep === undefined ? [middle - reach, middle + reach] : parseInterval(sweep);
  const count = Math.floor((last - first) / step + 1e-6) + 1;
  if (count > MAX_TRIALS) {
    throw new InputError(
      `That sweep has ${count} slices, and the limit is ${MAX_TRIALS}. Raise --step.`,
    );
  }
  const values = indicesOf(upTo(count)).map((index) => Number((first + index * step).toFixed(2)));
  const inside = values.filter((value) => value >= least && value <= most);
  if (inside.length === 0 || (sweep !== undefined && inside.length < count))
    throw new InputError(`The sweep ${first}:${last} leaves ${range}.`, { field: 'sweep' });
  return inside;
}

/** A half acquisition's slice grows with the centre, so all trials are cut to the smallest. */
function commonRegions(open: OpenScan, params: CenterParams, centers: readonly number[]): string[] {
  const { width } = binnedDetector(open, params);
  const sizes = centers.map((center) =>
    sliceSize(
      width,
      binnedColumn(center - (open.firstColumn ?? 0), params.bin),
      params.halfAcquisition,
    ),
  );
  const smallest = Math.min(...sizes);
  const spans = (params.roi ?? ':,:').split(',').map((span) => parseSpan(span, smallest));
  return sizes.map((size) => {
    const margin = (size - smallest) / 2;
    return spans.map(({ start, end }) => `${start + margin}:${end + margin}`).join(',');
  });
}

function trialRecipes(
  open: OpenScan,
  params: CenterParams,
  center: number,
  values: readonly number[],
): Recipe[] {
  const { vary = 'center' } = params;
  return vary === 'center'
    ? commonRegions(open, params, values).map((roi, at) =>
        makeRecipe(open, { ...params, roi }, values[at]),
      )
    : values.map((value) => makeRecipe(open, { ...params, [KEYS[vary]]: value }, center));
}

export async function writeSweep(
  context: JobContext,
  open: OpenScan,
  params: CenterParams,
  volume: VolumeTarget,
  center: number,
  values: readonly number[],
): Promise<void> {
  const { height } = open.scan.projections;
  const start = Math.floor((params.row ?? (height - 1) / 2) / params.bin);
  if (start >= binnedDetector(open, params).height) {
    throw new InputError(`--row ${params.row} is outside the ${height} rows of ${params.input}.`);
  }
  const recipes = trialRecipes(open, params, center, values);
  const areCenters = (params.vary ?? 'center') === 'center';
  const { region } = recipes[0].geometry;
  const info: VolumeInfo = {
    frames: values.length,
    height: region.rows,
    width: region.columns,
    type: 'float32',
    firstSlice: 0,
    labels: areCenters ? values.map(centerName) : undefined,
    voxelMicrons: voxelMicrons(open, params),
    record: { ...params, [areCenters ? 'centers' : 'values']: values, version: VERSION },
  };
  const slicer = new Slicer(context, open.scan, params);
  await volume.fill(info, async (writer) => {
    for (const [index, recipe] of recipes.entries()) {
      await slicer.make({ start, end: start + 1 }, recipe, (_, bytes) => {
        const image = Float32Array.from(viewSamples('float32', bytes));
        // A region of interest has no spare corner.
        if (params.roi === undefined) stampNumber(image, info.width, values[index].toFixed(2));
        return writer.write(index, viewBytes(image));
      });
      context.progress(areCenters ? 'Trying centres' : 'Trying values', index + 1, values.length);
    }
  });
}
