import { sliceSize } from '../../../../gpu/tomo/geometry.js';
import { InputError } from '../../../common/errors.js';
import { indicesOf, parseSpan, upTo } from '../../../common/numbers.js';
import { viewBytes, viewSamples } from '../../../common/samples.js';
import type { VolumeTarget } from '../../../outputs/sink.js';
import type { VolumeInfo } from '../../../outputs/volume/files.js';
import { centerName } from '../../../outputs/volume/own-folder.js';
import { VERSION } from '../../../system/installation.js';
import type { JobContext } from '../../context.js';
import { parseInterval } from '../../fields.js';
import { sinkFor } from '../../sink-for.js';
import { binnedColumn, binnedDetector, makeRecipe, voxelMicrons } from '../make-recipe.js';
import { accepted, applyPlan, tellOf, type OpenScan } from '../open-scan.js';
import { chooseAxis } from '../plan/chosen-axis.js';
import { makePlan } from '../plan/make-plan.js';
import { recentPlan } from '../plan/recent-plans.js';
import { openStored } from '../plan/stored-scan.js';
import { Slicer } from '../slicer.js';
import type { CenterParams, CenterResult } from './schema.js';
import { stampNumber } from './stamp.js';

const DEFAULT_REACH = 5;
const MAX_TRIALS = 1000;

function trialCenters(
  { sweep, step, input }: CenterParams,
  found: number,
  { scan, firstColumn = 0 }: OpenScan,
): number[] {
  const lastColumn = firstColumn + scan.projections.width - 1;
  const middle = Math.round(found / step) * step;
  const reach = Math.ceil(DEFAULT_REACH / step) * step;
  const [first, last] =
    sweep === undefined ? [middle - reach, middle + reach] : parseInterval(sweep);
  const count = Math.floor((last - first) / step + 1e-6) + 1;
  if (count > MAX_TRIALS) {
    throw new InputError(
      `That sweep has ${count} slices, and the limit is ${MAX_TRIALS}. Raise --step.`,
    );
  }
  const centers = indicesOf(upTo(count)).map((index) => Number((first + index * step).toFixed(2)));
  const inside = centers.filter((center) => center >= firstColumn && center <= lastColumn);
  if (inside.length === 0 || (sweep !== undefined && inside.length < count)) {
    throw new InputError(
      `The sweep ${first}:${last} leaves the columns ${firstColumn} to ${lastColumn} of ${input}.`,
      { field: 'sweep' },
    );
  }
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

async function writeSweep(
  context: JobContext,
  open: OpenScan,
  params: CenterParams,
  volume: VolumeTarget,
  centers: readonly number[],
): Promise<void> {
  const { height } = open.scan.projections;
  const start = Math.floor((params.row ?? (height - 1) / 2) / params.bin);
  if (start >= binnedDetector(open, params).height) {
    throw new InputError(`--row ${params.row} is outside the ${height} rows of ${params.input}.`);
  }
  const recipes = commonRegions(open, params, centers).map((roi, index) =>
    makeRecipe(open, { ...params, roi }, centers[index]),
  );
  const { region } = recipes[0].geometry;
  const info: VolumeInfo = {
    frames: centers.length,
    height: region.rows,
    width: region.columns,
    type: 'float32',
    firstSlice: 0,
    labels: centers.map(centerName),
    voxelMicrons: voxelMicrons(open, params),
    record: { ...params, centers, version: VERSION },
  };
  const slicer = new Slicer(context, open.scan, params);
  await volume.fill(info, async (writer) => {
    for (const [index, recipe] of recipes.entries()) {
      await slicer.make({ start, end: start + 1 }, recipe, (_, bytes) => {
        const image = Float32Array.from(viewSamples('float32', bytes));
        // A region of interest has no spare corner.
        if (params.roi === undefined) stampNumber(image, info.width, centers[index].toFixed(2));
        return writer.write(index, viewBytes(image));
      });
      context.progress('Trying centres', index + 1, centers.length);
    }
  });
}

export async function run(params: CenterParams, context: JobContext): Promise<CenterResult> {
  const stored = await openStored(context, params);
  const wantsSlices = (params.out ?? params.sweep) !== undefined;
  const volume = wantsSlices ? await sinkFor(context, params.out).volume() : undefined;
  const plan = await recentPlan(stored, params, () => makePlan(context, stored, params));
  // A sample that changes leaves the centre where it is.
  if (plan.refusal?.topic === 'turns' && !volume) context.notice(plan.refusal.text);
  else accepted(plan);
  tellOf(plan, context);
  if (plan.gap) context.markPartial(plan.gap);

  const open = applyPlan(stored, plan, params);
  const axis = chooseAxis(open, plan, params);
  for (const text of axis.notices) context.notice(text);
  const { center, confidence, doubt, tilt } = plan.axis;
  const facts = [...plan.facts, ...(axis.facts ?? [])];
  const found = { center, confidence, sure: doubt === undefined, tilt, facts };
  if (!volume) return found;

  const sweep = trialCenters(params, center, open);
  await writeSweep(context, open, { ...params, tilt: axis.tilt }, volume, sweep);
  return { ...found, sweep };
}
