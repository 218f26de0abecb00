import { binCount, type Binning } from '../../../../gpu/diffraction/binning.js';
import type { ProfileSink } from '../../../../gpu/diffraction/integrator.js';
import {
  ProfileSum,
  scaleProfile,
  subtractBackground,
  type Profile,
  type SumState,
} from '../../../../gpu/diffraction/profiles.js';
import type { Tallying } from '../../../../gpu/diffraction/tallier.js';
import { RADIAL_UNITS } from '../../../../gpu/diffraction/units.js';
import { upTo, type Span } from '../../../common/numbers.js';
import { noteSources } from '../../../outputs/source-note.js';
import { Parts, type PartRun } from '../../../parts/parts.js';
import type { JobContext } from '../../context.js';
import { openDeviceBeside } from '../../open-early.js';
import { sinkFor } from '../../sink-for.js';
import { analyse, decideProfiles, endFrame, sweepParts } from '../analysis.js';
import { expectMap } from '../build-map.js';
import { noGeometry, saveMask } from '../detector.js';
import { leftOutOf, noticesOf, together, unseenMarkersNotice, type Tallied } from '../left-out.js';
import { Maps } from '../maps.js';
import { deadPixels } from '../plan/make-plan.js';
import {
  accountOf,
  agreeOnPlan,
  maskBitsOf,
  openSweep,
  PartTally,
  planSweep,
  wavelengthsOf,
} from '../planned.js';
import { openBackground, Subtraction, type Background } from './background.js';
import { counterFor, headerDivisors, listedDivisors, type Normalised } from './divisors.js';
import { merge } from './merge.js';
import { mapRequest, statisticsOf } from './method.js';
import { noteEmptyBins, noteFormat, SATURATION_EFFECT } from './notes.js';
import { patternProfile } from './pattern-background.js';
import { isMerge, type IntegrateParams, type IntegrateResult } from './schema.js';
import { planOfSeries } from './series.js';

type Integrate = (
  source: Normalised,
  frames: Span,
  map: number,
  sink: ProfileSink,
  tallying?: Tallying,
) => Promise<void>;

/** What a part gives. One that was made without a plan has only the sum, as a bare array. */
interface FramesIntegrated {
  readonly sum: SumState;
  readonly tallied?: Tallied;
  /** Set if the background differs from frame to frame. */
  readonly subtracted?: SumState;
}

async function openSample(context: JobContext, params: IntegrateParams): Promise<Normalised> {
  const { monitor } = params;
  const counter = counterFor(params);
  const measurement = await openSweep(context, params, { counter });
  const fromHeaders = headerDivisors(measurement, counter);
  const listed =
    monitor === undefined ? undefined : await listedDivisors(context, measurement, monitor);
  return {
    measurement,
    divisors: fromHeaders.map((divisor, frame) => divisor * (listed?.[frame] ?? 1)),
  };
}

async function meanProfile(
  context: JobContext,
  integrate: Integrate,
  frames: Normalised,
  map: number,
  binning: Binning,
  masked: Uint32Array,
): Promise<Profile> {
  const sum = new ProfileSum(binCount(binning));
  const { sweep, valid } = frames.measurement;
  const sink: ProfileSink = (frame, profile) => {
    sum.add(profile);
    context.progress('Integrating the background', frame + 1, sweep.frames);
  };
  const markers = new Map<number, number>();
  const tallying: Tallying | undefined =
    valid.unseenMarker === undefined
      ? undefined
      : { masked, sink: (frame, { saturated }) => void markers.set(frame, saturated) };
  await integrate(frames, upTo(sweep.frames), map, sink, tallying);
  if ([...markers.values()].some((pixels) => pixels > 0))
    context.notice(`${unseenMarkersNotice(sweep.name)} --saturation overrides this.`);
  return sum.mean();
}

export async function run(params: IntegrateParams, context: JobContext): Promise<IntegrateResult> {
  context.progress('Opening', 0, 1);
  if (isMerge(params)) return merge(params, context);
  const opened = await openDeviceBeside(context, openSample(context, params));
  if (params.split !== 'none') expectMap(context, opened.measurement.sweep, params.memory);
  const plan = await (context.series === undefined
    ? planSweep(context, params, opened.measurement)
    : planOfSeries(context, params, opened.measurement));
  const { measurement, detector, geometries, account } = plan;
  const { sweep, sources } = measurement;
  const sample = { ...opened, measurement };
  if (!geometries) throw noGeometry(measurement);
  const blank = await openBackground(context, params, plan);
  const statistics = statisticsOf(plan, params);
  const integrated =
    blank && 'frames' in blank ? [measurement, blank.frames.measurement] : [measurement];
  const maps = new Maps(
    context,
    detector,
    mapRequest(params, statistics, integrated),
    geometries,
    params.memory,
  );
  if (measurement.gap) context.markPartial(measurement.gap);

  const parts = new Parts(context);
  const choices = { ...params, isCake: params.azimuthBins > 1 };
  const output = await sinkFor(context, params.out).profiles(choices, parts);
  if (output.lacksSources)
    await noteSources(context.outputs, sources, (text) => context.notice(text));
  if (params.saveMask !== undefined)
    await saveMask(context, params.saveMask, { ...detector, mask: deadPixels(plan) });
  noteFormat(context, params, output.holdsOne && sweep.frames > 1 && !params.sum);

  await agreeOnPlan(parts, plan);
  const info = await decideProfiles(
    parts,
    params,
    measurement,
    geometries.all[0],
    async () => ({ binning: await maps.binning() }),
    accountOf(plan),
  );
  const { binning } = info;
  const wavelengths = wavelengthsOf(plan);
  if (wavelengths && !RADIAL_UNITS[binning.unit].needsWavelength) {
    context.notice(
      `Peaks move with the wavelength in ${binning.unit}, so the sum of these frames smears them. In q or d it does not.`,
    );
  }
  const integrate: Integrate = async (source, frames, map, next, tallying) => {
    const sink: ProfileSink = (place, profile) => {
      scaleProfile(profile, 1 / source.divisors[frames.start + place]);
      return next(frames.start + place, profile);
    };
    const integration = { ...statistics, map: await maps.at(map), variant: params.variant, sink };
    await analyse(
      context,
      source.measurement,
      frames,
      { dark: detector.dark, integration, tallying },
      params.memory,
    );
  };

  const writer = await output.open(context.files, { ...info, wavelengths });
  const backgroundBy = async (source: Background, map: number): Promise<Profile> => {
    const mean =
      'pattern' in source
        ? patternProfile(source.pattern, binning, maps.geometries[map], params, account)
        : await meanProfile(context, integrate, source.frames, map, binning, maskBitsOf(detector));
    scaleProfile(mean, params.backgroundScale);
    return mean;
  };
  const backgrounds: Profile[] = [];
  for (let map = 0; blank && map < maps.geometries.length; map++) {
    const name = map === 0 ? 'background' : `background ${map}`;
    backgrounds.push(await parts.decideOnDevice(name, () => backgroundBy(blank, map)));
  }
  const varies = backgrounds.length > 1 || blank?.factors !== undefined;
  const [partTaken, taken] = [0, 1].map(() => (varies ? new Subtraction(backgrounds) : undefined));
  const [partSum, sum] = [0, 1].map(() => new ProfileSum(binCount(binning)));
  const tally = new PartTally(plan);
  const make = async (run: PartRun<FramesIntegrated>): Promise<void> => {
    const sink: ProfileSink = async (frame, profile) => {
      partSum.add(profile);
      if (partTaken) partTaken.apply(profile, maps.indexFor(frame), blank?.factors?.[frame] ?? 1);
      else if (blank) subtractBackground(profile, backgrounds[0]);
      await writer.write(frame, profile);
      tally.endFrame(frame);
      await endFrame(run, frame, () => ({
        sum: partSum.take(),
        tallied: tally.take(),
        subtracted: partTaken?.take(),
      }));
    };
    for (const frames of maps.runsIn(run.items)) {
      await integrate(sample, frames, maps.indexFor(frames.start), sink, tally.from(frames.start));
    }
  };
  let tallied: Tallied | undefined;
  await parts.make<FramesIntegrated | SumState>(
    { stage: 'Integrating', ...sweepParts(measurement, binning), flush: writer.flush, make },
    (kept) => {
      const part: FramesIntegrated = 'sum' in kept ? kept : { sum: kept };
      sum.addState(part.sum);
      if (part.subtracted) taken?.add(part.subtracted);
      tallied = together(tallied, part.tallied);
    },
  );
  const total = sum.total();
  if (taken) taken.fromSum(total);
  else if (blank) subtractBackground(total, backgrounds[0], sum.terms);
  await writer.finish(total);
  for (const notice of noticesOf(tallied, SATURATION_EFFECT, measurement.valid))
    context.notice(notice);
  noteEmptyBins(context, params, total);

  return {
    frames: sweep.frames,
    missingFrames: measurement.missing,
    bins: params.bins,
    azimuthBins: params.azimuthBins,
    unit: binning.unit,
    range: [binning.radial.low, binning.radial.high],
    bytesRead: context.files.bytesRead,
    leftOut: leftOutOf(plan.masked, tallied),
    sources,
    facts: account.facts,
  };
}
