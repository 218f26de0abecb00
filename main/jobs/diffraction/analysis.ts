// The steps between a job and the engine that `integrate` and `spots` share.
import { MIB } from '../../../gpu/core/numbers.js';
import { analyseSweep, type Analysis } from '../../../gpu/diffraction/analyse.js';
import type { Detector, MapRequest, PixelMap } from '../../../gpu/diffraction/pixel-map.js';
import { radialMeasure } from '../../../gpu/diffraction/units.js';
import { MEMORY_SHARES, type JobContext } from '../context.js';
import type { Measurement } from './open-measurement.js';

/** A worker builds the map while this thread opens the device; each takes about a second. */
export function buildMap(
  context: JobContext,
  { height, width, mask, flat }: Detector,
  request: MapRequest,
): Promise<PixelMap> {
  radialMeasure(request.unit, request.geometry.wavelength);
  const map = context.files.workers.run(
    'pixelMap',
    'buildPixelMap',
    { height, width, mask, flat },
    request,
  );
  // The device's failure is reported when it is first needed.
  setImmediate(() => void context.gpu().catch(() => undefined));
  return map;
}

export async function analyse(
  context: JobContext,
  stage: string,
  { sweep, valid }: Measurement,
  analysis: Omit<Analysis, 'valid'>,
  memoryMib: number,
): Promise<void> {
  const gpu = await context.gpu();
  const times = await analyseSweep(
    gpu,
    sweep,
    { ...analysis, valid },
    {
      signal: context.signal,
      hostBytes: memoryMib * MIB * MEMORY_SHARES.transfers,
      onProgress: (frames) => context.progress(stage, frames, sweep.frames),
    },
  );
  context.addKernelTimes(times);
}
