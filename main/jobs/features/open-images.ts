// Images for feature detection, with their masks.
import type { ImageFormat } from '../../../gpu/features/detection.js';
import { InputError } from '../../common/errors.js';
import { readSamples } from '../../common/frame-source.js';
import { upTo } from '../../common/numbers.js';
import type { Samples } from '../../common/samples.js';
import type { FileSweep } from '../../formats/file-sweep.js';
import type { ReadContext } from '../../formats/read-context.js';
import { readMask } from '../diffraction/detector.js';
import { openMeasurement, type Measurement } from '../diffraction/open-measurement.js';

export interface Image extends ImageFormat {
  readonly name: string;
  readonly values: Samples;
  readonly mask: Uint8Array | undefined;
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
  const measurement = await openMeasurement(context, [name], { takesColour: true });
  const { sweep } = measurement;
  if (frame === undefined && sweep.frames > 1) {
    context.notice(`${name} has ${sweep.frames} frames, and the first is used.`);
  }
  const start = frame === undefined ? 0 : placeOfFrame(sweep, frame);
  const { width, height, type } = sweep;
  const values = await readSamples(sweep, { start, end: start + 1 }, upTo(height));
  return { name, width, height, type, values, mask: await maskOf(context, measurement, maskPath) };
}
