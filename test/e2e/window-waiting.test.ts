// What the user does while the window waits for a reply is neither lost nor taken for something else.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { writeText } from '../support/diffraction.js';
import { newPath, writeTiff } from '../support/files.js';
import { openWindow } from '../support/window.js';

/** Does `act`, and holds the requests of a method back until the function that it gives is called. */
async function holding(page, method, act) {
  const address = new RegExp(`/api/${method}\\?`);
  const held = [];
  let take = (route) => held.push(route);
  await page.route(address, (route) => take(route));
  await act();
  await expect.poll(() => held.length).toBeGreaterThan(0);
  return async () => {
    take = (route) => route.continue();
    await Promise.all(held.map(take));
  };
}

test('the picker keeps a folder that is being typed, and offers nothing of the last one', async () => {
  const folder = dirname(writeText('wanted.poni', ''));
  const { page, click } = await openWindow();
  const field = page.getByLabel('Folder', { exact: true });
  const take = page.getByRole('button', { name: 'Take this folder' });
  const sendFirst = await holding(page, 'folder', () => click('Open files…'));
  await field.fill(folder);
  await sendFirst();
  await expect.poll(() => take.isEnabled()).toBe(true);
  expect(await field.inputValue()).toBe(folder);

  const sendSecond = await holding(page, 'folder', () => field.press('Enter'));
  expect([await field.inputValue(), await take.isEnabled()]).toEqual([folder, false]);
  await sendSecond();
  await page.getByRole('button', { name: 'wanted.poni' }).waitFor();
  expect(await take.isEnabled()).toBe(true);
});

test('a window level that is being typed survives a redraw, and a wrong one is refused', async () => {
  const values = new Float32Array(4 * 16 * 16).map((_, at) => at);
  const volume = writeTiff(newPath('v.tif'), values, [4, 16, 16]);
  const { page, click, choose, ready } = await openWindow();
  await click('Tomography');
  await click('Open volume…');
  await choose(volume);
  await ready('XY');
  const level = page.getByLabel('Window to');
  await level.fill('500');
  // This redraws the bar, as a new image does, and leaves the focus where it is.
  await page.getByLabel('Colour map').selectOption('viridis');
  expect(await level.inputValue()).toBe('500');
  await level.press('Enter');
  for (const wrong of ['', 'high', '-5']) {
    await level.fill(wrong);
    await level.press('Enter');
    expect(await page.getByRole('alert').textContent()).toContain('Type a number above');
    expect(await level.inputValue()).toBe('500');
    await click('Close');
  }
});

test("one kernel's source cannot be edited in the place of the next", async () => {
  const { page, click, ready, source: editorOf } = await openWindow();
  await click('Kernel lab');
  await ready('B');
  const source = editorOf('B');
  const send = await holding(page, 'shader', () =>
    page.getByLabel('Kernel', { exact: true }).selectOption('copy'),
  );
  expect([await source.text(), await source.isEditable()]).toEqual(['', false]);
  await send();
  await ready('B');
  expect(await source.text()).toContain('Copies a buffer');
  expect(await source.isEditable()).toBe(true);
});

test('a setting that is changed just before the page goes is remembered', async () => {
  const { page, click, field, server } = await openWindow();
  await click('Kernel lab');
  await field('timeLimit').evaluate((input) => {
    input.value = '170';
    input.dispatchEvent(new Event('input'));
    location.href = 'about:blank';
  });
  await page.waitForURL('about:blank');
  const saved = () => JSON.parse(readFileSync(join(server.home, 'workbench/state.json'), 'utf8'));
  await expect.poll(() => saved()['lab.params'].timeLimit).toBe('170');
});
