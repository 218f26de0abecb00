import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseWatch } from '../../../main/live/options.js';
import { checkOutputNames } from '../../../main/live/output-names.js';
import { Results } from '../../../main/live/results.js';
import { newFolder } from '../../support/files.js';

test.each([
  ['reconstruct', { out: '{name}.csv' }, 'end the name in .tif, in .h5'],
  ['integrate', { out: '{name}.tif' }, 'end the name in .dat, .xy'],
  ['integrate', { out: '{name}.xy', azimuthBins: 4 }, 'cannot hold a cake'],
  ['integrate', { out: '{name}.h5', perFrame: true }, '--per-frame is for text formats'],
  ['integrate', { out: '{name}.h5', saveMask: '{name}.png' }, "end a mask's name in"],
  ['spots', { out: '{name}.csv', profiles: '{name}.txt' }, 'end the name in .dat, .xy'],
])('a watch of %s refuses %j before it writes anything', async (job, options, words) => {
  const folder = newFolder();
  const request = parseWatch(job, { ...options, folder, out: join(folder, options.out) });
  await expect(Results.open(request)).rejects.toThrow(words);
  expect(readdirSync(folder)).toEqual([]);
});

test.each([
  ['reconstruct', { out: '{name}' }],
  ['reconstruct', { out: '{name}.v2/' }],
  ['reconstruct', { out: '{name}.ome.zarr' }],
  ['integrate', { out: '{name}.xye', perFrame: true }],
  ['integrate', { out: '{name}/cake.h5', azimuthBins: 4, saveMask: '{name}.npy' }],
  ['spots', { out: '{name}.txt', profiles: '{name}.h5' }],
])('a watch of %s takes %j', (job, options) => {
  const request = parseWatch(job, { ...options, folder: 'raw' });
  expect(() => checkOutputNames(request)).not.toThrow();
});
