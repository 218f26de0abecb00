import { beside } from '../../../main/common/file-names.js';
import { change } from '../../forms/values.js';
import { openPaths } from '../../shell/open.js';
import { places, runJob } from '../../state.js';
import * as diffraction from '../diffraction/state.js';
import * as features from '../features/state.js';
import * as tomography from '../tomography/state.js';

/** Small enough to take seconds without a GPU. */
const SAMPLES = {
  tomo: { size: 128, rows: 96, frames: 160 },
  powder: { size: 640, frames: 16 },
  crystal: { size: 640, frames: 8 },
  drift: { size: 192, frames: 10 },
};

export type SampleKind = keyof typeof SAMPLES;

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
