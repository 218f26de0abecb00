// The host's side, and the reference, of shaders/tomo/padded_row.wgsl.
import { clamp } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import type { DeviceInfo } from '../../core/device-info.js';
import { memoized, type Example, type Params } from '../../core/kernel.js';
import { applyGain, spectrumOf, type Signal } from '../../fft/host-fft.js';
import { fftConstants } from '../../fft/workgroup-fft.js';
import { exampleGeometry, type Geometry } from '../geometry.js';
import { rampResponse } from '../ramp.js';

/** The pairs of slices that kernels are timed on, and that a job gives them at a time. */
export const BATCH_PAIRS = 8;

/** Some of the sinograms in a buffer laid out as [pair][angle][column][slice of the pair]. */
export interface SinogramProblem {
  readonly geometry: Geometry;
  readonly firstPair: number;
  readonly pairs: number;
}

export function sinogramExample(size: number): Example<SinogramProblem> {
  return {
    problem: { geometry: exampleGeometry(size), firstPair: 0, pairs: BATCH_PAIRS },
    inputs: { sinograms: noise(2 * BATCH_PAIRS * size * size, 0, 1, size) },
  };
}

export const responseOf = memoized((geometry: Geometry) =>
  rampResponse(geometry.paddedLength, geometry.filter),
);

export const projectionTable = memoized(({ weights, centers }: Geometry) =>
  Float32Array.from([...weights].flatMap((weight, angle) => [weight, centers[angle]])),
);

function farSide({ center, width }: Geometry): number {
  return center < (width - 1) / 2 ? 1 : -1;
}

export function paddedRowConstants(geometry: Geometry, device: DeviceInfo): Record<string, number> {
  return {
    ...fftConstants(geometry.paddedLength, device),
    ZERO_PADDING: Number(geometry.padding === 'zero'),
    HALF_ACQUISITION: Number(geometry.halfAcquisition),
  };
}

export function paddedRowParams(geometry: Geometry): Params {
  const { width, angles, periodStart } = geometry;
  return { width, angles: angles.length, periodStart, farSide: farSide(geometry) };
}

function overlapWeight(geometry: Geometry, angle: number, column: number): number {
  const center = geometry.centers[angle];
  const overlap = Math.max(Math.min(center, geometry.width - 1 - center), 0.5);
  const offset = clamp((farSide(geometry) * (column - center)) / overlap, -1, 1);
  return 1 + Math.sign(offset) * offset ** 2 * (3 - 2 * Math.abs(offset));
}

/** The spectrum of one slice's padded, weighted and filtered row, in float64. */
export function filteredSpectrum(
  { geometry, firstPair }: SinogramProblem,
  sinograms: ArrayLike<number>,
  slice: number,
  angle: number,
): Signal {
  const { width, angles, paddedLength, periodStart } = geometry;
  const rowStart = ((firstPair + Math.floor(slice / 2)) * angles.length + angle) * width;
  const padded = new Float64Array(paddedLength).map((_, element) => {
    const column = periodStart + element;
    const nearest = clamp(column, 0, width - 1);
    if (geometry.padding === 'zero' && nearest !== column) return 0;
    const overlap = geometry.halfAcquisition ? overlapWeight(geometry, angle, column) : 1;
    return sinograms[2 * (rowStart + nearest) + (slice % 2)] * geometry.weights[angle] * overlap;
  });
  const spectrum = spectrumOf(padded);
  const response = responseOf(geometry);
  applyGain(spectrum, (frequency) => response[frequency]);
  return spectrum;
}
