// Simulated scans of discs, as counts, with the faults that beamlines have.
import { seededRandom } from '../../main/common/random.js';
import { newPath, writeHdf5 } from './files.js';
import { evenDegrees } from './scans.js';

const DARK = 100;

export function randomOf(seed) {
  const next = seededRandom(Math.imul(seed + 1, 0x2545f491));
  const between = (low, high) => low + (high - low) * next();
  return {
    between,
    chance: (share) => next() < share,
    whole: (low, high) => Math.floor(between(low, high + 1)),
    pick: (items) => items[Math.floor(next() * items.length)],
    normal: () => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next()),
  };
}

/** A cylinder with inclusions and pores, as [x, y, radius, attenuation a pixel]. */
export function discs(width, { seed = 0, radius = 0.34 * width, depth = 1.2, count = 25 } = {}) {
  const random = randomOf(seed);
  const [x, y, mu] = [0.03 * width, -0.02 * width, depth / 2 / radius];
  const inclusions = Array.from({ length: count }, () => {
    const size = random.between(0.012, 0.04) * width;
    const [far, angle] = [
      (radius - size - 1) * Math.sqrt(random.between(0, 1)),
      random.between(0, 7),
    ];
    return [
      x + far * Math.cos(angle),
      y + far * Math.sin(angle),
      size,
      mu * random.pick([-0.8, 1]),
    ];
  });
  return [[x, y, radius, mu], ...inclusions];
}

/** Adds the line integrals through some discs to a row, each averaged over its pixel. */
function project(bodies, degrees, center, row) {
  const angle = (degrees * Math.PI) / 180;
  for (const [x, y, radius, mu] of bodies) {
    const middle = center + x * Math.cos(angle) + y * Math.sin(angle);
    const areaUpTo = (edge) => {
      const along = Math.min(Math.max((edge - middle) / radius, -1), 1);
      return along * Math.sqrt(1 - along * along) + Math.asin(along);
    };
    const last = Math.min(Math.ceil(middle + radius), row.length - 1);
    for (let column = Math.max(Math.floor(middle - radius), 0); column <= last; column++) {
      row[column] += mu * radius * radius * (areaUpTo(column + 0.5) - areaUpTo(column - 0.5));
    }
  }
  return row;
}

/**
 * `bodies` takes the frame and the row, `shift` the frame, and `gain` the frame and the column. `tilt` is in degrees, and
 * moves the centre from row to row.
 */
export function discScan({
  width = 96,
  rows = 2,
  degrees = evenDegrees(90),
  center = width / 2 + 2.3,
  beam = 20000,
  tilt = 0,
  seed = 0,
  sample = discs(width, { seed }),
  bodies = () => sample,
  shift = () => 0,
  gain = () => 1,
} = {}) {
  const random = randomOf(seed + 1000);
  const detected = (photons) =>
    Math.max(Math.round(DARK + photons + Math.sqrt(photons + 4) * random.normal()), 0);
  const attenuation = new Float32Array(degrees.length * rows * width);
  for (let line = 0; line < degrees.length * rows; line++) {
    const [frame, row] = [Math.floor(line / rows), line % rows];
    const lean = (row - (rows - 1) / 2) * Math.tan((tilt * Math.PI) / 180);
    const pixels = attenuation.subarray(line * width, (line + 1) * width);
    project(bodies(frame, row), degrees[frame], center + lean + shift(frame), pixels);
  }
  const counts = Uint16Array.from(attenuation, (value, index) =>
    detected(beam * Math.exp(-value) * gain(Math.floor(index / width / rows), index % width)),
  );
  /** Frames without a sample, each with a share of the beam. */
  const empty = (...shares) => ({
    data: Uint16Array.from({ length: shares.length * rows * width }, (_, index) =>
      detected(beam * shares[Math.floor(index / width / rows)]),
    ),
    shape: [shares.length, rows, width],
  });
  return { shape: [degrees.length, rows, width], degrees, center, attenuation, counts, empty };
}

export const times = (count, value) => new Array(count).fill(value);

/** Data Exchange. `changes` replaces its items, or drops those set to undefined. */
export function exchangeOf(scan, changes = {}, path = newPath('scan.h5')) {
  const items = {
    data: { data: scan.counts, shape: scan.shape },
    data_white: scan.empty(...times(10, 1)),
    data_dark: scan.empty(...times(10, 0)),
    theta: { data: Float64Array.from(scan.degrees), attrs: { units: 'deg' } },
    ...changes,
  };
  const kept = Object.entries(items).filter(([, item]) => item);
  return writeHdf5(
    path,
    Object.fromEntries(kept.map(([name, item]) => [`exchange/${name}`, item])),
  );
}

/** The same values with two of their three axes exchanged. */
export function swapped(data, shape, [first, second]) {
  const order = [0, 1, 2].map((axis) => (axis === first ? second : axis === second ? first : axis));
  const strides = order.map((axis) => [shape[1] * shape[2], shape[2], 1][axis]);
  const [a, b, c] = order.map((axis) => shape[axis]);
  const at = (index) =>
    Math.floor(index / c / b) * strides[0] +
    (Math.floor(index / c) % b) * strides[1] +
    (index % c) * strides[2];
  return { data: data.map((_, index) => data[at(index)]), shape: [a, b, c] };
}
