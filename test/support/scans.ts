import { lineIntegral, phantom, trueSlice } from '../../gpu/tomo/phantom.js';
import { seededRandom } from '../../main/common/random.js';
import { newPath, writeHdf5, writeTiff } from './files.js';

export const DARK = 100;
export const FLAT = 30100;

export function evenDegrees(count, range = 180) {
  return Array.from({ length: count }, (_, index) => (index * range) / count);
}

/** Exact projections of ellipsoids, each pixel averaged over its width. */
export function simulate({
  width = 48,
  rows = 2,
  degrees = evenDegrees(72),
  center = (width - 1) / 2,
  bodies = phantom(width, 4 * rows),
  shifts = [],
  noise = 0,
} = {}) {
  const shape = [degrees.length, rows, width];
  const random = seededRandom(1);
  const attenuation = new Float32Array(degrees.length * rows * width).map((_, index) => {
    const frame = Math.floor(index / (rows * width));
    const z = (Math.floor(index / width) % rows) - (rows - 1) / 2;
    const offset = (index % width) - center - (shifts[frame] ?? 0);
    const at = (step) => lineIntegral(bodies, (degrees[frame] * Math.PI) / 180, offset + step, z);
    return (at(-1 / 3) + at(0) + at(1 / 3)) / 3 + noise * Math.sqrt(12) * (random() - 0.5);
  });
  const counts = Float32Array.from(attenuation, (value) => DARK + (FLAT - DARK) * Math.exp(-value));
  const truth = (row, size = width) => trueSlice(bodies, size, row - (rows - 1) / 2);
  return { shape, degrees, center, attenuation, counts, truth };
}

export function levelFrames({ shape: [, rows, width] }, ...levels) {
  const data = Float32Array.from(levels.flatMap((level) => new Array(rows * width).fill(level)));
  return { data, shape: [levels.length, rows, width] };
}

/** A Data Exchange file. `changes` replaces its items, or drops those set to undefined. */
export function writeExchange(scan, changes = {}, path = newPath('scan.h5')) {
  const items = {
    'exchange/data': { data: scan.counts, shape: scan.shape },
    'exchange/data_white': levelFrames(scan, FLAT - 50, FLAT + 50),
    'exchange/data_dark': levelFrames(scan, DARK - 2, DARK + 2),
    'exchange/theta': Float64Array.from(scan.degrees),
    ...changes,
  };
  return writeHdf5(path, Object.fromEntries(Object.entries(items).filter(([, item]) => item)));
}

/** The parameters that reconstruct a scan from a TIFF stack, which is the quickest to open. */
export function asTiff(scan, counts = scan.counts) {
  const input = writeTiff(newPath('scan.tif'), counts, scan.shape);
  const angles = `${scan.degrees[0]}:${scan.degrees.at(-1)}`;
  return { input, angles, flats: FLAT, darks: DARK, center: scan.center };
}
