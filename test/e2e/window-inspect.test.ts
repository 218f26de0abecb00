import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FIXTURES } from '../support/files.js';
import { evenDegrees, simulate, writeExchange } from '../support/scans.js';
import { openWindow } from '../support/window.js';

test('voxels have their own lengths, and an error names its field as the form does', async () => {
  const volume = join(FIXTURES, 'calibrated/imagej.tif');
  const { page, panel, click, choose, open, field, readout } = await openWindow();
  await open(volume);
  expect(await readout('XZ', 0.5, 0.5)).toMatch(/^2, 1 \(4, 10 µm\)/);

  await click('Inspect');
  await click('File…');
  await choose(volume);
  await panel('imagej.tif')
    .getByRole('row', { name: /Frame spacing 10 µm read/ })
    .waitFor();

  await open(writeExchange(simulate({ width: 16, degrees: evenDegrees(12) })));
  await field('center').fill('500');
  await click('Reconstruct');
  await page
    .getByRole('alert')
    .getByText(/Check “Centre”\./)
    .waitFor();
  expect(await page.locator('.field.blamed').getAttribute('data-name')).toBe('center');
});
