// What the window shows stays readable and in its place, also on a small screen.
import { expect, test } from 'vitest';
import { beambenchJson } from '../support/command.js';
import { newPath } from '../support/files.js';
import { openWindow } from '../support/window.js';

const SMALL_SCREEN = { width: 1024, height: 700 };

async function sample(kind, ...options) {
  const path = newPath(`${kind}.h5`);
  await beambenchJson('sample', kind, '--out', path, ...options);
  return path;
}

/** Runs in the page. Names the panels with a tool outside its bar, or a control too narrow to drag. */
function crampedPanels() {
  const isCramped = (panel) => {
    const tools = panel.querySelector('.tools');
    const dragged = [...panel.querySelectorAll('.histogram, [type=range]')];
    return tools.scrollWidth > tools.clientWidth || dragged.some((own) => own.clientWidth < 50);
  };
  return [...document.querySelectorAll('.panel')].filter(isCramped).map((own) => own.ariaLabel);
}

test("tomography's controls fit a small screen, and Follow is no other view", async () => {
  const { page, click, field, ready, open } = await openWindow();
  await page.setViewportSize(SMALL_SCREEN);
  await open(await sample('tomo', '--size', 48, '--rows', 8, '--frames', 16));
  await ready('Preview');
  expect(await page.evaluate(crampedPanels)).toEqual([]);
  await click('Reconstruct');
  await ready('XY');
  expect(await page.evaluate(crampedPanels)).toEqual([]);
  await field('method').selectOption('tv');
  await field('iterations').fill('2');
  await click('Iterations');
  await ready('Weight 4');
  expect(await page.evaluate(crampedPanels)).toEqual([]);

  await click('Follow');
  await page.getByText('1 complete scan').waitFor();
  const pressed = page.locator('.bar').getByRole('button', { pressed: true });
  expect(await pressed.allTextContents()).toEqual(['Follow']);
});

test('a zoomed image keeps its middle when its panel grows', async () => {
  const { page, click, ready, open, pointAt, readout } = await openWindow();
  await open(await sample('tomo', '--size', 48, '--rows', 8, '--frames', 16));
  await page.mouse.move(...(await pointAt('Preview', 0.4, 0.3)));
  await page.mouse.wheel(0, -500);
  const middle = async () => (await readout('Preview', 0.5, 0.5)).match(/\d+/g).map(Number);
  await expect.poll(async () => (await middle())[1]).toBeLessThan(21);
  const [column, row] = await middle();

  await click('Maximise Preview');
  await ready('Preview');
  const after = await middle();
  expect(Math.hypot(after[0] - column, after[1] - row)).toBeLessThan(2);
});

test("a peak's range is not the form's, and a plot's readout goes with the pointer", async () => {
  const { page, panel, click, ready, open } = await openWindow();
  await page.setViewportSize(SMALL_SCREEN);
  await open(await sample('powder', '--size', 200, '--frames', 2));
  await click('Peak');
  await ready('Profile');
  // Fitting a peak draws the plot anew under the pointer.
  const { x, y, width, height } = await panel('Profile').locator('.u-over').boundingBox();
  await page.mouse.move(x + 0.2 * width, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + 0.3 * width, y + height / 2, { steps: 2 });
  await page.mouse.up();
  await expect.poll(() => page.getByLabel('Peak range').inputValue()).not.toBe('');
  await ready('Profile');
  await page.mouse.move(0, 0);
  await expect.poll(() => panel('Profile').locator('.readout').count()).toBe(0);

  await click('Integrate all frames');
  await ready('Profiles by frame');
  expect(await page.evaluate(crampedPanels)).toEqual([]);
  await page.getByLabel('Peak range').fill('500:600');
  await page.keyboard.press('Enter');
  await panel('Peak by frame').locator('.error').waitFor();
  expect(await page.locator('.field.blamed').count()).toBe(0);
});
