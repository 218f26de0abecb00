// Generated input for the diffraction kernels: a square detector with the beam near its middle.
import { clamp, MIB } from '../../../main/common/numbers.js';
import { seededRandom } from '../../../main/common/random.js';
import type { Example } from '../../core/kernel.js';
import type { Geometry } from '../geometry.js';
import type { MapRequest } from '../map-request.js';
import { buildPixelMap, type PixelMap } from '../pixel-map.js';
import { poissonSampler } from '../poisson.js';
import { batchBytes, strideOf, type Batch, type ValidRange } from './batch.js';

const PIXEL_METRES = 75e-6;
const BACKGROUND = 20;
const INVALID_FRACTION = 0.01;
const BRIGHT_FRACTION = 0.0005;
/** No more bytes than every device can bind. */
const REPEATED = { frames: 16, bytes: 128 * MIB };

export const EXAMPLE_VALID: ValidRange = { lowest: 0, highest: 2 ** 20 };

export function exampleBatch(size: number): Batch {
  return { frames: 1, pixels: size * size, type: 'int32' };
}

/** An example's frame, many times over. */
export function repeatedFrame<Problem extends Batch>({
  problem,
  inputs,
}: Example<Problem>): Example<Problem> {
  const frames = clamp(Math.floor(REPEATED.bytes / batchBytes(problem)), 1, REPEATED.frames);
  const repeated = new Int32Array(frames * inputs.frames.length);
  for (let frame = 0; frame < frames; frame++) {
    repeated.set(inputs.frames, frame * inputs.frames.length);
  }
  return { problem: { ...problem, frames }, inputs: { ...inputs, frames: repeated } };
}

export function exampleBins(size: number): number {
  return clamp(Math.floor(size / 2), 1, 1000);
}

/** Poisson counts with some invalid pixels, and with `bright` some far above the others. */
export function exampleFrame(size: number, bright: boolean): Int32Array {
  const random = seededRandom(size);
  const poisson = poissonSampler(random);
  const frame = new Int32Array(strideOf(size * size));
  for (let pixel = 0; pixel < size * size; pixel++) {
    const luck = random();
    const isBright = bright && luck > 1 - BRIGHT_FRACTION - 1 / size ** 1.5;
    frame[pixel] = luck < INVALID_FRACTION ? -1 : poisson(BACKGROUND) + (isBright ? 500 : 0);
  }
  return frame;
}

export function exampleRequest(size: number, forms: MapRequest['forms']): MapRequest {
  const side = size * PIXEL_METRES;
  const geometry: Geometry = {
    pixel1: PIXEL_METRES,
    pixel2: PIXEL_METRES,
    flipRows: false,
    flipColumns: false,
    distance: side,
    poni1: 0.5104 * side,
    poni2: 0.491 * side,
    rot1: 0,
    rot2: 0,
    rot3: 0,
  };
  const azimuth = { low: -180, high: 180, bins: 1 };
  const bins = exampleBins(size);
  return { geometry, unit: 'r_mm', bins, azimuth, split: 'none', solidAngle: true, forms };
}

export function exampleMap(size: number, forms: MapRequest['forms']): PixelMap {
  return buildPixelMap({ height: size, width: size }, exampleRequest(size, forms));
}
