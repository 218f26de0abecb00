import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { writeText } from '../support/diffraction.js';
import { openWindow } from '../support/window.js';

test('a folder that is being typed survives the arrival of a listing', async () => {
  const folder = dirname(writeText('wanted.poni', ''));
  const { page, click } = await openWindow();
  const held = [];
  await page.route(/api\/folder/, (route) => held.push(route), { times: 1 });
  await click('Open files…');
  await page.getByLabel('Folder', { exact: true }).fill(folder);
  await expect.poll(() => held.length).toBe(1);
  await Promise.all([page.waitForResponse(/api\/folder/), held[0].continue()]);
  await page.waitForTimeout(500);
  expect(await page.getByLabel('Folder', { exact: true }).inputValue()).toBe(folder);
  await page.keyboard.press('Tab');
  await page.getByRole('button', { name: 'wanted.poni' }).waitFor();
});
