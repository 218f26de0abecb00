import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parsePoni } from '../../main/formats/poni/poni.js';
import { angleError, calibrantFrame, placed } from '../support/calibrant-frames.js';
import { beambenchJson } from '../support/command.js';
import { readCsv, writeFrames, writePoni, writeText } from '../support/diffraction.js';
import { newFolder, newPath, writeTiff } from '../support/files.js';
import { openWindow } from '../support/window.js';

const FIRST_PHASE = { Frame: [93, 255, 176], Cake: [93, 255, 176], Profile: [31, 148, 97] };
const CERIA = {
  name: 'CeO2',
  shape: { height: 400, width: 400 },
  geometry: placed({ beam: [170, 215], range: 520, tilt: 0.05, wavelength: 0.5 }),
  width: 0.9,
  peak: 2000,
  background: 10,
};

test("one press calibrates, and the result becomes the document's geometry", async () => {
  const input = writeTiff(newPath('ceria.tif'), calibrantFrame(CERIA), [1, 400, 400]);
  const { page, panel, click, field, ready, open, count, drag, pointAt, curves } =
    await openWindow();
  await open(input, 'Diffraction frames');
  await click('Calibrate');
  await field('calibrant').selectOption('CeO2');
  await field('wavelength').fill('0.5');
  await field('pixelSize').fill('172');

  await drag('Frame', [0.5, 0.5], [0.43, 0.53]);
  await ready('Cake');
  expect(await panel('Cake').textContent()).toContain('dragged, at an assumed 1 m');
  expect(await field('beam').inputValue()).toMatch(/^1[67]\d\.\d:2[012]\d\.\d$/);
  await click('Click a ring');
  await page.mouse.click(...(await pointAt('Frame', (170 + 85) / 400, 0.53)));
  expect(await field('rings').inputValue()).toMatch(/^25\d\.\d:2\d\d\.\d:1$/);

  await click('Calibrate the detector');
  await ready('Fit');
  const poni = input.replace('.tif', '.poni');
  expect(await field('poni').first().inputValue()).toBe(poni);
  expect(
    angleError(parsePoni(readFileSync(poni, 'utf8'), poni), CERIA.geometry, CERIA.shape),
  ).toBeLessThan(0.05);
  expect(await panel('Fit').textContent()).toMatch(/column 1(70\.0|69\.9)\d, row 21(5\.0|4\.9)\d/);
  const [, residuals] = await curves('Residuals');
  expect(Math.max(...residuals.map(Math.abs))).toBeLessThan(1);
  for (const name of ['Frame', 'Cake'])
    await expect.poll(() => count(name, FIRST_PHASE[name])).toBeGreaterThan(50);
  await page.getByLabel('Fix rot1').check();
  expect(await field('fix').inputValue()).toBe('rot1');
  await expect.poll(() => page.locator('.result').textContent()).toMatch(/out of date.*Fix/);

  await click('Profiles');
  const [q, intensity] = await curves('Profile');
  expect(q[intensity.indexOf(Math.max(...intensity))]).toBeCloseTo(20.11, 0);
});

test('phases are drawn and pressed, and a peak is fitted in a frame and through the sweep', async () => {
  const sweep = newPath('powder.h5');
  await beambenchJson('sample', 'powder', '--out', sweep, '--size', 400, '--frames', 6);
  const { page, panel, click, field, ready, open, choose, count, curves, drag } =
    await openWindow();
  await open(sweep);
  await field('bins').fill('500');
  await field('split').selectOption('full');
  await page.getByLabel('Add a phase').selectOption('CeO2');
  for (const name of ['Frame', 'Cake', 'Profile'])
    await expect.poll(() => count(name, FIRST_PHASE[name])).toBeGreaterThan(50);
  await page.getByLabel('Add a phase').selectOption('A file…');
  await choose(
    writeText(
      'metal.jcpds',
      'K0: 160\nK0P: 4\nSYMMETRY: CUBIC\nA: 4.0\nDIHKL: 2.31 100 1 1 1\nDIHKL: 2 50 2 0 0\n',
    ),
  );
  const metal = page.getByRole('group', { name: 'metal.jcpds' });
  await metal.getByLabel('Pressure').fill('55.8');
  await page.keyboard.press('Enter');
  await expect.poll(() => metal.textContent()).toMatch(/V\/V0 0\.8/);
  await metal.getByLabel('Temperature').fill('900');
  await page.keyboard.press('Enter');
  await metal.getByLabel('Expansion').fill('4e-5');
  await page.keyboard.press('Enter');
  await expect.poll(() => metal.textContent()).toMatch(/V\/V0 0\.8/);

  await click('Peak');
  await drag('Profile', [0.3, 0.4], [0.4, 0.4]);
  expect(await page.getByLabel('Peak range').inputValue()).toMatch(/^[\d.]+:[\d.]+$/);
  await page.getByLabel('Peak range').fill('18.5:21.7');
  await page.keyboard.press('Enter');
  await expect
    .poll(() => page.getByRole('group', { name: 'Peak' }).textContent())
    .toMatch(/position\u00a020\.1\d+\u00a0±\u00a00\.00/);
  await ready('Frame');

  await click('Integrate all frames');
  const [frames, positions, errors] = await curves('Peak by frame');
  expect(frames).toEqual([0, 1, 2, 3, 4, 5]);
  expect(positions[0]).toBeCloseTo(20.11, 1);
  expect(Math.max(...errors)).toBeLessThan(0.01);
  await click('Save…', panel('Peak by frame'));
  await click('Save', page.getByRole('dialog'));
  const out = sweep.replace('.h5', '_profiles_peak.csv');
  await expect.poll(() => existsSync(out)).toBe(true);
  expect(readCsv(out).position[5]).toBeCloseTo(positions[5], 5);
});

test('frames with their own geometries are merged', async () => {
  const [folder, shape] = [newFolder(), { height: 40, width: 50 }];
  [10, 30].forEach((level, at) => {
    copyFileSync(
      writeFrames(Uint16Array, 1, shape, () => level),
      join(folder, `arm_${at}.tif`),
    );
    copyFileSync(
      writePoni(shape, { rot1: -1.2 * at, distance: 0.1 }),
      join(folder, `arm_${at}.poni`),
    );
  });
  const { page, click, field, choose, curves, ready } = await openWindow();
  await click('Diffraction');
  await click('Open…');
  await page.getByLabel('Folder', { exact: true }).fill(folder);
  await page.keyboard.press('Tab');
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('button', { name: 'arm_0.tif', exact: true }).click();
  await dialog
    .getByRole('button', { name: 'arm_1.tif', exact: true })
    .click({ modifiers: ['Shift'] });
  await page.keyboard.press('Enter');
  await click('Merge');
  await field('bins').fill('40');
  await field('unit').selectOption('2th_deg');
  const [angles, intensity] = await curves('Merged profile');
  expect(angles.at(-1)).toBeGreaterThan(75);
  // A pixel takes 1e-4 steradians.
  expect([intensity[0], intensity.at(-8)].map((value) => Math.round(value / 1e5))).toEqual([1, 3]);
  for (const at of [1, 0]) {
    await click('Add to PONI files');
    await choose(join(folder, `arm_${at}.poni`));
  }
  await expect.poll(async () => Math.round((await curves('Merged profile'))[1][0] / 1e5)).toBe(3);
  await ready('Merged cake');
  await click('Merge the frames');
  await expect
    .poll(() => page.locator('.result').textContent())
    .toMatch(/^arm_0_merged\.xye, run \d+$/);
});
