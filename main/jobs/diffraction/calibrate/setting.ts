// The frame and the detector of a calibration, from the options, the hint and the header.
import type { Image } from '../../../../gpu/diffraction/calibrate/frame-on-device.js';
import { HOLE } from '../../../../gpu/diffraction/calibrate/kernels/holes.js';
import type { Placed } from '../../../../gpu/diffraction/calibrate/refine.js';
import type { Geometry } from '../../../../gpu/diffraction/geometry.js';
import { InputError } from '../../../common/errors.js';
import { eachFlagged } from '../../../common/flags.js';
import { PIXEL_SOURCE } from '../../../formats/describe.js';
import { detectorShaped } from '../../../formats/poni/detectors.js';
import type { ReadContext } from '../../../formats/read-context.js';
import { readMean } from '../detector.js';
import type { Measurement } from '../open-measurement.js';
import { Account, rough } from '../plan/account.js';
import { ANGSTROM, readCalibration } from '../plan/calibration.js';
import { makePlan, type SweepPlan } from '../plan/make-plan.js';
import type { CalibrateParams } from './schema.js';

const LEAST_SIDE = 32;
const MICRON = 1e-6;
/** A pixel size within this share of a known detector's is that one's. */
const SAME_PIXEL = 1e-3;

export interface Setting {
  readonly plan: SweepPlan;
  /** The detector and the wavelength. Its place is that of the hints, or upright at the corner without any. */
  readonly expected: Placed;
  /** What --poni gives. */
  readonly start?: Geometry;
  /** pyFAI's name for it. */
  readonly detector?: string;
}

async function pixelsOf(
  params: CalibrateParams,
  { measurement, account }: SweepPlan,
  start?: Geometry,
): Promise<number[]> {
  const { sweep, geometry } = measurement;
  const known = (
    sizes: number[],
    origin: 'typed' | 'read' | 'inferred',
    source: string,
  ): number[] => {
    account.fact(
      'pixel size',
      `${sizes.map((size) => rough(size / MICRON, 7)).join(' x ')} µm`,
      origin,
      source,
    );
    return sizes;
  };
  if (params.pixelSize !== undefined)
    return known(
      [0, 1].map(() => rough((params.pixelSize as number) / 1e6, 14)),
      'typed',
      '--pixel-size',
    );
  if (start) return known([start.pixel1, start.pixel2], 'read', params.poni ?? '');
  const header = `the header of ${sweep.name}`;
  if (geometry) return known([geometry.pixel1, geometry.pixel2], 'read', header);
  // Other spacings, such as a TIFF's resolution, are seldom the detector's.
  const axes = (await measurement.axes()).slice(1).filter((axis) => axis?.source === PIXEL_SOURCE);
  if (axes.length === 2)
    return known(
      axes.map((axis) => (axis?.step ?? NaN) / 1e6),
      'read',
      header,
    );
  const model = detectorShaped(sweep);
  if (!model)
    throw new InputError(`${sweep.name} does not give the size of its pixels. Add --pixel-size.`);
  account.notice(
    `${sweep.name} has the shape of a ${model.name}, so its pixels are taken as ${rough(model.pixel / MICRON)} µm. --pixel-size overrides this.`,
  );
  return known([model.pixel, model.pixel], 'inferred', `the shape of a ${model.name}`);
}

function wavelengthOf(
  params: CalibrateParams,
  { measurement, account }: SweepPlan,
  start?: Geometry,
): number {
  const { sweep, wavelength: header } = measurement;
  const metres =
    params.wavelength === undefined
      ? (start?.wavelength ?? header)
      : rough(params.wavelength / 1e10, 14);
  if (metres === undefined)
    throw new InputError(`${sweep.name} does not give the wavelength. Add --wavelength.`);
  const value = `${rough(metres / ANGSTROM, 7)} Å`;
  if (params.wavelength !== undefined) account.fact('wavelength', value, 'typed', '--wavelength');
  else
    account.fact(
      'wavelength',
      value,
      'read',
      start?.wavelength ? (params.poni ?? '') : `the header of ${sweep.name}`,
    );
  return metres;
}

function checkStart(
  start: Geometry,
  { detector: { distortion }, account }: SweepPlan,
  params: CalibrateParams,
): void {
  if (start.panels || (distortion && 'isFlat' in distortion && !distortion.isFlat))
    throw new InputError(
      `--poni describes a detector that is not one flat plane, which cannot be calibrated.`,
    );
  if (distortion && params.pixelSize !== undefined)
    throw new InputError(
      '--pixel-size cannot be given with a spline or pixel file, which has its own.',
    );
  if (start.sensor)
    account.notice(
      `${params.poni} corrects parallax. The new geometry is fitted and written without that.`,
    );
}

export async function settingOf(
  context: ReadContext,
  params: CalibrateParams,
  measurement: Measurement,
): Promise<Setting> {
  const { sweep } = measurement;
  if (Math.min(sweep.height, sweep.width) < LEAST_SIDE)
    throw new InputError(
      `${sweep.name} has ${sweep.height} x ${sweep.width} pixels, and a calibration needs ${LEAST_SIDE} each way.`,
    );
  if (measurement.geometryVaries)
    throw new InputError(
      `The geometry or the wavelength changes during ${sweep.name}, by its headers. Choose --frames of one setting.`,
    );
  // The option that such notices name is not one of this job's.
  const notice = (text: string): void =>
    context.notice(text.replace(/ [^.]*--fixed-geometry[^.]*\.$/, ''));
  const account = new Account({ notice });
  const stated =
    params.poni === undefined
      ? undefined
      : await readCalibration(context, params, measurement, account);
  // A hint is too rough for the rings to tell how it is to be read, and its figures are not the result's.
  const plan = await makePlan(
    context,
    { ...params, fixedGeometry: true },
    measurement,
    stated,
    account,
  );
  const kept = account.facts.filter(({ name }) => name === 'masked' || name === 'distortion');
  account.facts.splice(0, Infinity, ...kept);

  const start = stated?.geometry;
  if (start) checkStart(start, plan, params);
  const [pixel1, pixel2] = await pixelsOf(params, plan, start);
  const upright = {
    distance: 1,
    poni1: 0,
    poni2: 0,
    rot1: 0,
    rot2: 0,
    rot3: 0,
    flipRows: params.flipRows,
    flipColumns: false,
  };
  const placed = {
    ...(start ?? upright),
    sensor: undefined,
    pixel1,
    pixel2,
    wavelength: wavelengthOf(params, plan, start),
  };
  const model = start?.distortion === undefined ? detectorShaped(sweep) : undefined;
  const isModel =
    model && [pixel1, pixel2].every((size) => Math.abs(size / model.pixel - 1) < SAME_PIXEL);
  return {
    plan,
    start,
    expected:
      params.distance === undefined ? placed : { ...placed, distance: params.distance / 1000 },
    detector: isModel ? model.name : undefined,
  };
}

/** The mean of the frames, corrected, and with holes where pixels are left out. */
export async function imageOf(
  context: ReadContext,
  { measurement, detector }: SweepPlan,
): Promise<Image> {
  const { height, width, mask, dark, flat } = detector;
  const mean = await readMean(context, measurement);
  const values = new Float32Array(mean.length);
  for (let pixel = 0; pixel < values.length; pixel++) {
    const value = (mean[pixel] - (dark ? dark[pixel] : 0)) / (flat ? flat[pixel] : 1);
    // The kernels square the values.
    values[pixel] = Math.abs(value) < 1e15 ? value : HOLE;
  }
  if (mask) eachFlagged(mask, (pixel) => (values[pixel] = HOLE));
  return { height, width, values };
}
