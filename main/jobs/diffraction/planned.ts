// What `integrate` and `spots` do with their plan, around the kernels.
import { maskBits } from '../../../gpu/diffraction/kernels/tally.js';
import type { Detector } from '../../../gpu/diffraction/map-request.js';
import type { Tally, Tallying } from '../../../gpu/diffraction/tallier.js';
import { InputError } from '../../common/errors.js';
import type { ReadContext } from '../../formats/read-context.js';
import type { Parts } from '../../parts/parts.js';
import type { PlanParams } from './fields.js';
import { talliedOf, together, type Tallied } from './left-out.js';
import { openMeasurement, type Measurement, type Selection } from './open-measurement.js';
import { Account } from './plan/account.js';
import { readCalibration } from './plan/calibration.js';
import { makePlan, type SweepPlan } from './plan/make-plan.js';

type Params = PlanParams & { readonly input: readonly string[]; readonly background?: string };

/** A folder's frames are without the job's other files. */
export function openSweep(
  context: ReadContext,
  params: Params,
  more: Selection = {},
): Promise<Measurement> {
  const { input, dark, flat, mask, saveMask, background } = params;
  const extras = { apart: [dark, flat, mask, saveMask], apartIfOdd: background };
  return openMeasurement(context, input, { ...params, ...extras, ...more });
}

/** A script's mask and flat are read anew for each job. While they stay the same, so does the map. */
function withKnownArrays({ computed }: ReadContext, detector: Detector): Detector {
  if (!computed) return detector;
  const { mask, flat } = detector;
  return {
    ...detector,
    mask: mask && computed.intern('mask', mask),
    flat: flat && computed.intern('flat', flat),
  };
}

export async function planSweep(
  context: ReadContext,
  params: PlanParams,
  measurement: Measurement,
): Promise<SweepPlan> {
  const account = new Account(context);
  const calibration = await readCalibration(context, params, measurement, account);
  const plan = await makePlan(context, params, measurement, calibration, account);
  return { ...plan, detector: withKnownArrays(context, plan.detector) };
}

/**
 * Makes the first decision. Parts that were begun without a plan can go on only if it corrects nothing.
 * Gives whether they were begun with one.
 */
export async function agreeOnPlan(
  parts: Parts,
  { account, measurement }: SweepPlan,
): Promise<boolean> {
  return parts.decide('plan', () => {
    if (!account.corrects || !parts.isResumed) return !parts.isResumed;
    throw new InputError(
      `The finished parts were made without the corrections that ${measurement.sweep.name} needs. ` +
        'Begin again, with --force in place of --resume.',
    );
  });
}

/** What the metadata of an output say of the plan. */
export function accountOf({ account: { facts, notices } }: SweepPlan): object {
  return { account: { facts, notices } };
}

/** For each frame, if they differ. */
export function wavelengthsOf({ geometries }: SweepPlan): (number | undefined)[] | undefined {
  if (!geometries || new Set(geometries.all.map(({ wavelength }) => wavelength)).size === 1)
    return undefined;
  return geometries.places?.map((place) => geometries.all[place].wavelength);
}

const knownBits = new WeakMap<Detector, Uint32Array>();

/** The same array for each pass and each job with this detector. */
export function maskBitsOf(detector: Detector): Uint32Array {
  const { mask, height, width } = detector;
  const bits = knownBits.get(detector) ?? maskBits(mask, height * width);
  knownBits.set(detector, bits);
  return bits;
}

/** Keeps the frames' tallies until their part is finished. */
export class PartTally {
  private readonly waiting = new Map<number, Tally>();
  private sum: Tallied | undefined;

  constructor(private readonly plan: SweepPlan) {}

  /** For a pass over the frames from `start` on. */
  from(start: number): Tallying {
    return {
      masked: maskBitsOf(this.plan.detector),
      sink: (place, tally) => void this.waiting.set(start + place, tally),
    };
  }

  endFrame(frame: number): void {
    const number = this.plan.measurement.sweep.numbers[frame];
    this.sum = together(this.sum, talliedOf(this.waiting.get(frame) as Tally, number));
    this.waiting.delete(frame);
  }

  take(): Tallied | undefined {
    const { sum } = this;
    this.sum = undefined;
    return sum;
  }
}
