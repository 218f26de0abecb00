// One pass of the spot finder over some of a sweep's frames.
import type { Analysis } from '../../../../gpu/diffraction/analyse.js';
import type { ProfileSink } from '../../../../gpu/diffraction/integrator.js';
import { allowedDeviation } from '../../../../gpu/diffraction/kernels/outlier.js';
import type { StrongTests } from '../../../../gpu/diffraction/kernels/strong.js';
import type { MapRequest } from '../../../../gpu/diffraction/map-request.js';
import { ringsOfMask } from '../../../../gpu/diffraction/pixel-map.js';
import type { SpotSearch } from '../../../../gpu/diffraction/spot-finder.js';
import type { Tallying } from '../../../../gpu/diffraction/tallier.js';
import { upTo, type Span } from '../../../common/numbers.js';
import { FileSweep } from '../../../formats/file-sweep.js';
import type { JobContext } from '../../context.js';
import { analyse } from '../analysis.js';
import { Maps } from '../maps.js';
import { rough } from '../plan/account.js';
import type { FrameGeometries } from '../plan/frame-geometries.js';
import type { SweepPlan } from '../plan/make-plan.js';
import { findPersistent, probedFrames, type Persistent } from './hot-pixels.js';
import { methodOf, type SpotsParams } from './schema.js';

const RING_WIDTH_PIXELS = 4;
const FEWEST_RINGS = 8;
/** The background is measured without what lies this many sigmas off it. */
const BACKGROUND_CLIPPING = { cutoff: 4, rounds: 6, clipsSums: false };

/** The sinks get frames by their place in the pass. */
export type Pass = Pick<SpotSearch, 'sink' | 'accepts' | 'crossings'> & {
  readonly profiles?: ProfileSink;
  readonly tallying?: Tallying;
};

/** Rings in 2θ serve for any wavelength. */
function ringRequest(
  params: SpotsParams,
  { detector }: SweepPlan,
  { all }: FrameGeometries,
): Omit<MapRequest, 'geometry'> {
  const reach = Math.hypot(detector.height, detector.width) / 2;
  const isForAny =
    all[0].wavelength === undefined || (all.length > 1 && params.profiles === undefined);
  return {
    unit: params.unit ?? (isForAny ? '2th_deg' : 'q_nm^-1'),
    bins: params.bins ?? Math.max(Math.round(reach / RING_WIDTH_PIXELS), FEWEST_RINGS),
    azimuth: { low: -180, high: 180, bins: 1 },
    split: 'none',
    solidAngle: params.solidAngle,
    polarization: params.polarization,
    forms: { rings: true, lists: true },
  };
}

function strongTests(params: SpotsParams, gain = 1): StrongTests {
  const { threshold = 0, sigmas, snr, snrRadius } = params;
  const window = snr === undefined ? undefined : { signalToNoise: snr, radius: snrRadius };
  if (methodOf(params) === 'threshold') return { threshold, window };
  // No pixel below this can pass, so most need not look up their ring.
  const least = gain * Math.max(allowedDeviation(0, 0, sigmas), 1);
  return { threshold: Math.max(threshold, least), cutoff: sigmas, gain, window };
}

export class Search {
  /** Undefined for a fixed threshold. */
  readonly maps: Maps | undefined;
  private rings: Uint16Array | undefined;

  constructor(
    private readonly context: JobContext,
    private readonly params: SpotsParams,
    private readonly plan: SweepPlan,
  ) {
    const { geometries, detector, noise, account, measurement } = plan;
    if (!geometries || methodOf(params) !== 'adaptive') return;
    this.maps = new Maps(
      context,
      detector,
      ringRequest(params, plan, geometries),
      geometries,
      params.memory,
    );
    if (!noise || noise.isGiven || noise.gain === 1) return;
    account.correction(
      `The values of ${measurement.sweep.name} do not scatter as photon counts do, so a gain of ` +
        `${rough(noise.gain)} is used. --gain overrides this.`,
    );
  }

  /** Cuts frames into the runs that one pass can take. */
  runsIn(frames: Span): Span[] {
    return this.maps?.runsIn(frames) ?? [frames];
  }

  async pass(frames: Span, pass: Pass): Promise<void> {
    const analysis = await this.analysisFor(frames.start, pass);
    await analyse(this.context, this.plan.measurement, frames, analysis, this.params.memory);
  }

  /** The frames in which hot pixels are looked for. */
  get probes(): number[] {
    return this.params.hotPixels === 'keep' ? [] : probedFrames(this.plan.measurement.sweep.frames);
  }

  async persistent(): Promise<Persistent> {
    const { context, plan, params, maps, probes } = this;
    const { sweep } = plan.measurement;
    const counts = new Uint8Array(sweep.height * sweep.width);
    const accepts = (pixel: number): boolean => {
      counts[pixel]++;
      return false;
    };
    for (const map of new Set(probes.map((frame) => maps?.indexFor(frame)))) {
      const own = probes.filter((frame) => maps?.indexFor(frame) === map);
      const [stored, numbers] = [
        own.map((frame) => sweep.stored[frame]),
        own.map((frame) => sweep.numbers[frame]),
      ];
      const probed = new FileSweep(context.files, sweep.name, sweep, stored, numbers);
      const analysis = await this.analysisFor(own[0], { accepts, sink: () => undefined });
      await analyse(
        context,
        { ...plan.measurement, sweep: probed },
        upTo(own.length),
        analysis,
        params.memory,
      );
    }
    return findPersistent(
      counts,
      probes.length,
      params.minPixels,
      plan,
      params.hotPixels === 'mask',
    );
  }

  private async analysisFor(
    frame: number,
    { profiles, tallying, ...sinks }: Pass,
  ): Promise<Omit<Analysis, 'valid'>> {
    const { params, maps } = this;
    const { detector, noise: measured } = this.plan;
    const noise = measured && { ...measured, gain: measured.outlierGain };
    const spots: SpotSearch = {
      ...sinks,
      tests: strongTests(params, noise?.gain),
      fewestPixels: params.minPixels,
      mostPixels: params.maxPixels ?? Infinity,
    };
    const common = { spots, tallying, dark: detector.dark };
    if (!maps) return { ...common, rings: (this.rings ??= ringsOfMask(detector)) };
    const map = await maps.at(maps.indexFor(frame));
    return {
      ...common,
      integration: { map, noise, clipping: BACKGROUND_CLIPPING, sink: profiles },
    };
  }
}
