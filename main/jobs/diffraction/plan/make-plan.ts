// Works out, before any kernel runs, which pixels count, how they scatter, and where they are.
import type { Geometry } from '../../../../gpu/diffraction/geometry.js';
import { reasonFor } from '../../../../gpu/diffraction/kernels/tally.js';
import type { Detector } from '../../../../gpu/diffraction/map-request.js';
import { addFlags } from '../../../common/flags.js';
import type { Samples } from '../../../common/samples.js';
import type { ReadContext } from '../../../formats/read-context.js';
import { reuse } from '../../../formats/reuse.js';
import type { PlanParams } from '../fields.js';
import { statedLowest, type CheckedRange, type Measurement } from '../open-measurement.js';
import { rough, type Account } from './account.js';
import { ANGSTROM, type Calibration } from './calibration.js';
import { frameGeometries, type FrameGeometries } from './frame-geometries.js';
import { geometryFacts } from './geometry-facts.js';
import { checkedRange } from './markers.js';
import { maskDetector } from './mask-detector.js';
import type { Masked } from './masks.js';
import { measureNoise, readNoiseOf, type MeasuredNoise } from './noise.js';
import { betterReading } from './ring-fit.js';
import { readSample, type Sample } from './sample.js';

/** Those of CCDs and image plates, whose headers have a saturation too. */
const INTEGRATING_FORMATS = ['SMV', 'mar345'];

export interface SweepPlan {
  /** With the range of valid values as it was found. */
  readonly measurement: Measurement;
  readonly detector: Detector;
  readonly masked: readonly Masked[];
  /** Undefined if nothing says where the detector is. */
  readonly geometries?: FrameGeometries;
  /** Undefined for photon counts. */
  readonly noise?: MeasuredNoise & { readonly isGiven: boolean };
  readonly sample: Sample;
  readonly account: Account;
}

function validRange(
  context: ReadContext,
  sample: Sample,
  measurement: Measurement,
  calibration: Calibration | undefined,
  params: PlanParams,
  account: Account,
): Promise<CheckedRange> {
  const { valid } = measurement;
  const flagged = calibration?.flagged ?? {};
  const limited = {
    ...valid,
    lowest: params.lowest ?? flagged.lowest ?? valid.lowest,
    highest: Math.min(valid.highest, params.saturation ?? flagged.saturation ?? Infinity),
    dummy: flagged.dummy ?? valid.dummy,
  };
  const stated = {
    lowest: params.lowest ?? flagged.lowest ?? statedLowest(measurement),
    saturation: params.saturation ?? flagged.saturation ?? measurement.saturation,
  };
  return checkedRange(context, sample, limited, stated, account);
}

async function checkedReading(
  context: ReadContext,
  plan: Pick<SweepPlan, 'sample' | 'detector' | 'measurement' | 'account'>,
  calibration: Calibration,
  params: PlanParams,
): Promise<Calibration> {
  const { sample, detector, measurement, account } = plan;
  const { file, geometry } = calibration;
  if (file === undefined || params.fixedGeometry) return calibration;
  const asked = [sample, detector, measurement.valid, geometry] as const;
  const better = await reuse(context, ['reading', ...asked], () => betterReading(...asked));
  if (!better) return calibration;
  const finding = `${file} fits the frames of ${sample.name} far better ${better.words}`;
  if (params.flipRows) {
    account.notice(`${finding} than as --flip-rows has them.`);
    return calibration;
  }
  account.fact('frames', better.words, 'inferred', 'their rings are far sharper so');
  account.correction(`${finding}, so they are taken that way. --fixed-geometry overrides this.`);
  return { ...calibration, geometry: better.geometry };
}

function noteGeometry(
  geometry: Geometry,
  source: string,
  { wavelength }: PlanParams,
  account: Account,
): void {
  account.facts.push(...geometryFacts(geometry, source));
  if (geometry.wavelength === undefined) return;
  const value = `${rough(geometry.wavelength / ANGSTROM, 7)} Å`;
  if (wavelength === undefined) account.fact('wavelength', value, 'read', source);
  else account.fact('wavelength', value, 'typed', '--wavelength');
}

/** The gain that an option or the calibration gives. */
function givenGain({ gain }: PlanParams, calibration: Calibration | undefined): number | undefined {
  if (gain === 'auto') return undefined;
  return gain ?? calibration?.gain;
}

/** Whether the values are known to be photon counts, without a look at their scatter. */
function areCounted(
  { measurement, detector }: Omit<SweepPlan, 'noise'>,
  gain: PlanParams['gain'],
): boolean {
  const { valid, saturation, sweep, format = '' } = measurement;
  if (detector.dark || valid.lowest < 0) return false;
  const hasCutoff =
    saturation !== undefined && sweep.type !== 'float32' && !INTEGRATING_FORMATS.includes(format);
  return gain === undefined ? hasCutoff : gain === 1;
}

async function findNoise(
  context: ReadContext,
  plan: Omit<SweepPlan, 'noise'>,
  calibration: Calibration | undefined,
  params: PlanParams,
): Promise<SweepPlan['noise']> {
  const { sample, detector, measurement, account } = plan;
  const given = givenGain(params, calibration);
  if (areCounted(plan, given ?? params.gain)) return undefined;
  const asked = [sample, detector, measurement.valid, given] as const;
  const noise = await reuse(context, ['noise', ...asked], () => measureNoise(...asked));
  if (!noise) return undefined;
  const value = `${given ?? rough(noise.gain)} a photon`;
  if (given === undefined)
    account.fact('gain', value, 'inferred', 'the scatter from pixel to pixel');
  else if (params.gain === undefined) account.fact('gain', value, 'read', calibration?.file ?? '');
  else account.fact('gain', value, 'typed', '--gain');
  const readNoise = readNoiseOf(noise);
  if (readNoise !== undefined) {
    account.fact('read noise', String(rough(readNoise)), 'inferred', 'the rest of that scatter');
  }
  return { ...noise, isGiven: given !== undefined };
}

export async function makePlan(
  context: ReadContext,
  params: PlanParams,
  opened: Measurement,
  stated: Calibration | undefined,
  account: Account,
): Promise<SweepPlan> {
  const { sweep } = opened;
  const sample = await readSample(context, sweep);
  const valid = await validRange(context, sample, opened, stated, params, account);
  const measurement = { ...opened, valid };
  const { detector, masked } = await maskDetector(
    context,
    { sample, measurement, account },
    stated,
    params,
  );
  const begun = { measurement, detector, masked, sample, account };
  const calibration = stated && (await checkedReading(context, begun, stated, params));
  if (calibration)
    noteGeometry(
      calibration.geometry,
      calibration.file ?? `the header of ${sweep.name}`,
      params,
      account,
    );
  const geometries = calibration && frameGeometries(calibration, measurement, params, account);
  return { ...begun, geometries, noise: await findNoise(context, begun, stated, params) };
}

/** The first unmasked pixel from `start` on whose value is not in a range, or else the length. */
function nextOutside(
  values: Samples,
  mask: Uint8Array,
  start: number,
  lowest: number,
  highest: number,
): number {
  for (let pixel = start; pixel < values.length; pixel++) {
    if (!(values[pixel] >= lowest && values[pixel] <= highest) && mask[pixel] === 0) return pixel;
  }
  return values.length;
}

/** The mask, and the pixels that hold a marker in every frame that was looked at. */
export function deadPixels({
  sample,
  measurement: { valid },
  detector: { mask },
}: SweepPlan): Uint8Array {
  const { frames, height, width } = sample;
  const dead = new Uint8Array(height * width);
  const isMarker = (value: number): boolean =>
    (reasonFor(value, valid) ?? 'saturated') !== 'saturated';
  const [first, ...others] = frames;
  // Nearly all pixels are in a range that is quicker to see than their reason, or masked anyway.
  const [lowest, highest] = valid.dummy ? [Infinity, -Infinity] : [valid.lowest, valid.highest];
  if (mask) addFlags(dead, mask);
  if (!first) return dead;
  let pixel = -1;
  while ((pixel = nextOutside(first, dead, pixel + 1, lowest, highest)) < dead.length) {
    if (isMarker(first[pixel]) && others.every((values) => isMarker(values[pixel])))
      dead[pixel] = 1;
  }
  return dead;
}
