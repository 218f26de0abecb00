import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { formatPoni } from '../../main/formats/poni/poni.js';
import { FIXTURES, hdf5, newPath, writeHdf5, writeTiff } from './files.js';

export const fixture = (name) => join(FIXTURES, 'diffraction', name);

const plugins = join(
  createRequire(import.meta.url).resolve('h5wasm-plugins/package.json'),
  '../plugins',
);
hdf5.insert_plugin_search_path(plugins, 0);

/** An untilted detector of 1 mm pixels, with the beam a little off its middle. */
export function geometryFor({ height, width }, changes = {}) {
  return {
    pixel1: 1e-3,
    pixel2: 1e-3,
    distance: 0.05,
    wavelength: 1e-10,
    poni1: (height / 2 + 0.3) / 1000,
    poni2: (width / 2 - 0.2) / 1000,
    rot1: 0,
    rot2: 0,
    rot3: 0,
    flipRows: false,
    flipColumns: false,
    ...changes,
  };
}

export function writeText(name, text) {
  const path = newPath(name);
  writeFileSync(path, text);
  return path;
}

export function writePoni(shape, changes = {}) {
  return writeText('detector.poni', formatPoni(geometryFor(shape, changes), shape));
}

/** `valueAt(frame, row, column)` gives each pixel. */
export function framesOf(Type, frames, { height, width }, valueAt) {
  return new Type(frames * height * width).map((_, index) =>
    valueAt(
      Math.floor(index / (height * width)),
      Math.floor(index / width) % height,
      index % width,
    ),
  );
}

export function writeFrames(Type, frames, shape, valueAt) {
  const values = framesOf(Type, frames, shape, valueAt);
  return writeTiff(newPath('frames.tif'), values, [frames, shape.height, shape.width]);
}

/** The options of a bitshuffle-LZ4 dataset, for `writeHdf5`. */
export function packed(data, { height, width }) {
  const shape = [data.length / (height * width), height, width];
  return { data, shape, chunks: [1, height, width], compression: 32008, compression_opts: [0, 2] };
}

/** A DECTRIS master in `folder`, with a data file for each array; none for `undefined`. */
export function writeMaster(folder, parts, shape, more = {}) {
  const links = parts.map((data, index) => {
    const name = `data_00000${index + 1}`;
    if (data) writeHdf5(join(folder, `${name}.h5`), { 'entry/data/data': packed(data, shape) });
    return [`entry/data/${name}`, { file: `${name}.h5`, link: '/entry/data/data' }];
  });
  return writeHdf5(join(folder, 'master.h5'), { ...Object.fromEntries(links), ...more });
}

/** A CSV file's columns by their names. */
export function readCsv(path) {
  const [names, ...rows] = readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => line.split(','));
  return Object.fromEntries(
    names.map((name, column) => [name, rows.map((row) => Number(row[column]))]),
  );
}

/** The rows of numbers in a table with `#` comments. */
export function readRows(path) {
  const lines = readFileSync(path, 'utf8')
    .split('\n')
    .filter((line) => /^[^#]/.test(line));
  return lines.map((line) => line.trim().split(/\s+/).map(Number));
}
