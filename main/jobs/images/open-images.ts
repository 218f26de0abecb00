// Opens images for feature detection: all that a sweep can be, and folders of PNG or JPEG files.
import { InputError } from '../../../gpu/core/errors.js';
import { readSamples } from '../../../gpu/core/frame-source.js';
import { upTo } from '../../../gpu/core/numbers.js';
import type { Samples } from '../../../gpu/core/samples.js';
import type { ImageFormat } from '../../../gpu/features/detection.js';
import type { FileSweep } from '../../formats/file-sweep.js';
import { listFolder } from '../../formats/folder.js';
import { parseLocation } from '../../formats/location.js';
import { kindOf } from '../../formats/sniff.js';
import type { ReadContext } from '../context.js';
import { readMask } from '../diffraction/detector.js';
import {
  openMeasurement,
  type Measurement,
  type Selection,
} from '../diffraction/open-measurement.js';

const ANY_IMAGE = /\.(png|jpe?g|(tiff?|cbf|edf)(\.gz|\.bz2)?)$/i;
const PICTURE = /\.(png|jpe?g)$/i;

export interface Image extends ImageFormat {
  readonly name: string;
  readonly values: Samples;
  readonly mask: Uint8Array | undefined;
}

/** Pictures beside a detector's files are taken to be previews of them. */
async function filesOf(input: string): Promise<string[]> {
  if ((await kindOf(parseLocation(input).file)) !== 'folder') return [input];
  const files = await listFolder(input, ANY_IMAGE, 'TIFF, PNG, JPEG, CBF or EDF');
  const measured = files.filter((file) => !PICTURE.test(file));
  return measured.length > 0 ? measured : files;
}

export async function openImages(
  context: ReadContext,
  inputs: readonly string[],
  selection: Selection = {},
): Promise<Measurement> {
  const files: string[][] = [];
  for (const input of inputs) files.push(await filesOf(input));
  return openMeasurement(context, files.flat(), selection);
}

/** The user's mask and the file's own together. */
export async function maskOf(
  context: ReadContext,
  { sweep, mask }: Measurement,
  path: string | undefined,
): Promise<Uint8Array | undefined> {
  const own = path === undefined ? undefined : await readMask(context, path, sweep, false);
  return own && mask ? own.map((flag, pixel) => flag | mask[pixel]) : (own ?? mask);
}

/** Where the frame with some number is among those that are open. */
export function placeOfFrame({ numbers, name }: FileSweep, frame: number): number {
  const place = numbers.indexOf(frame);
  if (place >= 0) return place;
  throw new InputError(
    `There is no frame ${frame} in ${name}: the frames run from ${numbers[0]} to ${numbers.at(-1)}.`,
  );
}

export async function readImage(
  context: ReadContext,
  name: string,
  frame: number | undefined,
  maskPath: string | undefined,
): Promise<Image> {
  const measurement = await openImages(context, [name]);
  const { sweep } = measurement;
  if (frame === undefined && sweep.frames > 1) {
    context.notice(`${name} has ${sweep.frames} frames, and the first is used.`);
  }
  const start = frame === undefined ? 0 : placeOfFrame(sweep, frame);
  const { width, height, type } = sweep;
  const values = await readSamples(sweep, { start, end: start + 1 }, upTo(height));
  return { name, width, height, type, values, mask: await maskOf(context, measurement, maskPath) };
}
