// Gathers what is known of the detector: its masks, dark and flat, and its place.
import type { FrameShape, Geometry } from '../../../gpu/diffraction/geometry.js';
import { isValid } from '../../../gpu/diffraction/kernels/batch.js';
import type { Detector } from '../../../gpu/diffraction/map-request.js';
import { InputError } from '../../common/errors.js';
import { readSamples } from '../../common/frame-source.js';
import { upTo } from '../../common/numbers.js';
import { isDioptasMask, maskEncoder, withRowsReversed } from '../../formats/masks/mask.js';
import { parsePoni } from '../../formats/poni/poni.js';
import type { ReadContext } from '../../formats/read-context.js';
import { readText } from '../../io/read-text.js';
import { writeOutput } from '../../outputs/outputs.js';
import type { JobContext } from '../context.js';
import type { DetectorParams } from './fields.js';
import { openMeasurement, type Measurement, type Selection } from './open-measurement.js';

const ANGSTROM = 1e-10;

/** Opens frames that must have the sweep's size. `role` is for the message. */
export async function openCompanion(
  context: ReadContext,
  role: string,
  path: string,
  { height, width }: FrameShape,
  selection: Selection = {},
): Promise<Measurement> {
  const measurement = await openMeasurement(context, [path], selection);
  const { sweep } = measurement;
  if (sweep.height === height && sweep.width === width) return measurement;
  throw new InputError(
    `The ${role} ${path} has ${sweep.height} x ${sweep.width} pixels (rows x columns), ` +
      `but the frames have ${height} x ${width}.`,
    { field: role },
  );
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
  const values = await readSamples(sweep, upTo(1), upTo(sweep.height));
  const mask = new Uint8Array(values.length);
  for (let pixel = 0; pixel < mask.length; pixel++) mask[pixel] = values[pixel] === 0 ? 0 : 1;
  return flip === isDioptasMask(path) ? mask : withRowsReversed(mask, shape);
}

/** Each pixel's mean over the frames in which it is valid, and NaN if there are none. */
async function readMean(
  context: ReadContext,
  role: string,
  path: string,
  shape: FrameShape,
): Promise<Float32Array> {
  const { sweep, valid } = await openCompanion(context, role, path, shape);
  const sums = new Float64Array(sweep.height * sweep.width);
  const terms = new Uint32Array(sums.length);
  for (let frame = 0; frame < sweep.frames; frame++) {
    context.signal.throwIfAborted();
    const values = await readSamples(sweep, { start: frame, end: frame + 1 }, upTo(sweep.height));
    for (let pixel = 0; pixel < sums.length; pixel++) {
      if (!isValid(values[pixel], valid)) continue;
      sums[pixel] += values[pixel];
      terms[pixel]++;
    }
  }
  return new Float32Array(sums.length).map((_, pixel) => sums[pixel] / terms[pixel]);
}

/** A pixel without a usable dark or flat joins the mask. */
export async function readDetector(
  context: ReadContext,
  params: DetectorParams,
  measurement: Measurement,
): Promise<Detector> {
  const { height, width } = measurement.sweep;
  const shape = { height, width };
  const own =
    params.mask === undefined
      ? undefined
      : await readMask(context, params.mask, shape, params.flipMask);
  const dark =
    params.dark === undefined ? undefined : await readMean(context, 'dark', params.dark, shape);
  const flat =
    params.flat === undefined ? undefined : await readMean(context, 'flat', params.flat, shape);
  if (!own && !dark && !flat) return { ...shape, mask: measurement.mask };

  const mask = measurement.mask ?? new Uint8Array(height * width);
  for (let pixel = 0; pixel < mask.length; pixel++) {
    const lacksDark = dark !== undefined && Number.isNaN(dark[pixel]);
    if (lacksDark) dark[pixel] = 0;
    if (own?.[pixel] || lacksDark || (flat && !(flat[pixel] > 0))) mask[pixel] = 1;
  }
  return { ...shape, mask, dark, flat };
}

/** Call it after all inputs are known. */
export async function saveMask(
  context: JobContext,
  path: string,
  detector: Detector,
): Promise<void> {
  const encode = maskEncoder(path);
  const mask = detector.mask ?? new Uint8Array(detector.height * detector.width);
  await writeOutput(await context.outputs.claimFile(path), encode(mask, detector));
}

function headerGeometry(
  context: ReadContext,
  measurement: Measurement,
  wavelength?: number,
): Geometry | undefined {
  const { geometry, geometryVaries, sweep } = measurement;
  if (!geometry) return undefined;
  const distance = Number((1000 * geometry.distance).toPrecision(6));
  const varies = geometryVaries ? ' Other files of the sweep give another.' : '';
  context.notice(
    `The geometry is from the header of ${sweep.name} (distance ${distance} mm), ` +
      `which may not be calibrated; --poni gives another.${varies}`,
  );
  return { ...geometry, wavelength: wavelength ?? measurement.wavelength };
}

/** From the PONI file, or else the header; undefined if there is neither. */
export async function findGeometry(
  context: ReadContext,
  params: DetectorParams,
  measurement: Measurement,
): Promise<Geometry | undefined> {
  const { poni, flipRows } = params;
  const wavelength = params.wavelength && params.wavelength * ANGSTROM;
  if (poni !== undefined) context.addInputs([poni]);
  const geometry =
    poni === undefined
      ? headerGeometry(context, measurement, wavelength)
      : parsePoni(await readText(poni), poni, measurement.sweep, wavelength);
  return geometry && { ...geometry, flipRows: geometry.flipRows !== flipRows };
}

export function noGeometry({ sweep }: Measurement, remedy = ''): InputError {
  return new InputError(
    `${sweep.name} does not say where the detector is. Give a calibration with --poni${remedy}.`,
  );
}
