// The cache's entries that are dealt out to several files, and the viewer's transposed copies.
import { readdirSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readSamples } from '../../../main/common/frame-source.js';
import { MIB, upTo } from '../../../main/common/numbers.js';
import { Files } from '../../../main/formats/files.js';
import { cacheRows } from '../../../main/jobs/tomography/decode-rows.js';
import { SinogramCache } from '../../../main/jobs/tomography/sinogram-cache.js';
import { sinogramCacheFolder } from '../../../main/system/home.js';
import { ColumnCopies } from '../../../main/viewer/column-copy.js';
import { readPlane } from '../../../main/viewer/planes.js';
import { framesOf, packed } from '../../support/diffraction.js';
import { newFolder, newPath, openImages, writeHdf5, writeTiff } from '../../support/files.js';

const size = { height: 16, width: 24 };
const FRAMES = 7;
const valueAt = (frame, row, column) => 10000 * frame + 100 * row + column;
const values = framesOf(Uint32Array, FRAMES, size, valueAt);
const { signal } = new AbortController();
const files = new Files(0);
afterAll(() => files.close());

const asHdf5 = () => `${writeHdf5(newPath('stack.h5'), { data: packed(values, size) })}::/data`;
const asTiff = (path = newPath('stack.tif'), own = values) =>
  writeTiff(path, own, [FRAMES, 16, 24]);

test.each([
  ['deleted', rmSync],
  ['cut short', (path) => truncateSync(path, 8)],
])('an entry of several files is whole, or unused once one is %s', async (_, damage) => {
  const [folder, stack] = [newFolder(), await openImages(files, asHdf5())];
  const cache = new SinogramCache(files, folder, MIB, () => undefined, 2000);
  const [rows, inner] = [
    { start: 2, end: 12 },
    { start: 5, end: 9 },
  ];
  await cacheRows(cache, stack, rows, { memoryBytes: 256 * MIB, signal, onDecoded() {} });
  const names = readdirSync(folder);
  expect(names.map((name) => name.slice(33))).toEqual([0, 1, 2].map((at) => `2-12-${at}of3.rows`));
  expect(await readSamples(await cache.find(stack, inner), upTo(FRAMES), inner)).toEqual(
    await readSamples(stack, upTo(FRAMES), inner),
  );
  await cache.release();
  damage(join(folder, names[1]));
  expect(await cache.find(stack, inner)).toBeUndefined();
});

test('an entry is made again if the cache is deleted meanwhile', async () => {
  const [folder, stack] = [newFolder(), await openImages(files, asHdf5())];
  const cache = new SinogramCache(files, folder, MIB, () => undefined);
  let calls = 0;
  const onDecoded = () => calls++ === 0 && rmSync(folder, { recursive: true });
  const source = await cacheRows(cache, stack, upTo(16), { memoryBytes: MIB, signal, onDecoded });
  expect([await readSamples(source, upTo(FRAMES), upTo(16)), calls]).toEqual([values, 2]);
  await cache.release();
});

const cutOf = (offset) =>
  framesOf(Float32Array, 1, { height: FRAMES, width: 16 }, (_, y, x) => valueAt(y, x, 5) + offset);

test.each([asHdf5, asTiff])(
  'a cut across the columns comes from a transposed copy',
  async (write) => {
    rmSync(sinogramCacheFolder(), { recursive: true, force: true });
    const stack = await openImages(files, write());
    expect((await readPlane(stack, 2, 5, signal, new ColumnCopies(0))).values).toEqual(cutOf(0));
    expect(readdirSync(sinogramCacheFolder())).toHaveLength(1);
  },
);

test('the copy is not used for a file that has been written over, and may be deleted', async () => {
  const [path, copies] = [asTiff(), new ColumnCopies(0)];
  const cut = async (stack, index) => (await readPlane(stack, 2, index, signal, copies)).values;
  await cut(await openImages(files, path), 5);
  const changed = await openImages(
    files,
    asTiff(
      path,
      values.map((value) => value + 1),
    ),
  );
  await cut(changed, 0);
  rmSync(sinogramCacheFolder(), { recursive: true });
  expect(await cut(changed, 5)).toEqual(cutOf(1));
});
