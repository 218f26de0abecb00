// The steps between a job and the kernels that `integrate` and `spots` share.
import { analyseSweep, type Analysis } from '../../../gpu/diffraction/analyse.js';
import { binCount, type Binning } from '../../../gpu/diffraction/binning.js';
import type { Geometry } from '../../../gpu/diffraction/geometry.js';
import type { Detector, MapRequest } from '../../../gpu/diffraction/map-request.js';
import type { PixelMap } from '../../../gpu/diffraction/pixel-map.js';
import { isArrayName } from '../../common/arrays.js';
import { divideUp, MIB, upTo, type Span } from '../../common/numbers.js';
import { FileSweep } from '../../formats/file-sweep.js';
import type { ProfileInfo } from '../../outputs/profiles/writer.js';
import type { PartRun, Parts, Work } from '../../parts/parts.js';
import { MEMORY_SHARES, type JobContext } from '../context.js';
import { withoutPartFields } from '../part-fields.js';
import { buildMap } from './build-map.js';
import { GuardedPass, type Pass } from './guarded-pass.js';
import type { Measurement } from './open-measurement.js';

/** Each part keeps the sum of its profiles, which should be small beside what its frames give. */
const SUM_BINS_PER_FRAME = 2 ** 14;

/** The map is built when it is first asked for, which a job with nothing left to make never does. */
export function mapOnDemand(
  context: JobContext,
  detector: Detector,
  request: MapRequest,
): () => Promise<PixelMap> {
  let map: Promise<PixelMap> | undefined;
  return () => (map ??= buildMap(context, detector, request));
}

/** The bins, and all else that a file of profiles says of itself. */
export async function decideProfiles(
  parts: Parts,
  params: { readonly input: readonly string[] },
  { sweep, missing, gap, sources, mesh }: Measurement,
  geometry: Geometry,
  map: () => Promise<Pick<PixelMap, 'binning'>>,
  more: object = {},
): Promise<ProfileInfo> {
  const decided = await parts.decide('profiles', async () => ({
    binning: (await map()).binning,
    record: {
      ...withoutPartFields(params),
      geometry,
      missingFrames: missing,
      partial: gap,
      ...more,
    },
  }));
  return { ...decided, numbers: sweep.numbers, sources, mesh };
}

/** How a sweep is cut. With `binning`, its parts keep sums of profiles. */
export function sweepParts(
  { sweep }: Measurement,
  binning: Binning | undefined,
): Pick<Work<unknown>, 'items' | 'least'> {
  const least = binning && divideUp(binCount(binning), SUM_BINS_PER_FRAME);
  return { items: upTo(sweep.frames), least };
}

/** Counts a frame as made, and finishes its part with what `result` gives if it is the last. */
export async function endFrame<Result>(
  run: PartRun<Result>,
  frame: number,
  result: () => Result,
): Promise<void> {
  run.advance(1);
  const part = run.parts.find(({ end }) => end === frame + 1);
  if (part) await run.finish(part, result());
}

/** The analysis's sinks get frames by their place in `frames`, counted from its start. */
export async function analyse(
  context: JobContext,
  measurement: Measurement,
  frames: Span,
  analysis: Omit<Analysis, 'valid'>,
  memoryMib: number,
): Promise<void> {
  const { sweep, valid } = measurement;
  const pass: Pass = async ({ start, end }, whole) => {
    const [stored, numbers] = [sweep.stored.slice(start, end), sweep.numbers.slice(start, end)];
    const chosen = new FileSweep(context.files, sweep.name, sweep, stored, numbers);
    if (context.sharePass) await context.sharePass(chosen, whole);
    else await runPass(context, chosen, whole, memoryMib);
  };
  const marker = valid.unseenMarker;
  if (marker === undefined) await pass(frames, { ...analysis, valid });
  else await new GuardedPass(measurement, marker, analysis, pass, context.signal).run(frames);
}

export async function runPass(
  context: JobContext,
  sweep: FileSweep,
  analysis: Analysis,
  memoryMib: number,
): Promise<void> {
  const times = await analyseSweep(await context.gpu(), sweep, analysis, {
    signal: context.signal,
    hostBytes: memoryMib * MIB * MEMORY_SHARES.transfers,
    isInMemory: sweep.stored.every((frame) => 'file' in frame && isArrayName(frame.file)),
    keepsTables: context.series !== undefined,
  });
  context.addKernelTimes(times);
}
