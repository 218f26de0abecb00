import { binCount } from '../../../../gpu/diffraction/binning.js';
import type { FrameShape, Geometry } from '../../../../gpu/diffraction/geometry.js';
import { allowedDeviation } from '../../../../gpu/diffraction/kernels/outlier.js';
import type { StrongTests } from '../../../../gpu/diffraction/kernels/strong.js';
import type { MapRequest } from '../../../../gpu/diffraction/map-request.js';
import { ringsOfMask } from '../../../../gpu/diffraction/pixel-map.js';
import { ProfileSum, type Profile, type SumState } from '../../../../gpu/diffraction/profiles.js';
import type { SpotSearch } from '../../../../gpu/diffraction/spot-finder.js';
import type { Spot } from '../../../../gpu/diffraction/spots.js';
import { sumOf } from '../../../common/numbers.js';
import { writeOutput } from '../../../outputs/outputs.js';
import { claimProfiles } from '../../../outputs/profiles/claim.js';
import { Parts, type PartRun } from '../../../parts/parts.js';
import type { JobContext } from '../../context.js';
import { sinkFor } from '../../sink-for.js';
import { analyse, decideProfiles, endFrame, mapOnDemand, sweepParts } from '../analysis.js';
import { findGeometry, noGeometry, readDetector, saveMask } from '../detector.js';
import { openMeasurement } from '../open-measurement.js';
import { methodOf, type FrameCount, type SpotsParams, type SpotsResult } from './schema.js';
import { hitsText, SPOT_COLUMNS, SpotFilter } from './table.js';

const RING_WIDTH_PIXELS = 4;
const FEWEST_RINGS = 8;
/** The background is measured without what lies this many sigmas off it. */
const BACKGROUND_CLIPPING = { cutoff: 4, rounds: 6, clipsSums: false };

/** What a part gives besides its lines. */
interface FramesSearched {
  readonly counts: readonly FrameCount[];
  readonly sum?: SumState;
}

function ringRequest(
  params: SpotsParams,
  geometry: Geometry,
  { height, width }: FrameShape,
): MapRequest {
  const reach = Math.hypot(height, width) / 2;
  return {
    geometry,
    unit: params.unit ?? (geometry.wavelength === undefined ? '2th_deg' : 'q_nm^-1'),
    bins: params.bins ?? Math.max(Math.round(reach / RING_WIDTH_PIXELS), FEWEST_RINGS),
    azimuth: { low: -180, high: 180, bins: 1 },
    split: 'none',
    solidAngle: params.solidAngle,
    polarization: params.polarization,
    forms: { rings: true, lists: true },
  };
}

function strongTests(params: SpotsParams): StrongTests {
  const { threshold = 0, sigmas, snr, snrRadius } = params;
  const window = snr === undefined ? undefined : { signalToNoise: snr, radius: snrRadius };
  if (methodOf(params) === 'threshold') return { threshold, window };
  // No pixel below this can pass, so most need not look up their ring.
  const least = Math.max(allowedDeviation(0, 0, sigmas), 1);
  return { threshold: Math.max(threshold, least), cutoff: sigmas, window };
}

export async function run(params: SpotsParams, context: JobContext): Promise<SpotsResult> {
  const { outputs, files } = context;
  const method = methodOf(params);
  context.progress('Opening', 0, 1);
  const measurement = await openMeasurement(context, params.input, params);
  const { sweep } = measurement;
  const geometry = await findGeometry(context, params, measurement);
  if (!geometry && method === 'adaptive') throw noGeometry(measurement, ', or a fixed --threshold');
  const detector = await readDetector(context, params, measurement);
  const filter = new SpotFilter(params, geometry, detector);
  if (measurement.gap) context.markPartial(measurement.gap);

  const parts = new Parts(context);
  const table = await sinkFor(context, params.out).table(SPOT_COLUMNS, parts);
  const hits = params.hits === undefined ? undefined : await outputs.claimFile(params.hits);
  const profiles =
    params.profiles === undefined ? undefined : await claimProfiles(parts, params.profiles, {});
  if (params.saveMask !== undefined) await saveMask(context, params.saveMask, detector);

  const map =
    geometry && method === 'adaptive'
      ? mapOnDemand(context, detector, ringRequest(params, geometry, detector))
      : undefined;
  const info = map && geometry && (await decideProfiles(parts, params, measurement, geometry, map));
  const writer = info && (await profiles?.open(files, info));
  const [partSum, sum] = [0, 1].map(() => writer && new ProfileSum(binCount(info.binning)));

  const search = async (run: PartRun<FramesSearched>): Promise<void> => {
    const counts: FrameCount[] = [];
    // With profiles, a frame's spots wait for its profile, so that a part ends in both files at once.
    const waiting: Spot[][] = [];
    const write = async (place: number, found: readonly Spot[]): Promise<void> => {
      const frame = run.items.start + place;
      const { rows, count } = filter.select(sweep.numbers[frame], found);
      counts.push(count);
      await table.write(rows);
      await endFrame(run, frame, () => ({ counts: counts.splice(0), sum: partSum?.take() }));
    };
    const spots: SpotSearch = {
      tests: strongTests(params),
      fewestPixels: params.minPixels,
      mostPixels: params.maxPixels ?? Infinity,
      sink: writer ? (_, found): void => void waiting.push(found) : write,
    };
    const sink =
      writer &&
      (async (place: number, profile: Profile): Promise<void> => {
        partSum?.add(profile);
        await writer.write(run.items.start + place, profile);
        await write(place, waiting.shift() as Spot[]);
      });
    const background = map
      ? { integration: { map: await map(), clipping: BACKGROUND_CLIPPING, sink } }
      : { rings: ringsOfMask(detector) };
    const analysis = { spots, dark: detector.dark, ...background };
    await analyse(context, measurement, run.items, analysis, params.memory);
  };

  const perFrame: FrameCount[] = [];
  const cut = sweepParts(measurement, writer && info.binning);
  await parts.make(
    { stage: 'Finding spots', ...cut, flush: writer?.flush, make: search },
    (part) => {
      for (const count of part.counts) perFrame.push(count);
      if (part.sum) sum?.addState(part.sum);
    },
  );
  await table.finish();
  if (sum) await writer?.finish(sum.total());
  if (hits) await writeOutput(hits, hitsText(perFrame));

  return {
    method,
    frames: sweep.frames,
    missingFrames: measurement.missing,
    spots: sumOf(perFrame.map((count) => count.spots)),
    hits: perFrame.filter(({ hit }) => hit).length,
    perFrame,
    bytesRead: files.bytesRead,
  };
}
