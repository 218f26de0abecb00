// Sends a file to the workspace that it belongs in.
import type { PickOptions } from '../../main/bridge/replies.js';
import { call } from '../bridge.js';
import * as diffraction from '../diffraction/state.js';
import * as features from '../features/state.js';
import { beside, fileName } from '../format.js';
import * as lab from '../lab/state.js';
import { message, places, recent, runJob, say, workspace } from '../state.js';
import * as tomography from '../tomography/state.js';
import { pick } from '../widgets/file-picker.js';
import { change } from '../widgets/job-form.js';

const MOST_RECENT = 8;
const IS_PICTURE = /\.(png|jpe?g)$/i;
const IS_PONI = /\.poni$/i;
/** A master's own data files come with it in a drop. */
const IS_MASTER = /_master\.h5$/i;

/** Small enough to take seconds without a GPU. */
const SAMPLES = {
  tomo: { size: 128, rows: 96, frames: 160 },
  powder: { size: 640, frames: 16 },
  crystal: { size: 640, frames: 8 },
  drift: { size: 192, frames: 10 },
};

export type SampleKind = keyof typeof SAMPLES;

let latestTurn = 0;

export async function openPaths(given: readonly string[]): Promise<void> {
  const data = given.filter((path) => !IS_PONI.test(path));
  const masters = data.filter((path) => IS_MASTER.test(path));
  const paths = masters.length > 0 ? masters : data;
  const path = paths.at(0) ?? given.at(0);
  if (path === undefined) return;
  const turn = ++latestTurn;
  say(`Opening ${fileName(path)}…`);
  const { kind, poni } = await call('identify', { path });
  // A file that was quicker to tell has been opened since.
  if (turn !== latestTurn) return;
  message.value = undefined;
  recent.value = [path, ...recent.value.filter((other) => other !== path)].slice(0, MOST_RECENT);

  // Nothing in a file says that it is to be aligned, so the workspace that is open decides.
  const isImages = kind === 'scan' || kind === 'volume' || kind === 'frames';
  if (isImages && (workspace.value === 'features' || IS_PICTURE.test(path))) {
    return features.openImages(paths);
  }
  if (kind === 'scan') tomography.openScan(path);
  if (kind === 'volume') tomography.openVolume(path);
  if (kind === 'frames')
    diffraction.openFrames(paths, given.find((other) => IS_PONI.test(other)) ?? poni);
  if (kind === 'profiles') diffraction.openProfiles(path);
  if (kind === 'poni') change(diffraction.params, { poni: path });
  if (kind === 'shader') change(lab.params, { b: path });
  workspace.value =
    kind === 'shader' ? 'lab' : kind === 'scan' || kind === 'volume' ? 'tomography' : 'diffraction';
}

export async function chooseAndOpen(mode: PickOptions['mode'] = 'files'): Promise<void> {
  await openPaths(await pick({ title: 'Open', mode }));
}

/** A scan is also reconstructed, over the volume that its sample gave the last time. */
export async function openSample(kind: SampleKind): Promise<void> {
  const out = `${places.value.samples}${places.value.separator}${kind}.h5`;
  if (!(await runJob('sample', { kind, out, ...SAMPLES[kind], force: true }))) return;
  if (kind === 'drift') return features.openStack([out]);
  await openPaths([out]);
  if (kind === 'tomo') {
    const volume = beside(out, '_volume.tif');
    tomography.params.value = { input: out, out: volume };
    await runJob('reconstruct', tomography.params.value, [volume]);
    return;
  }
  change(diffraction.params, { bins: 500 });
  diffraction.task.value = kind === 'crystal' ? 'spots' : 'integrate';
}
