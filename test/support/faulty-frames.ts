// Simulated diffraction frames, for the tests of what is made of faulty ones.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { poissonSampler } from '../../gpu/diffraction/poisson.js';
import { Ray } from '../../gpu/diffraction/geometry.js';
import { radialMeasure } from '../../gpu/diffraction/units.js';
import { seededRandom } from '../../main/common/random.js';
import { geometryFor, writeText } from './diffraction.js';
import { randomOf } from './faulty-scans.js';
import { newFolder } from './files.js';
import { toCsv } from './jobs.js';

export const integrate = (params) => toCsv('integrate', params);
export const findSpots = (params) => toCsv('spots', params);
export const poisson = poissonSampler(seededRandom(11));
export const { normal } = randomOf(12);
export const saying = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

/** Counts with one ring at q = 20/nm. `changes` are those of `geometryFor`. */
export function ringOn(shape, changes = {}) {
  const geometry = geometryFor(shape, changes);
  const [ray, measure] = [new Ray(geometry, shape), radialMeasure('q_nm^-1', geometry.wavelength)];
  return (_frame, row, column) =>
    poisson(
      10 + 800 * Math.exp(-0.5 * ((measure(ray.aim(row + 0.5, column + 0.5)) - 20) / 0.3) ** 2),
    );
}

/** The place of each frame's highest bin. */
export function peaksOf({ radial, intensity, frame = radial.map(() => 0) }) {
  return [...new Set(frame)].map((own) => {
    const bins = [...radial.keys()].filter((bin) => frame[bin] === own);
    return radial[bins.reduce((best, bin) => (intensity[bin] > intensity[best] ? bin : best))];
  });
}

/** With the beam in the middle of a detector of some size, in metres. */
export function namedPoni(detector, config, [height, width], distance = 0.05) {
  const entries = {
    poni_version: 2.1,
    Detector: detector,
    Detector_config: JSON.stringify(config),
  };
  const place = {
    Distance: distance,
    Poni1: height / 2,
    Poni2: width / 2,
    Rot1: 0,
    Rot2: 0,
    Rot3: 0,
    Wavelength: 1e-10,
  };
  return writeText(
    'named.poni',
    Object.entries({ ...entries, ...place })
      .map(([key, value]) => `${key}: ${value}\n`)
      .join(''),
  );
}

export function edfOf(values, { height, width }, header = {}) {
  const type = values instanceof Float32Array ? 'FloatValue' : 'SignedInteger';
  const entries = {
    DataType: type,
    Dim_1: width,
    Dim_2: height,
    Size: values.byteLength,
    ...header,
  };
  const text = Object.entries(entries)
    .map(([key, value]) => `${key} = ${value} ;\n`)
    .join('');
  return Buffer.concat([Buffer.from(`{\n${text}}\n`), Buffer.from(values.buffer)]);
}

export function folderWith(files) {
  const folder = newFolder();
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  return folder;
}
