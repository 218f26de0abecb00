// From the options and the plan to the bins, and to the statistics within each.
import { areCounts } from '../../../../gpu/diffraction/analyse.js';
import { FULL_TURN, type Axis } from '../../../../gpu/diffraction/binning.js';
import type { Statistics } from '../../../../gpu/diffraction/kernels/gather-reference.js';
import { MAX_RING_BINS } from '../../../../gpu/diffraction/kernels/integrate.js';
import type { MapRequest } from '../../../../gpu/diffraction/map-request.js';
import type { Noise } from '../../../../gpu/diffraction/noise.js';
import { InputError } from '../../../common/errors.js';
import { parseInterval } from '../../fields.js';
import { holdsIntegers, type Measurement } from '../open-measurement.js';
import { rough } from '../plan/account.js';
import type { SweepPlan } from '../plan/make-plan.js';
import { readNoiseOf } from '../plan/noise.js';
import { quantilesOf, type IntegrateParams } from './schema.js';

/** Errors that are off by more than the root of this factor are worth a notice. */
const NOTABLE_EXCESS = 4;

/** A sector that ends below its start goes on through 180 degrees. */
function azimuthAxis({ sector, azimuthBins }: IntegrateParams): Axis {
  const [low, high] = parseInterval(sector);
  return { low, high: high > low ? high : high + FULL_TURN, bins: azimuthBins };
}

/** A measured noise is used by itself only where counting is known to mislead. */
function chooseNoise(
  { noise, measurement, account }: SweepPlan,
  params: IntegrateParams,
): Noise | undefined {
  const { errors, gain, dark, sigmaClip, lowest } = params;
  const { sweep, valid } = measurement;
  if (!noise || (errors !== undefined && sigmaClip === undefined && gain === undefined))
    return undefined;
  if (noise.isGiven || gain === 'auto') return noise;
  const isSubtracted = holdsIntegers(sweep) && valid.lowest < 0 && lowest === undefined;
  const subject = `The values of ${sweep.name} do not scatter as photon counts do`;
  if (dark !== undefined || sigmaClip !== undefined || isSubtracted) {
    const found = readNoiseOf(noise);
    const readNoise = found === undefined ? '' : ` and a read noise of ${rough(found)}`;
    const override = sigmaClip === undefined ? '--gain or --errors poisson' : '--gain';
    account.correction(
      `${subject}, so a gain of ${rough(noise.gain)}${readNoise} is used. ${override} overrides this.`,
    );
    return noise;
  }
  const isFarOff = (ratio: number): boolean => Math.max(ratio, 1 / ratio) > NOTABLE_EXCESS;
  if (isFarOff(noise.excess) && (isFarOff(noise.gain) || noise.floor > 0)) {
    account.notice(
      `${subject}, so their errors are too ${noise.excess > 1 ? 'small' : 'large'}. ` +
        `Add --gain auto, which measures ${rough(noise.gain)}, or --errors azimuthal.`,
    );
  }
  return undefined;
}

export function statisticsOf(plan: SweepPlan, params: IntegrateParams): Statistics {
  const { sigmaClip: cutoff, clipRounds: rounds, percentile, errors } = params;
  return {
    clipping: cutoff === undefined ? undefined : { cutoff, rounds, clipsSums: true },
    quantiles: percentile === undefined ? undefined : quantilesOf(percentile),
    noise: chooseNoise(plan, params),
    measuresScatter: errors === 'azimuthal' || undefined,
  };
}

function unitOf({ unit, out = '', form }: IntegrateParams): MapRequest['unit'] {
  const isForAngles = /\.fxye$/i.test(out) || form === 'fullprof';
  if (!isForAngles || unit === undefined)
    return unit ?? (isForAngles || form ? '2th_deg' : 'q_nm^-1');
  if (unit === '2th_deg') return unit;
  throw new InputError(`GSAS and FullProf files hold 2θ in degrees, so --unit cannot be ${unit}.`);
}

export function mapRequest(
  params: IntegrateParams,
  statistics: Statistics,
  all: readonly Measurement[],
): Omit<MapRequest, 'geometry'> {
  const { bins, azimuthBins, split, solidAngle, polarization, dark, flat } = params;
  const isPlain =
    split === 'none' &&
    bins * azimuthBins <= MAX_RING_BINS &&
    [dark, flat, ...Object.values<unknown>({ ...statistics })].every(
      (option) => option === undefined,
    ) &&
    all.every(({ sweep, valid }) => areCounts(sweep.type, valid));
  return {
    unit: unitOf(params),
    bins,
    split,
    solidAngle,
    polarization,
    range: params.range === undefined ? undefined : parseInterval(params.range),
    azimuth: azimuthAxis(params),
    forms: { rings: isPlain, lists: !isPlain },
  };
}
