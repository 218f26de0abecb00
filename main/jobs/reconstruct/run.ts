import { InputError } from '../../../gpu/core/errors.js';
import { divideUp, lengthOf, upTo, type Span } from '../../../gpu/core/numbers.js';
import { viewSamples } from '../../../gpu/core/samples.js';
import type { Encoding } from '../../../gpu/tomo/kernels/export.js';
import type { Recipe } from '../../../gpu/tomo/recipe.js';
import { writeOutput, type Output } from '../../formats/outputs.js';
import { encodePreview, percentileWindow, thinned } from '../../formats/png.js';
import {
  claimVolume,
  writeVolume,
  type VolumeInfo,
  type VolumeOutput,
} from '../../formats/volume.js';
import { VERSION } from '../../installation.js';
import type { JobContext } from '../context.js';
import { parseInterval, parseSpan } from '../fields.js';
import { binnedDetector, makeRecipe, voxelMicrons } from '../tomo/make-recipe.js';
import { estimateCenter, openScan, type OpenScan } from '../tomo/open-scan.js';
import { Slicer } from '../tomo/slicer.js';
import { NOT_SETTINGS, type ReconstructParams, type ReconstructResult } from './schema.js';

/** The window of integer output comes from this many slices, spread over the volume. */
const WINDOW_SLICES = 5;

/** The slices that hold the wanted detector rows. */
function slicesOf(open: OpenScan, params: ReconstructParams): Span {
  const { height } = open.scan.projections;
  const rows = params.rows === undefined ? upTo(height) : parseSpan(params.rows, height);
  const start = Math.floor(rows.start / params.bin);
  const end = Math.min(divideUp(rows.end, params.bin), binnedDetector(open, params).height);
  if (rows.end > height || start >= end) {
    throw new InputError(`--rows ${params.rows} is outside the ${height} rows of ${params.input}.`);
  }
  return { start, end };
}

async function chooseEncoding(
  context: JobContext,
  { type, window, percentiles }: ReconstructParams,
  slicer: Slicer,
  slices: Span,
  recipe: Recipe,
): Promise<Encoding> {
  if (type === 'float32') return { type };
  if (window !== undefined) {
    const [low, high] = parseInterval(window);
    return { type, low, high };
  }
  await slicer.prepare(slices, recipe);
  const count = Math.min(WINDOW_SLICES, lengthOf(slices));
  const samples: Float32Array[] = [];
  for (let index = 0; index < count; index++) {
    context.progress('Finding the window', index, count);
    const start = slices.start + Math.floor(((index + 0.5) * lengthOf(slices)) / count);
    await slicer.make({ start, end: start + 1 }, recipe, (_, bytes) => {
      samples.push(thinned(viewSamples('float32', bytes)));
      return Promise.resolve();
    });
  }
  const values = Float32Array.from(samples.flatMap((sample) => [...sample]));
  // What the mask has zeroed is no part of the sample.
  const unmasked = recipe.maskRadius === undefined ? values : values.filter((value) => value !== 0);
  return {
    type,
    ...percentileWindow(unmasked.length > 0 ? unmasked : values, parseInterval(percentiles)),
  };
}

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
): Promise<ReconstructResult> {
  const slices = slicesOf(open, params);
  const { center, confidence } =
    params.center === 'auto'
      ? await estimateCenter(context, open, params)
      : { center: params.center, confidence: undefined };
  const floatRecipe = makeRecipe(open, params, center);
  const { region, missingWedge } = floatRecipe.geometry;
  if (missingWedge > 0) {
    const degrees = Math.round((missingWedge * 180) / Math.PI);
    context.notice(`The angles of ${params.input} leave a wedge of ${degrees} degrees unmeasured.`);
  }

  const slicer = new Slicer(context, open.scan, params);
  const encoding = await chooseEncoding(context, params, slicer, slices, floatRecipe);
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
    record: { ...params, center, version: VERSION },
  };

  let written = 0;
  const defects = await writeVolume(context.files, output, info, (writer) =>
    slicer.make(slices, { ...floatRecipe, encoding }, async (slice, bytes) => {
      const index = slice - slices.start;
      if (preview && index === Math.floor(info.frames / 2)) {
        await writeOutput(
          preview,
          encodePreview(viewSamples(info.type, bytes), info.width, info.height),
        );
      }
      await writer.write(index, bytes);
      context.progress('Reconstructing', ++written, info.frames);
    }),
  );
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
  const output = await claimVolume(outputs, params.out);
  const preview =
    params.preview === undefined ? undefined : await outputs.claimFile(params.preview);
  if (params.saveSettings !== undefined) {
    await writeOutput(await outputs.claimFile(params.saveSettings), settingsText(params));
  }
  return reconstructInto(context, open, params, output, preview);
}
