// Reads a detector's mask, dark and flat, and writes its mask.
import type { FrameShape, Geometry } from '../../../gpu/diffraction/geometry.js';
import { isValid } from '../../../gpu/diffraction/kernels/batch.js';
import type { Detector } from '../../../gpu/diffraction/map-request.js';
import { InputError } from '../../common/errors.js';
import { addFlags } from '../../common/flags.js';
import { readSamples } from '../../common/frame-source.js';
import { median, upTo } from '../../common/numbers.js';
import { isDioptasMask, maskEncoder, withRowsReversed } from '../../formats/masks/mask.js';
import type { ReadContext } from '../../formats/read-context.js';
import { reuse } from '../../formats/reuse.js';
import { writeOutput } from '../../outputs/outputs.js';
import type { JobContext } from '../context.js';
import type { DetectorParams, PlanParams } from './fields.js';
import { unseenMarkersNotice } from './left-out.js';
import {
  openCompanion,
  statedLowest,
  type Measurement,
  type Selection,
} from './open-measurement.js';
import { Account, rough } from './plan/account.js';
import { readCalibration } from './plan/calibration.js';
import { checkedRange, limitOfFrame, rangeBelow } from './plan/markers.js';
import { Masks } from './plan/masks.js';
import { readSample } from './plan/sample.js';

export const FILE_MASK = "the file's mask";
/** Exposure times within this share of each other are the same. */
export const SAME_EXPOSURE = 0.01;

export { openCompanion };

/** The same, with its markers told from its measurements as the sweep's are. */
export async function openChecked(
  context: ReadContext,
  role: string,
  path: string,
  shape: FrameShape,
  selection: Selection = {},
): Promise<Measurement> {
  const opened = await openCompanion(context, role, path, shape, selection);
  const stated = {
    lowest: selection.lowest ?? statedLowest(opened),
    saturation: selection.saturation ?? opened.saturation,
  };
  const sample = await readSample(context, opened.sweep);
  const valid = await checkedRange(context, sample, opened.valid, stated, new Account(context));
  return { ...opened, valid };
}

export async function readMask(
  context: ReadContext,
  path: string,
  shape: FrameShape,
  flip: boolean,
): Promise<Uint8Array> {
  const { sweep } = await openCompanion(context, 'mask', path, shape);
  if (sweep.frames > 1)
    throw new InputError(`The mask ${path} has ${sweep.frames} images, not one.`);
  return reuse(context, ['mask', sweep, flip], async () => {
    const values = await readSamples(sweep, upTo(1), upTo(sweep.height));
    const mask = new Uint8Array(values.length);
    if (values instanceof Uint8Array) addFlags(mask, values);
    else for (let pixel = 0; pixel < mask.length; pixel++) if (values[pixel] !== 0) mask[pixel] = 1;
    return flip === isDioptasMask(path) ? mask : withRowsReversed(mask, shape);
  });
}

/** Each pixel's mean over the frames in which it is valid, and NaN if there are none. */
export function readMean(
  context: ReadContext,
  { sweep, valid }: Measurement,
): Promise<Float32Array> {
  return reuse(context, ['mean', sweep, valid], async (own) => {
    const sums = new Float64Array(sweep.height * sweep.width);
    const terms = new Uint32Array(sums.length);
    const { unseenMarker } = valid;
    let hasMarkers = false;
    for (let frame = 0; frame < sweep.frames; frame++) {
      context.signal.throwIfAborted();
      const values = await sweep.readFrame(frame);
      const limit = (unseenMarker && limitOfFrame(values, unseenMarker)) ?? Infinity;
      const range = rangeBelow(valid, limit);
      hasMarkers ||= limit < Infinity;
      for (let pixel = 0; pixel < sums.length; pixel++) {
        if (!isValid(values[pixel], range)) continue;
        sums[pixel] += values[pixel];
        terms[pixel]++;
      }
    }
    if (hasMarkers) own.notice(unseenMarkersNotice(sweep.name));
    const means = new Float32Array(sums.length);
    for (let pixel = 0; pixel < means.length; pixel++) means[pixel] = sums[pixel] / terms[pixel];
    return means;
  });
}

async function readDark(
  context: ReadContext,
  path: string,
  frames: Measurement,
): Promise<Float32Array> {
  const dark = await openChecked(context, 'dark', path, frames.sweep);
  const [own, theirs] = [dark, frames].map(({ exposures }) => median(exposures));
  if (Math.abs(own / theirs - 1) > SAME_EXPOSURE) {
    context.notice(
      `The dark ${path} was exposed for ${rough(own)} s and the frames for ${rough(theirs)} s. It is subtracted as it is.`,
    );
  }
  return readMean(context, dark);
}

/** What `--mask`, `--dark` and `--flat` name. The last two are NaN where they have no valid value. */
export type Companions = Pick<Detector, 'mask' | 'dark' | 'flat'>;

export async function readCompanions(
  context: ReadContext,
  { mask, flipMask, dark, flat }: PlanParams,
  measurement: Measurement,
): Promise<Companions> {
  const { sweep } = measurement;
  return {
    mask: mask === undefined ? undefined : await readMask(context, mask, sweep, flipMask),
    dark: dark === undefined ? undefined : await readDark(context, dark, measurement),
    flat:
      flat === undefined
        ? undefined
        : await readMean(context, await openChecked(context, 'flat', flat, sweep)),
  };
}

/** Adds `--mask` to the masks, and the pixels without a usable dark or flat. */
export function applyCompanions(
  { mask, dark, flat }: Companions,
  masks: Masks,
): Pick<Detector, 'dark' | 'flat'> {
  const flagged = (values: Float32Array, isBad: (value: number) => boolean): Uint8Array =>
    new Uint8Array(values.length).map((_, pixel) => Number(isBad(values[pixel])));
  masks.add('--mask', mask);
  masks.add('no usable dark', dark && flagged(dark, Number.isNaN));
  masks.add('no usable flat', flat && flagged(flat, (value) => !(value > 0)));
  return { dark: dark?.map((value) => value || 0), flat };
}

/** The detector as the options and the header give it, without a look at the frames. */
export async function readDetector(
  context: ReadContext,
  params: DetectorParams,
  measurement: Measurement,
): Promise<Detector> {
  const { height, width } = measurement.sweep;
  const masks = new Masks({ height, width });
  masks.add(FILE_MASK, measurement.mask);
  const companions = applyCompanions(await readCompanions(context, params, measurement), masks);
  return { height, width, mask: masks.mask, ...companions };
}

/** Call it after all inputs are known. It gives what writes the mask. */
export async function claimMask(
  context: JobContext,
  path: string,
): Promise<(detector: Detector) => Promise<void>> {
  const encode = maskEncoder(path);
  const output = await context.outputs.claimFile(path);
  return (detector) =>
    writeOutput(
      output,
      encode(detector.mask ?? new Uint8Array(detector.height * detector.width), detector),
    );
}

export async function saveMask(
  context: JobContext,
  path: string,
  detector: Detector,
): Promise<void> {
  await (
    await claimMask(context, path)
  )(detector);
}

/** As the PONI file or else the header states it; undefined if there is neither. */
export async function findGeometry(
  context: ReadContext,
  params: DetectorParams,
  measurement: Measurement,
): Promise<Geometry | undefined> {
  return (await readCalibration(context, params, measurement, new Account(context)))?.geometry;
}

export function noGeometry({ sweep, geometryDoubt }: Measurement, remedy = ''): InputError {
  const cause = geometryDoubt === undefined ? '' : `: ${geometryDoubt}`;
  return new InputError(
    `${sweep.name} does not say where the detector is${cause}. Give a calibration with --poni${remedy}.`,
  );
}
