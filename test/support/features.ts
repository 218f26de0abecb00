import { readFileSync, writeFileSync } from 'node:fs';
import { encode } from 'fast-png';
import { IDENTITY, mapPoint } from '../../gpu/features/fit/matrix.js';
import { exposeScene, makeScene } from '../../gpu/features/scene.js';
import { newPath, writeTiff } from './files.js';

/** A noisy 16-bit view of a scene. */
export function view(size, { scene = 1, move = IDENTITY, flux = 4000, seed = 0 } = {}) {
  return exposeScene(makeScene(size, scene), size, { flux, seed, move });
}

export function asBytes(counts, flux = 4000) {
  return Uint8Array.from(counts, (count) => Math.min((240 * count) / flux, 255));
}

export function writePng(data, size, more = {}, path = newPath('image.png')) {
  const depth = 8 * data.BYTES_PER_ELEMENT;
  writeFileSync(path, encode({ ...size, data, channels: 1, depth, ...more }));
  return path;
}

export function joined(frames) {
  const values = new frames[0].constructor(frames.length * frames[0].length);
  frames.forEach((frame, index) => values.set(frame, index * frame.length));
  return values;
}

export function writeStack(frames, { width, height }) {
  return writeTiff(newPath('stack.tif'), joined(frames), [frames.length, height, width]);
}

/** The mean distance between where two transforms put an image's corners. */
export function cornerError(one, other, { width, height }) {
  const distances = [0, width - 1].flatMap((x) =>
    [0, height - 1].map((y) => {
      const [[x1, y1], [x2, y2]] = [mapPoint(one, x, y), mapPoint(other, x, y)];
      return Math.hypot(x1 - x2, y1 - y2);
    }),
  );
  return distances.reduce((sum, distance) => sum + distance) / 4;
}

/** A CSV file's rows, with their cells as text. */
export function readCells(path) {
  const [names, ...rows] = readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => line.split(','));
  return rows.map((row) => Object.fromEntries(names.map((name, column) => [name, row[column]])));
}
