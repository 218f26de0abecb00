// What a document keeps and gives back: undo, closed tabs, overlays, and results that have gone stale.
import { copyFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { beambenchJson } from '../support/command.js';
import { writePoni } from '../support/diffraction.js';
import { newPath, readTiff } from '../support/files.js';
import { integrated, near, series, shape } from '../support/ring-frames.js';
import { openWindow } from '../support/window.js';

test('undo stays within its document, overlays follow a series, and a closed file comes back', async () => {
  const [files, poni] = [series(2), writePoni(shape)];
  const { page, panel, click, field, ready, open, curves } = await openWindow();
  await open(files[0], 'Diffraction frames');
  await field('poni').fill(poni);
  await field('bins').pressSequentially('10');
  await ready('Profile');
  await click('Overlay');
  await panel('Profile').getByRole('group', { name: 'ceo2_1.tif frame 0' }).waitFor();
  await click('Next file');
  await page.getByRole('tab', { name: 'ceo2_2.tif', selected: true }).waitFor();
  const [first, second] = [
    await integrated(files[0], '--poni', poni, '--bins', 10),
    await integrated(files[1], '--poni', poni, '--bins', 10),
  ];
  const shown = [first.radial, second.intensity, first.intensity].map(near);
  expect(await curves('Profile')).toEqual(shown);

  // The browser's own undo would take back what was typed for the first file.
  await field('bins').press('Control+z');
  expect(await field('bins').inputValue()).toBe('10');
  await field('bins').press('End');
  await field('bins').pressSequentially('0');
  await field('bins').press('Control+z');
  expect(await curves('Profile')).toEqual(shown);

  await click('Close ceo2_2.tif');
  await click('Bring back');
  await page.getByRole('tab', { name: 'ceo2_2.tif', selected: true }).waitFor();
  expect(await curves('Profile')).toEqual(shown);
});

test('a sweep is not saved from frames that have changed, and a run of cakes reopens at its frame', async () => {
  const [[frame, other], poni] = [series(2), writePoni(shape)];
  const { page, panel, click, field, ready, open } = await openWindow();
  await open(frame, 'Diffraction frames');
  await field('poni').fill(poni);
  await click('Integrate all frames');
  await ready('Waterfall');
  copyFileSync(other, frame);
  await panel('Waterfall').getByLabel('Save as').selectOption('.csv');
  await page.getByRole('alert').getByText('ceo2_1.tif has changed since run 1').waitFor();

  await page.getByText('Advanced').click();
  await field('azimuthBins').fill('8');
  await field('out').fill(newPath('cakes.h5'));
  await click('Integrate all frames');
  await click('History');
  await page.locator('.runs tbody tr', { hasText: /done.*cakes\.h5|cakes\.h5.*done/ }).click();
  await click('Reopen');
  await ready('Cake');
  expect(await field('azimuthBins').inputValue()).toBe('8');
});

test("the slice follows the centre's slider, binned only while that is held", async () => {
  const [scan, out] = [newPath('scan.h5'), newPath('slice.tif')];
  await beambenchJson('sample', 'tomo', '--out', scan, '--size', 1536, '--rows', 2, '--frames', 24);
  const { page, panel, click, field, ready, open, readout } = await openWindow();
  await open(scan);
  await field('center').fill('768');
  await ready('Preview');
  const { x, y, width, height } = await page.getByLabel('Move centre').boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + 0.8 * width, y + height / 2, { steps: 4 });
  const center = await field('center').inputValue();
  expect(Number(center)).toBeGreaterThan(775);
  await panel('Preview').getByText(`centre ${center}, binned`).waitFor();
  await page.mouse.up();
  await panel('Preview').getByText(`row 1, centre ${center}`, { exact: true }).waitFor();

  await beambenchJson('reconstruct', scan, '--rows', '1:2', '--center', center, '--out', out);
  const shown = await readout('Preview', 0.52, 0.4);
  const [column, row] = shown.match(/\d+/g).map(Number);
  const value = Number(shown.split(': ').at(-1));
  expect(value / (await readTiff(out)).values[1536 * row + column]).toBeCloseTo(1, 2);
  await click('Undo');
  expect(await field('center').inputValue()).toBe('768');
});
