import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { seededRandom } from '../../main/common/random.js';
import { flagOf } from '../../main/common/text.js';
import { keptParts } from '../../main/outputs/stores.js';
import { writeFrames, writePoni } from './diffraction.js';
import { newFolder, withHdf5 } from './files.js';
import { optionsFor, simulateRays } from './rays.js';
import { evenDegrees, simulate, writeExchange } from './scans.js';

/** All that lies beside an output, hidden or not, but its finished parts. */
export function besidesParts(out) {
  const kept = basename(keptParts(out)?.folder ?? '');
  return readdirSync(dirname(out)).filter((name) => name !== kept);
}

function digest(bytes) {
  return createHash('sha256').update(bytes).digest('hex');
}

/** An HDF5 file says when it was made, so its other datasets stand for it. */
function datasetsOf(group) {
  return group.keys().flatMap((name) => {
    const item = group.get(name);
    if (item.type === 'Group') return datasetsOf(item);
    if (name === 'date') return [];
    return `${item.path} ${digest(ArrayBuffer.isView(item.value) ? item.value : String(item.value))}`;
  });
}

/** A digest of every file in a folder. Hidden ones are left out unless they are wanted. */
export function contentsOf(folder, withHidden = true) {
  const names = readdirSync(folder).filter((name) => withHidden || !name.startsWith('.'));
  const entries = names.map((name) => {
    const path = join(folder, name);
    if (statSync(path).isDirectory()) return [name, contentsOf(path)];
    return [name, name.endsWith('.h5') ? withHdf5(path, datasetsOf) : digest(readFileSync(path))];
  });
  return Object.fromEntries(entries);
}

/** A job as the words of a command. */
export function wordsOf({ kind, params: { input, ...options } }) {
  const flags = Object.entries(options).map(([key, value]) =>
    value === true ? flagOf(key) : `${flagOf(key)}=${value}`,
  );
  return [kind, ...[input ?? []].flat(), ...flags];
}

function scan() {
  const made = simulate({
    width: 24,
    rows: 21,
    degrees: evenDegrees(24),
    center: 12.2,
    noise: 0.01,
  });
  // A sample without a usable value near each end, so that every part's count matters.
  made.counts[24 * 2 + 5] = made.counts[24 * 19 + 7] = 0;
  return writeExchange(made);
}

function sweep() {
  const shape = { height: 32, width: 32 };
  const random = seededRandom(3);
  const isSpot = (frame, row, column) => (row + frame) % 13 < 2 && column % 11 < 2;
  const frames = (count) =>
    writeFrames(
      Uint16Array,
      count,
      shape,
      (...at) => 20 + 9 * random() + (isSpot(...at) ? 900 : 0),
    );
  return { input: frames(23), poni: writePoni(shape), bins: 12, background: frames(2) };
}

function spots(at, profiles) {
  const { background, ...params } = sweep();
  return { ...params, out: at('s.csv'), hits: at('hits.csv'), profiles: at(profiles), hitSpots: 8 };
}

/** Between them they have every decision, and every way of writing. */
const JOBS = {
  'reconstruct to TIFF': (at) => ({
    input: scan(),
    out: at('v.tif'),
    rows: '1:21',
    type: 'uint16',
    rings: true,
    preview: at('v.png'),
  }),
  'reconstruct to a folder': (at) => ({ input: scan(), out: at('slices/') }),
  'reconstruct to NeXus': (at) => ({ input: scan(), out: at('v.h5'), method: 'dfi' }),
  'reconstruct by TV without jitter': (at) => ({
    input: scan(),
    out: at('v.tif'),
    rows: '2:8',
    method: 'tv',
    iterations: 2,
    saveShifts: at('shifts.txt'),
  }),
  'reconstruct a cone beam': (at) => ({
    ...optionsFor(simulateRays({ width: 16, rows: 70, source: 90, degrees: evenDegrees(16, 360) })),
    out: at('v.h5'),
    type: 'uint8',
  }),
  'integrate to CSV': (at) => ({ ...sweep(), out: at('p.csv'), polarization: 0.9 }),
  'integrate to NeXus': (at) => ({ ...sweep(), out: at('p.h5'), frames: '2:23' }),
  'integrate to a folder': (at) => ({ ...sweep(), out: at('p.dat'), perFrame: true }),
  'spots with NeXus': (at) => spots(at, 'p.h5'),
  'spots with a table': (at) => spots(at, 'p.dat'),
  slime: (at) => ({
    size: 2,
    seed: '-7',
    seeds: 2,
    x0: -900,
    z0: -9,
    width: 1000,
    height: 600,
    out: at('h.csv'),
  }),
  'reconstruct to OME-Zarr': (at) => ({
    input: writeExchange(
      simulate({ width: 16, rows: 70, degrees: evenDegrees(16), center: 8.2, noise: 0.01 }),
    ),
    out: at('v.ome.zarr'),
    rows: '3:70',
  }),
};

export const JOB_NAMES = Object.keys(JOBS);

async function runOnce(name, queue, { folder = newFolder(), ...more }) {
  const kind = name.split(' ')[0];
  const params = { ...JOBS[name]((file) => join(folder, file)), ...more };
  const outcome = await queue.submit(kind, params).outcome;
  if (outcome.status !== 'done') throw new Error(outcome.error);
  const { bytesRead, ...result } = outcome.result;
  const contents = contentsOf(folder);
  return { kind, params, folder, contents, result: JSON.parse(JSON.stringify(result)) };
}

const known = new Map();

/** A small job of many parts, with what a single run on `queue` gives. Its folder is empty. */
export async function jobInParts(name, queue, more = {}) {
  const key = JSON.stringify([name, more]);
  if (!known.has(key)) known.set(key, await runOnce(name, queue, more));
  const job = known.get(key);
  for (const file of readdirSync(job.folder)) rmSync(join(job.folder, file), { recursive: true });
  return job;
}
