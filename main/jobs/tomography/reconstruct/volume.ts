// Makes the volume of a scan that has been understood.
import { sliceSize } from '../../../../gpu/tomo/geometry.js';
import type { Recipe } from '../../../../gpu/tomo/recipe.js';
import { lengthOf } from '../../../common/numbers.js';
import type { Output } from '../../../outputs/output.js';
import { writeOutput } from '../../../outputs/outputs.js';
import type { VolumeTarget } from '../../../outputs/sink.js';
import type { VolumeInfo, VolumeWriter } from '../../../outputs/volume/files.js';
import { Parts } from '../../../parts/parts.js';
import { VERSION } from '../../../system/installation.js';
import type { JobContext } from '../../context.js';
import { withoutPartFields } from '../../part-fields.js';
import { makeRecipe, voxelMicrons } from '../make-recipe.js';
import type { OpenScan } from '../open-scan.js';
import type { ChosenAxis } from '../plan/chosen-axis.js';
import { Slicer } from '../slicer.js';
import { chooseEncoding } from './decisions.js';
import { makeSlices, type SlicesMade } from './make-slices.js';
import type { ReconstructParams, ReconstructResult } from './schema.js';
import { slicesOf } from './slices.js';
import { unmeasured } from './unmeasured.js';

/** A cone beam's kernels make so many slices at a time, however few are wanted. */
const LEAST_CONE_SLICES = 32;

export interface Understood {
  readonly open: OpenScan;
  readonly axis: ChosenAxis;
  /** Why the scan is incomplete, if it is. */
  readonly gap?: string;
}

/** Outputs that have been claimed. */
export interface Claimed {
  readonly volume: VolumeTarget;
  readonly preview?: Output;
  readonly shifts?: Output;
  readonly parts?: Parts;
}

function reportDefects(
  context: JobContext,
  takeLog: boolean,
  defects: number,
  samples: number,
): void {
  if (defects === 0) return;
  const causes = takeLog
    ? 'at or below the dark, under a dead flat, or not a number'
    : 'not a number';
  const hint =
    takeLog && defects > samples / 10 ? ' If the input is attenuation already, add --no-log.' : '';
  context.notice(
    `${defects} ${defects === 1 ? 'pixel' : 'pixels'} of the projections had no usable value ` +
      `(${causes}). Neighbouring pixels stand in.${hint}`,
  );
}

/** Binned slices begin at the same edge of the detector as unbinned ones, and have the same middle. */
function volumeOrigin(
  { scan, firstColumn = 0, rowCopies }: OpenScan,
  { bin, halfAcquisition }: ReconstructParams,
  center: number,
  { geometry: { size, region } }: Recipe,
  firstSlice: number,
): VolumeInfo['origin'] {
  const unbinned = sliceSize(scan.projections.width, center - firstColumn, halfAcquisition);
  const across = ((unbinned - 1) / bin - (size - 1)) / 2;
  const down = rowCopies ? 0 : (bin - 1) / (2 * bin);
  return [firstSlice + down, region.top + across, region.left + across];
}

export async function reconstructScan(
  context: JobContext,
  { open, axis, gap }: Understood,
  params: ReconstructParams,
  { volume, preview, parts = new Parts(context) }: Claimed,
): Promise<ReconstructResult> {
  const slices = slicesOf(open, params);
  const { center, confidence, tilt } = axis;
  for (const text of axis.notices) context.notice(text);
  const facts = [...(open.plan?.facts ?? []), ...(axis.facts ?? [])];
  const notices = [...(open.plan?.notices.map(({ text }) => text) ?? []), ...axis.notices];
  const record = await parts.decide('record', () => ({
    ...withoutPartFields(params),
    center,
    version: VERSION,
    partial: gap,
    account: { facts, notices },
  }));
  // Parts that were begun before there was an account had their rings removed by sorting.
  const hadSorting = !Object.hasOwn(record, 'account') && params.rings;
  const ringMethod = hadSorting ? 'sorting' : params.ringMethod;
  const floatRecipe = makeRecipe(open, { ...params, tilt, ringMethod }, center);
  const { region } = floatRecipe.geometry;
  for (const text of unmeasured(floatRecipe, open.plan, slices, params)) context.notice(text);

  const slicer = new Slicer(context, open.scan, params, open.origin);
  const encoding = await chooseEncoding(context, parts, params, slicer, slices, floatRecipe);
  const window =
    encoding.type === 'float32' ? undefined : { low: encoding.low, high: encoding.high };
  const info: VolumeInfo = {
    frames: lengthOf(slices),
    height: region.rows,
    width: region.columns,
    type: encoding.type,
    firstSlice: slices.start,
    origin: volumeOrigin(open, params, center, floatRecipe, slices.start),
    voxelMicrons: voxelMicrons(open, params),
    window,
    record,
  };

  let defects = 0;
  let residuals: number[] | undefined;
  const recipe = { ...floatRecipe, encoding };
  const makeAll = (writer: VolumeWriter): Promise<void> =>
    parts.make<SlicesMade>(
      {
        stage: 'Reconstructing',
        items: slices,
        // Two slices share a transform. A writer's slabs count from the volume's first slice.
        unit: writer.slabSlices ?? 2,
        origin: writer.slabSlices ? slices.start : 0,
        least: recipe.beam && (recipe.iteration ? slices.end : LEAST_CONE_SLICES),
        make: (run) => makeSlices(run, { slicer, recipe, writer, info, wantsPreview: !!preview }),
      },
      async (made) => {
        defects += made.defects;
        residuals ??= made.residuals;
        if (preview && made.preview) await writeOutput(preview, made.preview);
      },
    );
  await volume.fill(info, makeAll);
  const { frames, width } = open.scan.projections;
  const copies = open.rowCopies ?? 1;
  defects /= copies;
  reportDefects(
    context,
    recipe.takeLog,
    defects,
    (frames * width * info.frames * params.bin) / copies,
  );

  return {
    center,
    centerConfidence: confidence,
    tilt,
    shape: [info.frames, info.height, info.width],
    type: info.type,
    voxelMicrons: info.voxelMicrons,
    window,
    defects,
    iterations: recipe.iteration?.rounds,
    residuals,
    bytesRead: context.files.bytesRead,
    facts,
  };
}
