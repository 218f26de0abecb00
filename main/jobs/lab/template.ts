// A whole kernel of one's own to start from: a manifest and two shaders.
import { existsSync } from 'node:fs';
import { flattenedSource } from '../../../gpu/core/shader-source.js';
import { InputError } from '../../common/errors.js';
import { saveFile } from '../../outputs/save.js';
import { absolutePath, isFolder } from '../../system/paths.js';
import { MANIFEST_NAME } from './ab/schema.js';

const MANIFEST = {
  size: 1_000_000,
  constants: { THREADS: 256, count: 'size' },
  buffers: {
    values: { type: 'uint32', length: 'size', range: [0, 16] },
    counts: { type: 'uint32', length: 16 },
  },
  output: 'counts',
  accumulates: true,
  dispatch: 'size / THREADS',
  tolerance: 0,
  unit: 'values',
  items: 'size',
};

/** Gives the manifest, A and B. If any of them exists, none is written. */
export async function writeTemplate(name: string): Promise<[string, string, string]> {
  if (name === '' || /[\\/]$/.test(name) || isFolder(name))
    throw new InputError(`"${name}" is a folder. Give the new kernel a name, such as mine.`);
  const stem = absolutePath(name).replace(MANIFEST_NAME, '');
  const [manifest, a, b] = [`${stem}.json`, `${stem}-a.wgsl`, `${stem}-b.wgsl`];
  const taken = [manifest, a, b].find((path) => existsSync(path));
  if (taken) throw new InputError(`${taken} exists already. Give the new kernel another name.`);
  await saveFile(manifest, `${JSON.stringify(MANIFEST, null, 2)}\n`);
  await saveFile(a, flattenedSource('lab/template/plain.wgsl'));
  await saveFile(b, flattenedSource('lab/template/tiled.wgsl'));
  return [manifest, a, b];
}
