import { lengthOf } from '../../../gpu/core/numbers.js';
import { writeOutput, type Output } from '../../formats/outputs.js';
import {
  claimVolume,
  writeVolume,
  type VolumeInfo,
  type VolumeOutput,
  type VolumeWriter,
} from '../../formats/volume.js';
import { VERSION } from '../../installation.js';
import { Parts } from '../../parts/parts.js';
import type { JobContext } from '../context.js';
import { withoutPartFields } from '../parts/fields.js';
import { makeRecipe, voxelMicrons } from '../tomo/make-recipe.js';
import { openScan, type OpenScan } from '../tomo/open-scan.js';
import { Slicer } from '../tomo/slicer.js';
import { gapIn } from '../tomo/unwritten.js';
import { chooseCenter, chooseEncoding } from './decisions.js';
import { makeSlices, type SlicesMade } from './make-slices.js';
import { NOT_SETTINGS, type ReconstructParams, type ReconstructResult } from './schema.js';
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
  const settings = Object.entries(params).filter(([key]) => !NOT_SETTINGS.includes(key));
  return `${JSON.stringify(Object.fromEntries(settings), null, 2)}\n`;
}

/** Reconstructs an open scan into outputs that have been claimed. */
export async function reconstructInto(
  context: JobContext,
  open: OpenScan,
  params: ReconstructParams,
  output: VolumeOutput,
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
  await writeVolume(context.files, output, info, makeAll, parts);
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
  const output = await claimVolume(parts, params.out);
  const preview =
    params.preview === undefined ? undefined : await outputs.claimFile(params.preview);
  if (params.saveSettings !== undefined) {
    await writeOutput(await outputs.claimFile(params.saveSettings), settingsText(params));
  }
  return reconstructInto(context, open, params, output, preview, parts);
}
