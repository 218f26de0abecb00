import { areCounts } from '../../../../gpu/diffraction/analyse.js';
import { binCount, FULL_TURN, type Axis } from '../../../../gpu/diffraction/binning.js';
import type { Geometry } from '../../../../gpu/diffraction/geometry.js';
import type { ProfileSink } from '../../../../gpu/diffraction/integrator.js';
import { MAX_RING_BINS } from '../../../../gpu/diffraction/kernels/integrate.js';
import type { MapRequest } from '../../../../gpu/diffraction/map-request.js';
import {
  ProfileSum,
  scaleProfile,
  subtractBackground,
  type Profile,
  type SumState,
} from '../../../../gpu/diffraction/profiles.js';
import { upTo, type Span } from '../../../common/numbers.js';
import { textFormatOf } from '../../../outputs/profiles/claim.js';
import { Parts } from '../../../parts/parts.js';
import type { JobContext } from '../../context.js';
import { parseInterval } from '../../fields.js';
import { sinkFor } from '../../sink-for.js';
import { analyse, decideProfiles, endFrame, mapOnDemand, sweepParts } from '../analysis.js';
import { findGeometry, noGeometry, openCompanion, readDetector, saveMask } from '../detector.js';
import { openMeasurement, type Measurement } from '../open-measurement.js';
import { headerDivisors, listedDivisors } from './divisors.js';
import type { IntegrateParams, IntegrateResult } from './schema.js';

/** Frames, and what each one's profile is divided by. */
interface Normalised {
  readonly measurement: Measurement;
  readonly divisors: readonly number[];
}

type Integrate = (source: Normalised, frames: Span, sink: ProfileSink) => Promise<void>;

/** A sector that ends below its start goes on through 180 degrees. */
function azimuthAxis({ sector, azimuthBins }: IntegrateParams): Axis {
  const [low, high] = parseInterval(sector);
  return { low, high: high > low ? high : high + FULL_TURN, bins: azimuthBins };
}

function mapRequest(
  params: IntegrateParams,
  geometry: Geometry,
  all: readonly Normalised[],
): MapRequest {
  const { bins, azimuthBins, split, solidAngle, polarization, unit = 'q_nm^-1' } = params;
  const isPlain =
    split === 'none' &&
    bins * azimuthBins <= MAX_RING_BINS &&
    [params.sigmaClip, params.dark, params.flat].every((option) => option === undefined) &&
    all.every(({ measurement }) => areCounts(measurement.sweep.type, measurement.valid));
  return {
    geometry,
    unit,
    bins,
    split,
    solidAngle,
    polarization,
    range: params.range === undefined ? undefined : parseInterval(params.range),
    azimuth: azimuthAxis(params),
    forms: { rings: isPlain, lists: !isPlain },
  };
}

async function openSample(context: JobContext, params: IntegrateParams): Promise<Normalised> {
  const { monitor, normalize } = params;
  // The list is the monitor, so the headers need not have one.
  const counter = monitor !== undefined && normalize === 'monitor' ? undefined : normalize;
  const measurement = await openMeasurement(context, params.input, { ...params, counter });
  const fromHeaders = headerDivisors(measurement, counter);
  const listed =
    monitor === undefined ? undefined : await listedDivisors(context, measurement, monitor);
  return {
    measurement,
    divisors: fromHeaders.map((divisor, frame) => divisor * (listed?.[frame] ?? 1)),
  };
}

async function openBackground(
  context: JobContext,
  params: IntegrateParams,
  sample: Measurement,
): Promise<Normalised | undefined> {
  const { background, normalize, monitor, channel, saturation, lowest } = params;
  if (background === undefined) return undefined;
  const counter = monitor !== undefined && normalize === 'monitor' ? undefined : normalize;
  const selection = { channel, saturation, lowest, counter };
  const measurement = await openCompanion(
    context,
    'background',
    background,
    sample.sweep,
    selection,
  );
  if (monitor !== undefined) {
    context.notice(
      '--monitor does not cover the background: give 1 / its monitor as --background-scale.',
    );
  }
  return { measurement, divisors: headerDivisors(measurement, counter) };
}

async function meanProfile(
  context: JobContext,
  integrate: Integrate,
  frames: Normalised,
  bins: number,
  scale: number,
): Promise<Profile> {
  const sum = new ProfileSum(bins);
  const total = frames.measurement.sweep.frames;
  await integrate(frames, upTo(total), (frame, profile) => {
    sum.add(profile);
    context.progress('Integrating the background', frame + 1, total);
  });
  const mean = sum.mean();
  scaleProfile(mean, scale);
  return mean;
}

function noteFormat(context: JobContext, params: IntegrateParams, dropsFrames: boolean): void {
  const format = textFormatOf(params.out ?? '');
  if (dropsFrames) {
    context.notice(
      `A .${format} file holds one profile, so it has the sum. --per-frame writes each frame's.`,
    );
  }
  if ((format === 'xy' || format === 'xye') && params.unit === undefined) {
    context.notice('The axis is q in 1/nm. Rietveld programs expect --unit 2th_deg.');
  }
}

export async function run(params: IntegrateParams, context: JobContext): Promise<IntegrateResult> {
  context.progress('Opening', 0, 1);
  const sample = await openSample(context, params);
  const { measurement } = sample;
  const { sweep } = measurement;
  const geometry = await findGeometry(context, params, measurement);
  if (!geometry) throw noGeometry(measurement);
  const detector = await readDetector(context, params, measurement);
  const blank = await openBackground(context, params, measurement);
  if (measurement.gap) context.markPartial(measurement.gap);

  const parts = new Parts(context);
  const choices = { ...params, isCake: params.azimuthBins > 1 };
  const output = await sinkFor(context, params.out).profiles(choices, parts);
  if (params.saveMask !== undefined) await saveMask(context, params.saveMask, detector);
  noteFormat(context, params, output.holdsOne && sweep.frames > 1 && !params.sum);

  const request = mapRequest(params, geometry, blank ? [sample, blank] : [sample]);
  const map = mapOnDemand(context, detector, request);
  const info = await decideProfiles(parts, params, measurement, geometry, map);
  const { binning } = info;
  const { sigmaClip: cutoff, clipRounds: rounds, variant } = params;
  const clipping = cutoff === undefined ? undefined : { cutoff, rounds, clipsSums: true };
  const integrate: Integrate = async (source, frames, next) => {
    const sink: ProfileSink = (place, profile) => {
      scaleProfile(profile, 1 / source.divisors[frames.start + place]);
      return next(frames.start + place, profile);
    };
    const integration = { map: await map(), clipping, variant, sink };
    await analyse(
      context,
      source.measurement,
      frames,
      { dark: detector.dark, integration },
      params.memory,
    );
  };

  const bins = binCount(binning);
  const writer = await output.open(context.files, info);
  const background =
    blank &&
    (await parts.decideOnDevice('background', () =>
      meanProfile(context, integrate, blank, bins, params.backgroundScale),
    ));
  const [partSum, sum] = [new ProfileSum(bins), new ProfileSum(bins)];
  await parts.make<SumState>(
    {
      stage: 'Integrating',
      ...sweepParts(measurement, binning),
      flush: writer.flush,
      make: (run) =>
        integrate(sample, run.items, async (frame, profile) => {
          partSum.add(profile);
          if (background) subtractBackground(profile, background);
          await writer.write(frame, profile);
          await endFrame(run, frame, () => partSum.take());
        }),
    },
    (state) => sum.addState(state),
  );
  const total = sum.total();
  if (background) subtractBackground(total, background, sum.terms);
  await writer.finish(total);

  return {
    frames: sweep.frames,
    missingFrames: measurement.missing,
    bins: params.bins,
    azimuthBins: params.azimuthBins,
    unit: binning.unit,
    range: [binning.radial.low, binning.radial.high],
    bytesRead: context.files.bytesRead,
  };
}
