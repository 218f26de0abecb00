import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { beambenchJson } from '../support/command.js';
import { newFolder, newPath, readTiff } from '../support/files.js';
import { history, reconstruct } from '../support/jobs.js';
import { arrive, namesIn, startWatch, watchOnce, writeFrame } from '../support/live.js';
import { DARK, FLAT, simulate, writeExchange } from '../support/scans.js';

const scan = simulate({ center: 24.5 });
const [count, height, width] = scan.shape;

function writeProjections(folder, from, to) {
  mkdirSync(folder, { recursive: true });
  for (let frame = from; frame < to; frame++) {
    const values = scan.counts.subarray(frame * height * width, (frame + 1) * height * width);
    writeFrame(join(folder, `proj_${frame}.tif`), values, { height, width });
  }
}

const volumeIn = async (...path) => (await readTiff(join(...path))).values;

test('each scan is reconstructed once, beside the scans, and is a run of its own', async () => {
  const folder = newFolder();
  const words = ['reconstruct', '--out', '{folder}/{name}_rec.tif'];
  const put = (name, own, changes) =>
    arrive(join(folder, name), (path) => writeExchange(own, changes, path));
  const batched = put('batched.h5', scan);
  await beambenchJson('batch', batched, '--out', '{folder}/{name}_rec.tif');
  const unfilled = { data: scan.counts.slice().fill(0, 50 * height * width), shape: scan.shape };
  put('late.h5', scan, { 'exchange/data': unfilled });
  put('bad.h5', scan, { 'exchange/theta': Float64Array.of(1, 2, 3) });

  const watch = startWatch(folder, ...words, '--settle', 0.1);
  await watch.says(/Not yet: .*late\.h5.* ends in blank pixels/);
  await watch.says(/Failed: .*bad\.h5/);
  const late = put('late.h5', simulate({ center: 22 }));
  await watch.says(/Done: late\.h5/);
  expect(await watch.stop()).toMatchObject({ status: 2, done: 1, skipped: 1, waiting: [] });
  expect(await history.latestWith(join(folder, 'late_rec.tif'))).toMatchObject({ status: 'done' });
  expect(await volumeIn(folder, 'late_rec.tif')).toEqual(
    (await reconstruct({ input: late })).values,
  );

  expect(await watchOnce(folder, ...words)).toMatchObject({ done: 0, skipped: 2, waiting: [] });
  const other = await watchOnce(folder, ...words, '--filter', 'hann', '--match', 'late.*');
  expect(other.failed[0].reason).toMatch(/--filter has changed/);
  put('late.h5', scan);
  expect(await watchOnce(folder, ...words)).toMatchObject({ done: 1, skipped: 1 });
  expect(await volumeIn(folder, 'late_rec.tif')).toEqual(await volumeIn(folder, 'batched_rec.tif'));
});

test('a folder that is still filling gives no volume, however long its writer pauses', async () => {
  const folder = newFolder();
  const out = join(folder, 'made');
  const references = ['--flats', FLAT, '--darks', DARK];
  const again = (...more) =>
    watchOnce(folder, 'reconstruct', '--out', join(out, '{name}.tif'), ...references, ...more);
  for (const name of ['bare', 'listed']) writeProjections(join(folder, name), 0, 50);
  const list = newPath('angles.txt');
  writeFileSync(list, scan.degrees.join('\n'));
  writeFileSync(join(folder, 'listed', 'angles.txt'), readFileSync(list));

  expect((await again()).waiting.map(({ reason }) => reason)).toEqual([
    expect.stringMatching(/bare has 50 projections, .* --expect/),
    expect.stringMatching(/listed has 50 of 72 projections/),
  ]);
  expect((await again('--expect', count)).waiting).toHaveLength(2);
  expect(namesIn(out)).toEqual([]);

  for (const name of ['bare', 'listed']) writeProjections(join(folder, name), 50, count);
  expect(await again()).toMatchObject({ done: 1, waiting: [{ input: join(folder, 'bare') }] });
  expect(await again('--expect', count)).toMatchObject({ status: 0, done: 1, skipped: 1 });
  const input = join(folder, 'bare');
  expect(await volumeIn(out, 'bare.tif')).toEqual(
    (await reconstruct({ input, flats: FLAT, darks: DARK })).values,
  );
});
