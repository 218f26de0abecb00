import { expect, test } from 'vitest';
import { beambenchJson } from '../support/command.js';
import { newPath } from '../support/files.js';
import { openWindow } from '../support/window.js';

async function sampleScan(...options) {
  const path = newPath('scan.h5');
  await beambenchJson('sample', 'tomo', '--out', path, '--size', 48, ...options);
  return path;
}

test('a slice converges beside its residual, and a weight is chosen from several', async () => {
  const { page, panel, click, field, ready, open } = await openWindow();
  await open(await sampleScan('--rows', 8, '--frames', 16));
  await ready('Preview');
  await click('Iterations');
  expect(await panel('Iterations').textContent()).toContain('Choose sirt, cgls or tv');
  await field('method').selectOption('tv');
  await field('iterations').fill('10');
  await ready('Weight 4');
  await ready('Residual');
  expect(await panel('Slice').textContent()).toContain('row 4, 10 iterations');
  await page.getByRole('slider', { name: 'Iterations' }).press('ArrowLeft');
  await expect.poll(() => panel('Slice').textContent()).toContain('row 4, 4 iterations');
  await panel('Weight 2').getByRole('button', { name: 'Use' }).click();
  expect(await field('regularization').inputValue()).toBe('2');
});

test("laminography's angle is chosen from a sweep", async () => {
  const { page, panel, click, field, ready, open } = await openWindow();
  await open(await sampleScan('--rows', 32, '--frames', 60, '--lamino-angle', 25));
  await page.locator('.form summary').first().click();
  await field('laminoAngle').fill('22');
  await click('Centre');
  await field('vary').selectOption('lamino-angle');
  await field('sweep').fill('20:30');
  await field('step').fill('5');
  await expect.poll(() => panel('Sweep').last().textContent()).toContain('Use angle 25');
  await ready('Sweep of the angle');
  await click('Use angle 25');
  expect(await field('laminoAngle').inputValue()).toBe('25');
});
