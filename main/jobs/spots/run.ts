import { sumOf } from '../../../gpu/core/numbers.js';
import type { Analysis } from '../../../gpu/diffraction/analyse.js';
import { binCount } from '../../../gpu/diffraction/binning.js';
import type { FrameShape, Geometry } from '../../../gpu/diffraction/geometry.js';
import { allowedDeviation } from '../../../gpu/diffraction/kernels/outlier.js';
import type { StrongTests } from '../../../gpu/diffraction/kernels/strong.js';
import { ringsOfMask, type MapRequest } from '../../../gpu/diffraction/pixel-map.js';
import { ProfileSum, type Profile } from '../../../gpu/diffraction/profiles.js';
import type { SpotSearch } from '../../../gpu/diffraction/spot-finder.js';
import { writeOutput } from '../../formats/outputs.js';
import { claimProfiles } from '../../formats/profiles/claim.js';
import type { JobContext } from '../context.js';
import { analyse, buildMap } from '../diffraction/analysis.js';
import { findGeometry, noGeometry, readDetector, saveMask } from '../diffraction/detector.js';
import { openMeasurement } from '../diffraction/open-measurement.js';
import { methodOf, type SpotsParams, type SpotsResult } from './schema.js';
import { SpotTable } from './table.js';

const RING_WIDTH_PIXELS = 4;
const FEWEST_RINGS = 8;
/** The background is measured without what lies this many sigmas off it. */
const BACKGROUND_CLIPPING = { cutoff: 4, rounds: 6, clipsSums: false };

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

  const table = new SpotTable(await outputs.claimFile(params.out), params, geometry, detector);
  const hits = params.hits === undefined ? undefined : await outputs.claimFile(params.hits);
  const profiles =
    params.profiles === undefined ? undefined : await claimProfiles(outputs, params.profiles, {});
  if (params.saveMask !== undefined) await saveMask(context, params.saveMask, detector);

  const spots: SpotSearch = {
    tests: strongTests(params),
    fewestPixels: params.minPixels,
    mostPixels: params.maxPixels ?? Infinity,
    sink: (frame, found) => table.add(sweep.numbers[frame], found),
  };
  const search = (more: Pick<Analysis, 'integration' | 'rings'>): Promise<void> =>
    analyse(
      context,
      'Finding spots',
      measurement,
      { spots, dark: detector.dark, ...more },
      params.memory,
    );

  if (geometry && method === 'adaptive') {
    const map = await buildMap(context, detector, ringRequest(params, geometry, detector));
    const record = { ...params, geometry, missingFrames: measurement.missing };
    const writer = await profiles?.open(files, {
      binning: map.binning,
      numbers: sweep.numbers,
      record,
    });
    const sum = new ProfileSum(binCount(map.binning));
    const sink =
      writer &&
      ((frame: number, profile: Profile): Promise<void> => {
        sum.add(profile);
        return writer.write(frame, profile);
      });
    await search({ integration: { map, clipping: BACKGROUND_CLIPPING, sink } });
    await writer?.finish(sum.total());
  } else {
    await search({ rings: ringsOfMask(detector) });
  }
  await table.finish();
  if (hits) await writeOutput(hits, table.hitsText());

  const perFrame = table.counts;
  return {
    ...{ method, frames: sweep.frames, missingFrames: measurement.missing },
    spots: sumOf(perFrame.map((count) => count.spots)),
    hits: perFrame.filter(({ hit }) => hit).length,
    perFrame,
    bytesRead: files.bytesRead,
  };
}
