// Helpers for the tests of what is made of faulty scans.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { relativeError } from '../../main/common/numbers.js';
import { newFolder, newPath, writeHdf5, writeTiff } from './files.js';
import { times } from './faulty-scans.js';
import { reconstruct, succeed } from './jobs.js';

export async function centerOf(input, options = {}) {
  const { result, notices } = await succeed('center', { input, ...options });
  return { ...result, notices };
}

/** Reconstructs, and gives how far the volume is from another along with the outcome. */
export async function against(expected, params) {
  const outcome = await reconstruct(params);
  return { ...outcome, error: relativeError(outcome.values, expected.values) };
}

export function frameOf({ counts, shape: [, rows, width] }, frame) {
  return counts.slice(frame * rows * width, (frame + 1) * rows * width);
}

export function joined(...stacks) {
  return Uint16Array.from(stacks.flatMap((stack) => [...stack]));
}

/** NXtomo with five darks and five flats first. `more` are items under the entry. */
export function nexusOf(scan, more = {}, change = (data) => data) {
  const [frames, rows, width] = scan.shape;
  const data = change(joined(scan.empty(...times(5, 0), ...times(5, 1)).data, scan.counts));
  const items = {
    definition: 'NXtomo',
    'instrument/detector/data': { data, shape: [frames + 10, rows, width] },
    'instrument/detector/image_key': Int32Array.from([
      ...times(5, 2),
      ...times(5, 1),
      ...times(frames, 0),
    ]),
    'sample/rotation_angle': {
      data: Float64Array.from([...times(10, 0), ...scan.degrees]),
      attrs: { units: 'degree' },
    },
    ...more,
  };
  const kept = Object.entries(items).filter(([, item]) => item);
  return writeHdf5(
    newPath('scan.nx'),
    Object.fromEntries(kept.map(([name, item]) => [`entry/${name}`, item])),
  );
}

/** One TIFF file a frame. `nameOf` gives a projection's name, if it is to be there; `others` are shares of the beam by name. */
export function folderOf(scan, nameOf, others = {}) {
  const folder = newFolder();
  const write = (name, counts) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeTiff(join(folder, name), counts, [1, ...scan.shape.slice(1)]);
  };
  scan.degrees.forEach(
    (angle, frame) => nameOf(frame, angle) && write(nameOf(frame, angle), frameOf(scan, frame)),
  );
  for (const [name, share] of Object.entries(others)) write(name, scan.empty(share).data);
  return folder;
}
