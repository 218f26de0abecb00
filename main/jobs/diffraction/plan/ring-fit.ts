// Tries whether a frame's rings are far sharper with a calibration read in another way.
import {
  isRegular,
  Ray,
  type FrameShape,
  type Geometry,
} from '../../../../gpu/diffraction/geometry.js';
import { isValid, type ValidRange } from '../../../../gpu/diffraction/kernels/batch.js';
import type { Detector } from '../../../../gpu/diffraction/map-request.js';
import { quantileOfSorted, sumOf } from '../../../common/numbers.js';
import { seededRandom } from '../../../common/random.js';
import { contentKey } from '../../../formats/content-key.js';
import { binned } from '../../../formats/poni/poni.js';
import type { Sample } from './sample.js';

const MOST_POINTS = 2 ** 15;
const LEAST_SIDE = 32;
/** Bins hold so many points on average, and are at least so many pixels wide. */
const BIN = { points: 32, pixels: 1 };
/** A ring stands out from the median of the bins within this reach. */
const REACH = 6;
/** The brightest of the points are cut down, so that a few spots are no ring. */
const BRIGHTEST = 0.995;
/** Sharpness is about 1 without rings. A better reading has this much, and this multiple of the given one's. */
const BETTER = { least: 12, factor: 3 };
/** In bins: it must also get worse by so small a move of the centre in any direction. */
const NUDGE = 4;
/** More than the geometries that one frame is tried with. */
const KEPT_BINNINGS = 16;

/** Some pixels, and their values. */
interface Points {
  readonly pixels: Uint32Array;
  readonly values: Float64Array;
}

export interface Reading {
  readonly geometry: Geometry;
  /** Such as `with their rows reversed`. */
  readonly words: string;
}

function pointsOf(
  { frames, height, width }: Sample,
  { mask, dark }: Detector,
  valid: ValidRange,
): Points {
  const random = seededRandom(1);
  const step = Math.max((height * width) / MOST_POINTS, 1);
  const room = Math.min(height * width, MOST_POINTS) + 1;
  const [pixels, values] = [new Uint32Array(room), new Float64Array(room)];
  let count = 0;
  for (let start = 0; start + step <= height * width; start += step) {
    const pixel = Math.floor(start + step * random());
    let sum = mask?.[pixel] ? NaN : 0;
    for (const frame of frames) sum += isValid(frame[pixel], valid) ? frame[pixel] : NaN;
    if (Number.isNaN(sum)) continue;
    pixels[count] = pixel;
    values[count++] = sum / frames.length - (dark?.[pixel] ?? 0);
  }
  const limit = quantileOfSorted(values.slice(0, count).sort(), BRIGHTEST);
  for (let at = 0; at < count; at++) values[at] = Math.min(values[at], limit);
  return { pixels: pixels.subarray(0, count), values: values.subarray(0, count) };
}

/** Of an odd number of values about one. `window` has room for them. */
function medianAbout(
  values: readonly number[],
  middle: number,
  reach: number,
  window: Float64Array,
): number {
  for (let count = 0; count <= 2 * reach; count++) {
    const value = values[middle - reach + count];
    let place = count;
    for (; place > 0 && window[place - 1] > value; place--) window[place] = window[place - 1];
    window[place] = value;
  }
  return window[reach];
}

/** The latest results of `binsOf`. The frames of a watched folder ask for the same, one after the other. */
const binnings = new Map<string, Uint32Array>();

/** Each pixel's bin, of bins that are even in the sine of the scattering angle. */
function binsOf(
  pixels: Uint32Array,
  geometry: Geometry,
  { height, width }: FrameShape,
  bins: number,
): Uint32Array {
  const key = contentKey([pixels, geometry, height, width, bins]);
  const known = binnings.get(key);
  if (known) return known;
  const ray = new Ray({ ...geometry, sensor: undefined }, { height, width });
  const sines = new Float64Array(pixels.length);
  let low = Infinity;
  let high = -Infinity;
  for (let at = 0; at < sines.length; at++) {
    sines[at] = ray.aim(Math.floor(pixels[at] / width) + 0.5, (pixels[at] % width) + 0.5).sinTheta;
    low = Math.min(low, sines[at]);
    high = Math.max(high, sines[at]);
  }
  const binOf = new Uint32Array(sines.length);
  for (let at = 0; at < sines.length; at++) {
    binOf[at] = Math.floor(((sines[at] - low) / (high - low)) * bins);
  }
  if (binnings.size === KEPT_BINNINGS) binnings.clear();
  binnings.set(key, binOf);
  return binOf;
}

/** How much the bins of a profile stand out from their neighbours, against the scatter within them. */
function sharpness(values: Float64Array, binOf: Uint32Array, bins: number): number {
  const [counts, sums] = [new Float64Array(bins + 1), new Float64Array(bins + 1)];
  let squares = 0;
  for (let at = 0; at < values.length; at++) {
    const bin = binOf[at];
    counts[bin]++;
    sums[bin] += values[at];
    squares += values[at] * values[at];
  }
  const filled = [...counts.keys()].filter((bin) => counts[bin] > 0);
  const means = filled.map((bin) => sums[bin] / counts[bin]);
  const within = squares - sumOf(filled.map((bin, at) => sums[bin] * means[at]));
  const window = new Float64Array(2 * REACH + 1);
  const standing = filled.map((bin, at) => {
    const reach = Math.min(REACH, at, filled.length - 1 - at);
    return counts[bin] * (means[at] - medianAbout(means, at, reach, window)) ** 2;
  });
  return (
    sumOf(standing) /
    filled.length /
    Math.max(within / values.length, 1e-12 * (squares / values.length))
  );
}

function readingsOf(geometry: Geometry): Reading[] {
  const { flipRows, flipColumns } = geometry;
  const bins = [2, 3, 4, 8].map((bin) => ({
    geometry: binned(geometry, [bin, bin]),
    words: `as binned ${bin} x ${bin}`,
  }));
  return [
    { geometry: { ...geometry, flipRows: !flipRows }, words: 'with their rows reversed' },
    { geometry: { ...geometry, flipColumns: !flipColumns }, words: 'with their columns reversed' },
    {
      geometry: { ...geometry, flipRows: !flipRows, flipColumns: !flipColumns },
      words: 'turned by 180 degrees',
    },
    ...bins,
    { geometry: binned(geometry, [0.5, 0.5]), words: 'with pixels of half the size' },
  ];
}

/** Undefined unless the frames have rings that another reading fits far better. */
export function betterReading(
  sample: Sample,
  detector: Detector,
  valid: ValidRange,
  geometry: Geometry,
): Reading | undefined {
  const { frames, height, width } = sample;
  if (frames.length === 0 || Math.min(height, width) < LEAST_SIDE || !isRegular(geometry))
    return undefined;
  const points = pointsOf(sample, detector, valid);
  const reach = Math.hypot(height, width) / 2;
  const bins = Math.floor(Math.min(points.values.length / BIN.points, reach / BIN.pixels));
  if (bins <= 2 * REACH) return undefined;
  const scoreOf = (own: Geometry): number =>
    sharpness(points.values, binsOf(points.pixels, own, sample, bins), bins);
  const readings = readingsOf(geometry);
  const scores = readings.map((reading) => scoreOf(reading.geometry));
  // Of readings that a centred beam makes alike, the first is the likeliest.
  const top = Math.max(...scores);
  const place = scores.findIndex((score) => score >= 0.9 * top);
  if (!(scores[place] > BETTER.least && scores[place] > BETTER.factor * scoreOf(geometry)))
    return undefined;

  const best = readings[place].geometry;
  const nudge = ((NUDGE * reach) / bins) * best.pixel1;
  const nudged = [-nudge, nudge].flatMap((move) => [
    { ...best, poni1: best.poni1 + move },
    { ...best, poni2: best.poni2 + move },
  ]);
  return nudged.every((own) => scoreOf(own) < scores[place]) ? readings[place] : undefined;
}
