// Integrates frames that each have their own geometry into one profile, as pyFAI's MultiGeometry does.
import { basename } from 'node:path';
import { binCount } from '../../../../gpu/diffraction/binning.js';
import type { Geometry } from '../../../../gpu/diffraction/geometry.js';
import type { ProfileSink } from '../../../../gpu/diffraction/integrator.js';
import { ProfileMerge } from '../../../../gpu/diffraction/merge.js';
import { binningOf } from '../../../../gpu/diffraction/pixel-map.js';
import type { SumState } from '../../../../gpu/diffraction/profiles.js';
import { radialExtent } from '../../../../gpu/diffraction/radial-extent.js';
import { RADIAL_UNITS, type UnitName } from '../../../../gpu/diffraction/units.js';
import { InputError } from '../../../common/errors.js';
import { sumOf, upTo } from '../../../common/numbers.js';
import { readList } from '../../../formats/lists.js';
import { Parts, type PartRun } from '../../../parts/parts.js';
import type { JobContext } from '../../context.js';
import { openDeviceBeside } from '../../open-early.js';
import { withoutPartFields } from '../../part-fields.js';
import { sinkFor } from '../../sink-for.js';
import { analyse, endFrame } from '../analysis.js';
import { noGeometry } from '../detector.js';
import { leftOutOf, noticesOf, together, type Tallied } from '../left-out.js';
import { Maps } from '../maps.js';
import type { CheckedRange } from '../open-measurement.js';
import { rough } from '../plan/account.js';
import { ANGSTROM } from '../plan/calibration.js';
import type { SweepPlan } from '../plan/make-plan.js';
import { openSweep, PartTally, planSweep } from '../planned.js';
import { counterFor, headerDivisors } from './divisors.js';
import { mapRequest, statisticsOf } from './method.js';
import { noteEmptyBins, noteFormat, SATURATION_EFFECT } from './notes.js';
import { positionsOf } from './positions.js';
import type { IntegrateParams, IntegrateResult } from './schema.js';

/** Wavelengths that differ by less than this share are one. */
const SAME_WAVELENGTH = 1e-4;

/** What is known of a position before any is integrated. Plans hold whole frames, so none is kept. */
interface Survey {
  readonly params: IntegrateParams;
  readonly geometry: Geometry;
  readonly request: ReturnType<typeof mapRequest>;
  /** Of all its pixels, masked ones too. */
  readonly extent: readonly [number, number];
  readonly divisors: readonly number[];
  readonly valid: CheckedRange;
  readonly missing: number;
  readonly sources: IntegrateResult['sources'];
}

interface Merged {
  readonly sums: SumState;
  /** For each position. */
  readonly tallies: readonly (Tallied | undefined)[];
}

async function planOf(context: JobContext, params: IntegrateParams): Promise<SweepPlan> {
  const measurement = await openSweep(context, params, { counter: counterFor(params) });
  return planSweep(context, params, measurement);
}

async function survey(context: JobContext, params: IntegrateParams): Promise<Survey> {
  const plan = await planOf(context, params);
  const { measurement, detector, geometries } = plan;
  if (!geometries) throw noGeometry(measurement);
  if (geometries.all.length > 1) {
    throw new InputError(
      `The geometry changes during ${measurement.sweep.name}, by its headers. Give a PONI file for each frame, or add --fixed-geometry.`,
    );
  }
  if (measurement.gap) context.markPartial(measurement.gap);
  const [geometry] = geometries.all;
  const request = mapRequest(params, statisticsOf(plan, params), [measurement]);
  return {
    params,
    geometry,
    request,
    extent:
      request.range ?? radialExtent({ ...detector, mask: undefined }, { ...request, geometry }),
    divisors: headerDivisors(measurement, counterFor(params)),
    valid: measurement.valid,
    missing: measurement.missing,
    sources: measurement.sources,
  };
}

function checkUnit(unit: UnitName, all: readonly Survey[]): boolean {
  if (unit === 'r_mm')
    throw new InputError(
      'Detectors at several places have no common r_mm. Choose another --unit.',
      { field: 'unit' },
    );
  const wavelengths = all.flatMap(({ geometry }) => geometry.wavelength ?? []);
  const [least, most] = [Math.min(...wavelengths), Math.max(...wavelengths)];
  const isOne = !(most > (1 + SAME_WAVELENGTH) * least);
  if (isOne || RADIAL_UNITS[unit].needsWavelength) return isOne;
  throw new InputError(
    `The geometries have wavelengths from ${rough(least / ANGSTROM, 6)} to ${rough(most / ANGSTROM, 6)} Å, so their ` +
      'peaks are at different angles. Choose a --unit of q or d, or give one --wavelength.',
    { field: 'unit' },
  );
}

/** What each frame of each position is divided by. The list runs through them all. */
async function divisorsOf(
  context: JobContext,
  { monitor }: IntegrateParams,
  all: readonly Survey[],
): Promise<number[][]> {
  const frames = sumOf(all.map(({ divisors }) => divisors.length));
  const listed =
    monitor === undefined ? undefined : (await readList(context, monitor, 'monitor')).values;
  if (
    listed &&
    (listed.length !== frames || !listed.every((value) => value > 0 && value < Infinity))
  )
    throw new InputError(`${monitor} must have a value above 0 for each of the ${frames} frames.`, {
      field: 'monitor',
    });
  let next = 0;
  return all.map(({ divisors }) => divisors.map((divisor) => divisor * (listed?.[next++] ?? 1)));
}

async function surveyAll(context: JobContext, params: IntegrateParams): Promise<Survey[]> {
  const positions = await positionsOf(context, params);
  const all: Survey[] = [];
  for (const own of positions) {
    context.progress('Opening', all.length, positions.length);
    all.push(await survey(context, own));
  }
  return all;
}

export async function merge(
  params: IntegrateParams,
  context: JobContext,
): Promise<IntegrateResult> {
  const all = await openDeviceBeside(context, surveyAll(context, params));
  const [{ geometry, request }] = all;
  const hasOneWavelength = checkUnit(request.unit, all);
  const divisors = await divisorsOf(context, params, all);
  const range = all
    .map(({ extent }) => extent)
    .reduce(([low, high], own) => [Math.min(low, own[0]), Math.max(high, own[1])]);
  const missing = sumOf(all.map((own) => own.missing));

  const parts = new Parts(context);
  const choices = { ...params, sum: true, isCake: params.azimuthBins > 1 };
  const output = await sinkFor(context, params.out).profiles(choices, parts);
  noteFormat(context, params, false);
  const info = await parts.decide('profiles', () => ({
    binning: binningOf({ ...request, geometry }, range),
    record: {
      ...withoutPartFields(params),
      geometry: { wavelength: hasOneWavelength ? geometry.wavelength : undefined },
      geometries: all.map((own) => own.geometry),
      missingFrames: missing,
    },
  }));
  const { binning } = info;
  const writer = await output.open(context.files, { ...info, numbers: [0] });

  const [partSums, sums] = [0, 1].map(() => new ProfileMerge(binCount(binning)));
  const integrate = async (position: number): Promise<Tallied | undefined> => {
    const own = all[position];
    const plan = await planOf(context, own.params);
    const { measurement, detector } = plan;
    const { pixel1, pixel2, distance } = own.geometry;
    const steradians = params.solidAngle ? (pixel1 * pixel2) / distance ** 2 : 1;
    const tally = new PartTally(plan);
    const sink: ProfileSink = (frame, profile) => {
      partSums.add(profile, steradians * divisors[position][frame]);
      tally.endFrame(frame);
    };
    const maps = new Maps(
      context,
      detector,
      { ...own.request, range },
      { all: [own.geometry] },
      params.memory,
    );
    const integration = {
      ...statisticsOf(plan, own.params),
      map: await maps.at(0),
      variant: params.variant,
      keepsNorm: true,
      sink,
    };
    const analysis = { dark: detector.dark, integration, tallying: tally.from(0) };
    await analyse(context, measurement, upTo(measurement.sweep.frames), analysis, params.memory);
    return tally.take();
  };
  const make = async (run: PartRun<Merged>): Promise<void> => {
    const ofPart: (Tallied | undefined)[] = [];
    for (let position = run.items.start; position < run.items.end; position++) {
      ofPart.push(await integrate(position));
      await endFrame(run, position, () => ({ sums: partSums.take(), tallies: ofPart.splice(0) }));
    }
  };
  const tallies: (Tallied | undefined)[] = [];
  await parts.make<Merged>({ stage: 'Integrating', items: upTo(all.length), make }, (part) => {
    sums.addState(part.sums);
    tallies.push(...part.tallies);
  });
  const merged = sums.merged();
  await writer.finish(merged);
  tallies.forEach((own, position) => {
    for (const notice of noticesOf(own, SATURATION_EFFECT, all[position].valid))
      context.notice(`With ${all[position].params.poni}: ${notice}`);
  });
  noteEmptyBins(context, params, merged);

  return {
    frames: divisors.flat().length,
    missingFrames: missing,
    geometries: all.length,
    bins: params.bins,
    azimuthBins: params.azimuthBins,
    unit: binning.unit,
    range: [binning.radial.low, binning.radial.high],
    bytesRead: context.files.bytesRead,
    leftOut: leftOutOf([], tallies.reduce(together)),
    sources: all.flatMap(({ sources }) => sources),
    facts: all.map(({ params: { input, frames, poni = '' } }) => ({
      name: 'geometry',
      value: `${basename(poni)} for ${frames === undefined ? basename(input[0]) : `frame ${parseInt(frames)}`}`,
      origin: 'read',
      source: poni,
    })),
  };
}
