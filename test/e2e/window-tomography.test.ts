import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { decode } from 'fast-png';
import { expect, onTestFinished, test } from 'vitest';
import { tiffHeader } from '../../main/formats/tiff/header.js';
import { OpenFile } from '../../main/io/open-file.js';
import { beambenchJson } from '../support/command.js';
import { discScan, exchangeOf } from '../support/faulty-scans.js';
import { newPath, readTiff } from '../support/files.js';
import { openWindow } from '../support/window.js';
import { zarrFixture } from '../support/zarr.js';

async function sampleScan(name, ...options) {
  const path = newPath(name);
  await beambenchJson('sample', 'tomo', '--out', path, ...options);
  return path;
}

const valueIn = (readout) => Number(readout.split(': ').at(-1));

test('a scan is previewed, centred, reconstructed, and turned as a volume', async () => {
  const scan = await sampleScan(
    '<img src=x onerror=alert(1)>.h5',
    '--size',
    48,
    '--rows',
    16,
    '--frames',
    60,
    '--center',
    24.5,
  );
  const { page, panel, click, field, ready, open, colourAt, count, readout, drag, download } =
    await openWindow();
  await open(scan);
  await ready('Preview');
  expect(await page.locator('h1').textContent()).toBe('<img src=x onerror=alert(1)>.h5');
  expect(await page.locator('img').count()).toBe(0);
  expect(await panel('Preview').textContent()).toMatch(/row 8, centre 24\.[456]/);
  expect(await readout('Sinogram', 0.01, 0.51)).toMatch(/^column 0, 90°: \d{5}$/);
  await field('center').fill('20');
  await expect.poll(() => panel('Preview').textContent()).toContain('centre 20');
  await field('center').fill('middle');
  await expect
    .poll(() => page.locator('[data-name=center] .error').textContent())
    .toContain('must be auto or');
  await field('center').fill('');

  await click('Centre');
  await field('sweep').fill('24:25');
  await ready('Centre sweep');
  await page.getByRole('slider', { name: 'Trial centre' }).press('ArrowRight');
  await click('Use centre 25');
  await click('Copy as command');
  await expect
    .poll(() => page.locator('.banner p').textContent())
    .toMatch(/beambench reconstruct '.*' --center 25$/);

  await click('Reconstruct');
  await ready('XY');
  const volume = await readTiff(scan.replace('.h5', '_volume.tif'));
  const shown = await readout('XY', 0.55, 0.4);
  const [column, row] = shown.match(/\d+/g).map(Number);
  expect(shown).toContain('µm');
  expect(valueIn(shown) / volume.slice(8)[row * 48 + column]).toBeCloseTo(1, 2);
  await page.mouse.down();
  await page.mouse.up();
  expect([
    await page.getByLabel('X', { exact: true }).inputValue(),
    await page.getByLabel('Y', { exact: true }).inputValue(),
  ]).toEqual([column, row].map(String));
  const profile = readFileSync(await download('Line profile', 'CSV'), 'utf8')
    .trim()
    .split('\n')
    .slice(1);
  expect(profile.map((line) => Number(line.split(',')[1]))).toEqual([
    ...volume.slice(8).subarray(48 * row, 48 * row + 48),
  ]);

  // The place under the pointer stays there while the wheel zooms, and a double click undoes it.
  const corner = await readout('XY', 0.35, 0.1);
  await readout('XY', 0.55, 0.4);
  await page.mouse.wheel(0, -600);
  await expect.poll(() => readout('XY', 0.35, 0.1)).not.toBe(corner);
  expect(await readout('XY', 0.55, 0.4)).toBe(shown);
  await panel('XY').locator('canvas').dblclick();
  expect(await readout('XY', 0.35, 0.1)).toBe(corner);

  await expect.poll(() => count('3-D')).toBeGreaterThan(2000);
  await click('Maximum');
  await expect.poll(async () => (await colourAt('3-D', 0.5, 0.5))[3]).toBe(255);
  const whole = await count('3-D');
  await page.getByLabel('Clip X').fill('60');
  await expect.poll(() => count('3-D')).toBeLessThan(0.7 * whole);
  const clipped = await count('3-D');
  await drag('3-D', [0.5, 0.5], [0.7, 0.6]);
  await expect.poll(() => count('3-D')).not.toBe(clipped);
  await panel('3-D').getByLabel('Colour map').selectOption('viridis');
  await expect.poll(() => count('XY', [68, 1, 84])).toBeGreaterThan(1000);
  expect(decode(readFileSync(await download('XY', 'PNG'))).width).toBeGreaterThan(200);
});

test('a job outlives the page and lets previews by, and a killed device process fails only its own', async () => {
  const [small, large] = [
    await sampleScan('small.h5', '--size', 32, '--rows', 2),
    await sampleScan('large.h5', '--size', 256, '--rows', 4, '--frames', 64),
  ];
  const { page, click, ready, open, choose, field, server } = await openWindow();
  const call = (method, request) =>
    fetch(server.url.replace('/?', `/api/${method}?`), {
      method: 'POST',
      body: JSON.stringify(request),
    });
  const slow = { kernel: 'copy', a: 'vectors', b: 'vectors' };
  const sweep = { input: large, out: newPath('sweep.tif'), sweep: '10:240' };
  await call('submit', { kind: 'center', params: sweep });
  const running = page.locator('.status [data-status=running]');
  await expect.poll(() => running.textContent()).toMatch(/Trying centres.*left/);
  const [device] = execFileSync('pgrep', ['-P', server.child.pid, '-f', 'runner/process'])
    .toString()
    .split('\n');

  // Held still, it cannot finish early, and leaves the cores to the preview.
  process.kill(Number(device), 'SIGSTOP');
  onTestFinished(() => void spawnSync('pkill', ['-KILL', '-P', server.child.pid]));

  // The news of another job ends the request that the page has open.
  await page.context().setOffline(true);
  await call('submit', { kind: 'ab', params: slow });
  await page.getByText('The connection to beambench is lost').waitFor();
  await page.context().setOffline(false);

  await page.reload();
  await open(small);
  await ready('Preview');
  expect(await running.textContent()).toContain('Trying centres');

  await click('Reconstruct');
  await click('Queue, 2 waiting');
  await click('Cancel', page.locator('.queue .job', { hasText: 'Compare' }));
  await page.locator('.queue [data-status=cancelled]').waitFor();
  process.kill(Number(device), 'SIGKILL');
  await ready('XY');
  expect(
    await page
      .locator('.queue .job')
      .evaluateAll((lines) => lines.map((line) => line.dataset.status)),
  ).toEqual(['done', 'cancelled', 'failed']);
  expect(existsSync(sweep.out)).toBe(false);

  await field('filter').selectOption('hann');
  await click('Reconstruct');
  await click('Replace it');
  await page.locator('.status [data-status=done]').waitFor();
  await click('History');
  await page.getByLabel('Search').fill('KILLED');
  await expect
    .poll(() => page.locator('.runs tbody tr').allTextContents())
    .toEqual([expect.stringMatching(/center.*large.h5.*failed/)]);
  await page.getByLabel('Search').fill('small');
  await page.getByLabel('Compare run 2').check();
  await page.locator('.runs tbody input').first().check();
  expect(await page.locator('.details .differs').allTextContents()).toContain('Filterramlakhann');
  expect(await page.locator('.details').textContent()).toMatch(/backproject, naive[\d.]+ ms/);
  await page.locator('.runs tbody tr').last().click();
  await click('Reopen');
  expect(await field('filter').inputValue()).toBe('ramlak');

  await field('out').fill('volume.h5');
  await click('Batch…');
  await choose(small);
  await page.getByText('Batch: 1 reconstructed').waitFor();
  expect(existsSync(small.replace('.h5', '_volume.h5'))).toBe(true);
});

test('a volume of 2048³ opens without being loaded, and its slices come at full resolution', async () => {
  // A sparse file: all zeros but for the middle slice, which numbers its pixels.
  const side = 2048;
  const path = newPath('large.tif');
  const header = tiffHeader(
    { frames: side, height: side, width: side, type: 'float32' },
    { description: '', software: '' },
  );
  writeFileSync(path, header);
  truncateSync(path, header.length + 4 * side ** 3);
  const slice = new Float32Array(side * side).map((_, pixel) => 1 + pixel);
  await OpenFile.use(path, 'r+', (file) =>
    file.write(header.length + 4 * 1024 * side * side, new Uint8Array(slice.buffer)),
  );

  const { open, ready, readout, server, page } = await openWindow();
  await page.setViewportSize({ width: 960, height: 600 });
  await open(path, 'Volume');
  await ready('XY');
  const shown = await readout('XY', 0.52, 0.3);
  const [column, row] = shown.match(/\d+/g).map(Number);
  expect(valueIn(shown)).toBe(1 + row * side + column);

  const listing = execFileSync('ps', ['-e', '-ww', '-o', 'rss=,ppid=,args='])
    .toString()
    .split('\n');
  const ours = listing.filter(
    (line) =>
      /--type=renderer.*playwright|playwright.*--type=renderer/.test(line) ||
      line.includes(` ${server.child.pid} `),
  );
  expect(ours.length).toBeGreaterThan(1);
  expect(Math.max(...ours.map((line) => 1024 * parseInt(line)))).toBeLessThan(1e9);
});

test('the frames that are left out are marked, their roles can be changed, and typed angles count', async () => {
  const scan = exchangeOf(discScan({ width: 48, gain: (frame) => Number(frame !== 45) }));
  const { page, panel, click, field, ready, open, readout, pointAt, download } = await openWindow();
  const leftOut = async () => {
    await ready('Frames');
    const rows = readFileSync(await download('Frames', 'CSV'), 'utf8')
      .trim()
      .split('\n')
      .slice(1);
    return rows
      .map((row) => row.split(','))
      .filter((cells) => cells[2] !== '')
      .map(([angle]) => Number(angle));
  };
  await open(scan);
  expect(await leftOut()).toEqual([90]);
  expect(await panel('Account').textContent()).toContain('45 (inferred: no beam)');
  await page.mouse.click(...(await pointAt('Frames', 0.7, 0.3)));
  await expect.poll(() => page.getByLabel('Frames to change').inputValue()).toMatch(/^[56]\d$/);

  await page.getByLabel('Frames to change').fill('10:12');
  await click('Leave out');
  await expect.poll(leftOut).toEqual([20, 22, 90]);
  await page.getByLabel('Frames to change').fill('11,45');
  await click('Use');
  await expect.poll(leftOut).toEqual([20]);
  await page.getByText('Advanced').click();
  expect([await field('exclude').inputValue(), await field('keep').inputValue()]).toEqual([
    '10',
    '11,45',
  ]);

  await field('angles').fill('0:356');
  await expect.poll(() => readout('Sinogram', 0.01, 0.507)).toMatch(/^column 0, 180°/);
});

test('a Zarr volume that lacks chunks is shown under a notice of them', async () => {
  const { page, open, ready } = await openWindow();
  await open(zarrFixture('v3-sparse'), 'Volume');
  await ready('XY');
  expect(await page.locator('.note').textContent()).toMatch(/lacks \d+ of its \d+ files of chunks/);
});
