// Nothing that is done in the window loses a file, a mask or an edit.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { beside } from '../../main/common/file-names.js';
import { encodeNpy } from '../../main/formats/npy/npy.js';
import { writeFrames, writePoni, writeText } from '../support/diffraction.js';
import { newFolder, readTiff } from '../support/files.js';
import { evenDegrees, simulate, writeExchange } from '../support/scans.js';
import { driverOf, openWindow } from '../support/window.js';

test.each([
  ['/d/rock.dry.nxs', '/d/rock.dry_v.tif'],
  ['/d/scan.run2.TIF', '/d/scan.run2_v.tif'],
  ['/d/rock.wet/', '/d/rock.wet_v.tif'],
  ['C:\\d.e\\x_master.h5', 'C:\\d.e\\x_v.tif'],
  ['/d/f.cbf.gz', '/d/f_v.tif'],
  ['/d/all.h5::/2.1/tomo', '/d/all_2.1_tomo_v.tif'],
])('the default output of %s is %s', (input, out) => expect(beside(input, '_v.tif')).toBe(out));

test('consent to replace is for one run and the files that were shown', async () => {
  const [home, folder] = [newFolder(), newFolder()];
  const at = (name) => join(folder, name);
  const textOf = (name) => readFileSync(at(name), 'utf8');
  const scan = simulate({ width: 16, degrees: evenDegrees(12) });
  for (const name of ['rock.dry.nxs', 'rock.wet.nxs']) writeExchange(scan, {}, at(name));
  for (const name of ['rock.dry_volume.tif', 'rock.wet_volume.tif'])
    writeFileSync(at(name), 'mine');
  // As the first release left it after the sample.
  const form = {
    input: at('rock.dry.nxs'),
    out: at('rock.dry_volume.tif'),
    force: true,
    filter: 'hann',
  };
  mkdirSync(join(home, 'workbench'));
  writeFileSync(
    join(home, 'workbench/state.json'),
    JSON.stringify({ workspace: 'tomography', 'tomography.params': form }),
  );
  const { page, click, field, choose, open } = await openWindow({ BEAMBENCH_HOME: home });
  const banner = page.getByRole('alert');
  expect(await field('filter').inputValue()).toBe('hann');
  expect(await field('force').isChecked()).toBe(false);

  await page.getByText('Advanced').click();
  await field('force').check();
  await click('Batch…');
  await choose(at('rock.wet.nxs'));
  await banner.getByText(/1 failed[^]*rock.wet_volume.tif exists already/).waitFor();
  expect(textOf('rock.wet_volume.tif')).toBe('mine');
  await click('Replace it');
  await page.getByText('Batch: 1 reconstructed').waitFor();
  expect([
    (await readTiff(at('rock.wet_volume.tif'))).shape,
    textOf('rock.dry_volume.tif'),
  ]).toEqual([[2, 16, 16], 'mine']);

  await click('Reconstruct');
  await expect.poll(() => textOf('rock.dry_volume.tif')).not.toBe('mine');
  expect(await field('force').isChecked()).toBe(false);

  await click('History');
  await page.getByRole('row', { name: /rock.wet.nxs/ }).click();
  await page.getByText(at('rock.wet_volume_preview.png'), { exact: true }).waitFor();
  await click('Reopen');
  expect(await field('preview').inputValue()).toContain('rock.wet_volume_preview.png');
  await open(at('rock.dry.nxs'));
  await expect.poll(() => field('out').inputValue()).toBe(at('rock.dry_volume.tif'));
  expect(await field('preview').inputValue()).toBe('');

  await click('Start');
  await page.getByRole('button', { name: /Integrate a sweep/ }).click();
  await expect.poll(() => field('bins').inputValue()).toBe('500');
  expect(await field('force').isChecked()).toBe(false);
});

test('a mask outlasts a wrong PONI file, and one that cannot be read is not drawn on or saved', async () => {
  const shape = { height: 40, width: 40 };
  const frames = writeFrames(Uint16Array, 1, shape, () => 5);
  writeFileSync(frames.replace('.tif', '.poni'), readFileSync(writePoni(shape)));
  const mask = join(dirname(frames), 'mine.npy');
  writeFileSync(mask, encodeNpy(new Uint8Array(1600).fill(1, 0, 80), shape));
  const masked = (path) => [...readFileSync(path).subarray(-1600)];
  const original = masked(mask);

  const { page, panel, click, field, open, drag } = await openWindow();
  await open(frames);
  await field('mask').fill(mask);
  await field('poni').fill(writeText('wrong.poni', 'Distance: far\n'));
  await page.locator('[data-name=poni] .error').getByText('wrong.poni').waitFor();
  await click('Save mask…');
  await page.getByLabel('Name', { exact: true }).fill('mine.npy');
  await click('Replace');
  await page.getByText(`Wrote ${mask}`).waitFor();
  expect(masked(mask)).toEqual(original);

  await click('Box');
  await drag('Frame', [0.4, 0.4], [0.6, 0.6]);
  await expect.poll(() => field('mask').inputValue()).not.toBe(mask);
  const drawn = masked(await field('mask').inputValue());
  expect([drawn.slice(0, 120), drawn[20 * 40 + 20]]).toEqual([original.slice(0, 120), 1]);

  await page.getByText('Advanced').click();
  await field('dark').fill(join(dirname(frames), 'absent.tif'));
  await panel('Frame').getByText('absent.tif').waitFor();
  expect(await page.getByRole('button', { name: 'Save mask…' }).isDisabled()).toBe(true);
  expect(readdirSync(dirname(frames))).toEqual(['frames.poni', 'frames.tif', 'mine.npy']);
});

test("a second tab keeps the first one's edits, and Revert can be undone", async () => {
  const first = await openWindow();
  const second = driverOf(await first.page.context().browser().newPage());
  await second.page.goto(first.server.url);
  const saved = () => readFileSync(join(first.server.home, 'workbench/state.json'), 'utf8');
  const source = (tab) => tab.source('B');
  const type = async (tab, code) => {
    await expect.poll(() => source(tab).text()).not.toBe('');
    await source(tab).fill(code);
    await expect.poll(saved).toContain(code);
  };
  await first.click('Kernel lab');
  await type(first, '// first tab');
  await second.click('Kernel lab');
  await second.page.locator('nav .end').click();
  await expect.poll(saved).toMatch(/"theme":"(dark|light)"/);
  expect(saved()).toContain('// first tab');

  await type(second, '// second tab');
  await second.click('Earlier text');
  expect(await source(second).text()).toBe('// first tab');
  await second.click('Revert', second.panel('B'));
  await expect.poll(() => source(second).text()).toContain('@compute');
  await expect.poll(() => JSON.parse(saved())['lab.edits']).toEqual({});

  await first.page.reload();
  await first.click('Undo revert');
  expect(await source(first).text()).toBe('// first tab');
  await expect
    .poll(() => Object.values(JSON.parse(saved())['lab.edits']))
    .toEqual(['// first tab']);
  await first.page.reload();
  await first.click('Earlier text');
  expect(await source(first).text()).toBe('// second tab');
});
