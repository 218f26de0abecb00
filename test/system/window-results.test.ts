import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { History } from '../../main/history/history.js';
import { beambenchJson, start } from '../support/command.js';
import { discScan, exchangeOf } from '../support/faulty-scans.js';
import { newFolder, newPath } from '../support/files.js';
import { openWindow, startServer } from '../support/window.js';

test('the picker takes paths and keys, and its consent to replace holds for one run', async () => {
  const scan = exchangeOf(discScan({ width: 32 }));
  const folder = newFolder();
  mkdirSync(join(folder, 'outer', 'inner'), { recursive: true });
  const old = join(folder, 'old.tif');
  writeFileSync(old, 'x'.repeat(2000));
  const { page, click, ready } = await openWindow();
  const dialog = page.getByRole('dialog');
  const place = dialog.getByLabel('Folder', { exact: true });
  const go = async (path) => {
    await place.fill(path);
    await place.press('Enter');
  };

  await click('Open files…');
  await go(folder);
  const entry = (name) => dialog.getByRole('button', { name, exact: true });
  expect(await entry('old.tif').textContent()).toMatch(/B\d{4}-\d\d-\d\d \d\d:\d\d/);
  await entry('outer').click();
  await entry('inner').dispatchEvent('click', { detail: 2 });
  expect(await place.inputValue()).toBe(join(folder, 'outer'));
  await go(join(folder, 'missing'));
  await dialog.locator('.error').waitFor();
  await click('Up');
  await entry('old.tif').waitFor();
  await go(scan);
  await ready('Preview');

  await click('Choose out');
  await go(old);
  await click('Replace');
  await expect.poll(() => page.locator('[data-name=out] input').inputValue()).toBe(old);
  await page.getByRole('button', { name: 'Reconstruct', exact: true }).dblclick();
  await ready('XY');
  expect(readFileSync(old, 'latin1').slice(0, 2)).toBe('II');
  await click('Queue');
  expect(await page.locator('.queue .job').count()).toBe(1);
  await click('Reconstruct');
  await page.getByRole('button', { name: 'Replace it' }).waitFor();

  await click('Open volume…');
  await go(dirname(old));
  await entry('old.tif').waitFor();
  await dialog.getByLabel('Name').fill('OLD');
  await page.keyboard.press('Enter');
  await dialog.waitFor({ state: 'detached' });
});

test('a run is shown with its own output or none, and two ticks compare those two', async () => {
  const scan = exchangeOf(discScan({ width: 32 }));
  const { page, click, ready, field, panel, choose, server } = await openWindow();
  const [shared, own] = [newPath('shared.tif'), newPath('own.tif')];
  const env = { BEAMBENCH_HOME: server.home };
  for (const [filter, out] of [
    ['hann', shared],
    ['cosine', own],
    ['hamming', shared],
  ]) {
    const args = ['reconstruct', scan, '--filter', filter, '--out', out, '--angles', '0:178'];
    expect((await start([...args, '--force'], { env }).done).status).toBe(0);
  }
  await click('History');
  await page.getByLabel('Compare run 1').check();
  await page.getByLabel('Compare run 2').check();
  expect(await page.locator('.details .differs').allTextContents()).toContain('Filterhanncosine');

  const reopen = async (place) => {
    await click('History');
    await page.locator('.runs tbody tr').nth(place).click();
    await click('Reopen');
  };
  await reopen(2);
  await page.getByText('Run 3 has written over shared.tif').waitFor();
  await ready('Preview');
  expect([await field('filter').inputValue(), await panel('XY').count()]).toEqual(['hann', 0]);
  await reopen(1);
  await ready('XY');
  expect(await page.locator('.result').textContent()).toBe('own.tif, run 2');
  expect(await panel('XZ').textContent()).toMatch(/height ×\d/);

  await click('Batch…');
  await choose(scan);
  await page.getByText('The form has “Angles” of one scan').waitFor();
  await click("Use each scan's own");
  await page.getByText('Batch: 1 reconstructed').waitFor();
  const { parameters } = await new History(join(server.home, 'history.sqlite')).find(4);
  expect([parameters.filter, parameters.angles]).toEqual(['cosine', undefined]);
});

test('the waterfall saves every frame, of more than it draws', async () => {
  const [frames, profiles] = [newPath('sweep.h5'), newPath('profiles.h5')];
  await beambenchJson('sample', 'powder', '--out', frames, '--size', 32, '--frames', 1003);
  await beambenchJson('integrate', frames, '--bins', 8, '--out', profiles);
  const { page, open, ready, panel, download } = await openWindow();
  await open(profiles);
  await ready('Profiles by frame');
  expect(await panel('Profiles by frame').textContent()).toContain('502 of 1003 frames');
  expect(await page.locator('.result').textContent()).toBe('profiles.h5');
  const [headings] = readFileSync(await download('Waterfall', 'CSV'), 'utf8').split(/\r?\n/);
  expect(headings.split(',').slice(1)).toEqual(
    Array.from({ length: 1003 }, (_, frame) => `frame ${frame}`),
  );
});

test('a page whose server has been restarted says to open the new address', async () => {
  const { page, click, server } = await openWindow();
  await click('History');
  server.child.kill();
  await server.done;
  await startServer(['serve', '--port', new URL(server.url).port]);
  await expect
    .poll(() => page.getByRole('alert').textContent())
    .toBe('beambench has been restarted. Open the new address that it has printed.');
});
