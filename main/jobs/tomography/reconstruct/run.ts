import { lengthOf } from '../../../common/numbers.js';
import type { Output } from '../../../outputs/output.js';
import { writeOutput } from '../../../outputs/outputs.js';
import type { VolumeTarget } from '../../../outputs/sink.js';
import type { VolumeInfo, VolumeWriter } from '../../../outputs/volume/files.js';
import { Parts } from '../../../parts/parts.js';
import { VERSION } from '../../../system/installation.js';
import type { JobContext } from '../../context.js';
import { withoutPartFields } from '../../part-fields.js';
import { forSettings } from '../../roles.js';
import { sinkFor } from '../../sink-for.js';
import { makeRecipe, voxelMicrons } from '../make-recipe.js';
import { openScan, type OpenScan } from '../open-scan.js';
import { Slicer } from '../slicer.js';
import { gapIn } from '../unwritten.js';
import { chooseCenter, chooseEncoding } from './decisions.js';
import { makeSlices, type SlicesMade } from './make-slices.js';
import { reconstruct, type ReconstructParams, type ReconstructResult } from './schema.js';
import { slicesOf } from './slices.js';

function reportDefects(
  context: JobContext,
  params: ReconstructParams,
  defects: number,
  samples: number,
): void {
  if (defects === 0) return;
  const causes = params.log
    ? 'at or below the dark, under a dead flat, or not a number'
    : 'not a number';
  const hint =
    params.log && defects > samples / 10
      ? ' If the input is attenuation already, add --no-log.'
      : '';
  context.notice(
    `${defects} ${defects === 1 ? 'pixel' : 'pixels'} of the projections had no usable value ` +
      `(${causes}). Neighbouring pixels stand in.${hint}`,
  );
}

function settingsText(params: ReconstructParams): string {
  return `${JSON.stringify(forSettings(reconstruct, params), null, 2)}\n`;
}

/** Reconstructs an open scan into outputs that have been claimed. */
export async function reconstructScan(
  context: JobContext,
  open: OpenScan,
  params: ReconstructParams,
  volume: VolumeTarget,
  preview: Output | undefined,
  parts = new Parts(context),
): Promise<ReconstructResult> {
  const slices = slicesOf(open, params);
  const gap = await parts.decide('gap', () => gapIn(open.scan, params.input));
  if (gap) {
    context.notice(gap);
    context.markPartial(gap);
  }
  const { center, confidence, notices } = await parts.decide('center', () =>
    chooseCenter(context, open, params),
  );
  for (const text of notices) context.notice(text);
  const record = await parts.decide('record', () => ({
    ...withoutPartFields(params),
    center,
    version: VERSION,
    partial: gap,
  }));
  const floatRecipe = makeRecipe(open, params, center);
  const { region, missingWedge } = floatRecipe.geometry;
  if (missingWedge > 0) {
    const degrees = Math.round((missingWedge * 180) / Math.PI);
    context.notice(`The angles of ${params.input} leave a wedge of ${degrees} degrees unmeasured.`);
  }

  const slicer = new Slicer(context, open.scan, params);
  const encoding = await chooseEncoding(context, parts, params, slicer, slices, floatRecipe);
  const window =
    encoding.type === 'float32' ? undefined : { low: encoding.low, high: encoding.high };
  const info: VolumeInfo = {
    frames: lengthOf(slices),
    height: region.rows,
    width: region.columns,
    type: encoding.type,
    firstSlice: slices.start,
    voxelMicrons: voxelMicrons(open, params),
    window,
    record,
  };

  let defects = 0;
  const recipe = { ...floatRecipe, encoding };
  const makeAll = (writer: VolumeWriter): Promise<void> =>
    parts.make<SlicesMade>(
      {
        stage: 'Reconstructing',
        items: slices,
        // Two slices share a transform.
        unit: 2,
        make: (run) => makeSlices(run, { slicer, recipe, writer, info, wantsPreview: !!preview }),
      },
      async (made) => {
        defects += made.defects;
        if (preview && made.preview) await writeOutput(preview, made.preview);
      },
    );
  await volume.fill(info, makeAll);
  const { frames, width } = open.scan.projections;
  reportDefects(context, params, defects, frames * width * info.frames * params.bin);

  return {
    center,
    centerConfidence: confidence,
    shape: [info.frames, info.height, info.width],
    type: info.type,
    voxelMicrons: info.voxelMicrons,
    window,
    defects,
    bytesRead: context.files.bytesRead,
  };
}

export async function run(
  params: ReconstructParams,
  context: JobContext,
): Promise<ReconstructResult> {
  context.progress('Opening', 0, 1);
  const opening = openScan(context, params);
  // Opening the device holds this thread, so it begins once a worker is busy with the file. Its
  // failure is reported when it is first needed.
  void Promise.race([opening, context.files.workers.started])
    .then(() => context.gpu())
    .catch(() => undefined);
  const open = await opening;

  const { outputs } = context;
  const parts = new Parts(context);
  const volume = await sinkFor(context, params.out).volume(parts);
  const preview =
    params.preview === undefined ? undefined : await outputs.claimFile(params.preview);
  if (params.saveSettings !== undefined) {
    await writeOutput(await outputs.claimFile(params.saveSettings), settingsText(params));
  }
  return reconstructScan(context, open, params, volume, preview, parts);
}
