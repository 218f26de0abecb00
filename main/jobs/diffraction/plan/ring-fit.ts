// Tries whether a frame's rings are far sharper with a calibration read in another way.
import { Ray, type Geometry } from '../../../../gpu/diffraction/geometry.js';
import { isValid, type ValidRange } from '../../../../gpu/diffraction/kernels/batch.js';
import type { Detector } from '../../../../gpu/diffraction/map-request.js';
import { median, quantileOfSorted, sumOf } from '../../../common/numbers.js';
import { seededRandom } from '../../../common/random.js';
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

interface Point {
  readonly row: number;
  readonly column: number;
  readonly value: number;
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
): Point[] {
  const random = seededRandom(1);
  const step = Math.max((height * width) / MOST_POINTS, 1);
  const points: Point[] = [];
  for (let start = 0; start + step <= height * width; start += step) {
    const pixel = Math.floor(start + step * random());
    const values = frames.map((own) => own[pixel]);
    if (mask?.[pixel] || !values.every((value) => isValid(value, valid))) continue;
    const value = sumOf(values) / values.length - (dark?.[pixel] ?? 0);
    points.push({ row: Math.floor(pixel / width) + 0.5, column: (pixel % width) + 0.5, value });
  }
  const limit = quantileOfSorted(Float64Array.from(points, ({ value }) => value).sort(), BRIGHTEST);
  return points.map(({ row, column, value }) => ({ row, column, value: Math.min(value, limit) }));
}

/** How much the bins of a profile stand out from their neighbours, against the scatter within them. */
function sharpness(points: readonly Point[], ray: Ray, bins: number): number {
  const sines = new Float64Array(points.length);
  let [low, high] = [Infinity, -Infinity];
  points.forEach(({ row, column }, at) => {
    sines[at] = ray.aim(row, column).sinTheta;
    [low, high] = [Math.min(low, sines[at]), Math.max(high, sines[at])];
  });
  const [counts, sums] = [new Float64Array(bins + 1), new Float64Array(bins + 1)];
  let squares = 0;
  points.forEach(({ value }, at) => {
    const bin = Math.floor(((sines[at] - low) / (high - low)) * bins);
    counts[bin]++;
    sums[bin] += value;
    squares += value * value;
  });
  const filled = [...counts.keys()].filter((bin) => counts[bin] > 0);
  const means = filled.map((bin) => sums[bin] / counts[bin]);
  const within = squares - sumOf(filled.map((bin, at) => sums[bin] * means[at]));
  const standing = filled.map((bin, at) => {
    const reach = Math.min(REACH, at, filled.length - 1 - at);
    return counts[bin] * (means[at] - median(means.slice(at - reach, at + reach + 1))) ** 2;
  });
  return (
    sumOf(standing) /
    filled.length /
    Math.max(within / points.length, 1e-12 * (squares / points.length))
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
  if (frames.length === 0 || Math.min(height, width) < LEAST_SIDE || geometry.panels)
    return undefined;
  const points = pointsOf(sample, detector, valid);
  const reach = Math.hypot(height, width) / 2;
  const bins = Math.floor(Math.min(points.length / BIN.points, reach / BIN.pixels));
  if (bins <= 2 * REACH) return undefined;
  const scoreOf = (own: Geometry): number =>
    sharpness(points, new Ray({ ...own, sensor: undefined }, sample), bins);
  const readings = readingsOf(geometry);
  const scores = readings.map((reading) => scoreOf(reading.geometry));
  // Of readings that a centred beam makes alike, the first is the likeliest.
  const top = Math.max(...scores);
  const place = scores.findIndex((score) => score >= 0.9 * top);
  if (!(scores[place] > Math.max(BETTER.least, BETTER.factor * scoreOf(geometry))))
    return undefined;

  const best = readings[place].geometry;
  const nudge = ((NUDGE * reach) / bins) * best.pixel1;
  const nudged = [-nudge, nudge].flatMap((move) => [
    { ...best, poni1: best.poni1 + move },
    { ...best, poni2: best.poni2 + move },
  ]);
  return nudged.every((own) => scoreOf(own) < scores[place]) ? readings[place] : undefined;
}
