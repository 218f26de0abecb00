import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { beambenchJson } from '../support/command.js';
import { framesOf, readCsv, writePoni } from '../support/diffraction.js';
import { newPath, writeHdf5 } from '../support/files.js';
import { SCRIPTED_CLOCK, slowed } from '../support/lab.js';
import { openWindow } from '../support/window.js';

const CURSOR = [79, 216, 232];
const MASKED = [57, 70, 92];
const SPOT = [109, 255, 156];

async function sample(kind) {
  const path = newPath(`${kind}.h5`);
  await beambenchJson('sample', kind, '--out', path, '--size', 200, '--frames', 4);
  return path;
}

test('a powder sweep has one cursor in three views, a mask with undo, and a waterfall', async () => {
  const sweep = await sample('powder');
  const { page, panel, click, field, ready, open, colourAt, count, readout, drag, download } =
    await openWindow();
  await open(sweep);
  await field('bins').fill('100');
  expect(await field('poni').inputValue()).toBe(sweep.replace('.h5', '.poni'));
  for (const name of ['Frame', 'Cake', 'Profile']) await ready(name);
  const curve = readFileSync(await download('Profile', 'CSV'), 'utf8')
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => line.split(',').map(Number));
  expect(curve).toHaveLength(100);
  expect(Math.abs(curve.toSorted((a, b) => b[1] - a[1])[0][0] - 20.11)).toBeLessThan(0.8);

  const q = Number(/q\u00a0([\d.]+)/.exec(await readout('Frame', 0.7, 0.4))[1]);
  await expect.poll(() => count('Cake', CURSOR)).toBeGreaterThan(50);
  const marker = await panel('Profile').locator('.marker').boundingBox();
  await page.mouse.move(marker.x, marker.y + 20, { steps: 2 });
  expect(
    Math.abs(parseFloat(await panel('Profile').locator('.readout').textContent()) - q),
  ).toBeLessThan(1);
  await expect.poll(() => count('Frame', CURSOR)).toBeGreaterThan(50);

  const colour = async () => (await colourAt('Frame', 0.3, 0.3)).slice(0, 3);
  await click('Box');
  await drag('Frame', [0.2, 0.2], [0.4, 0.4]);
  await expect.poll(colour).toEqual(MASKED);
  await click('Undo');
  await expect.poll(colour).not.toEqual(MASKED);
  await click('Redo');
  await expect.poll(colour).toEqual(MASKED);
  const mask = await field('mask').inputValue();
  expect(
    readFileSync(mask)
      .subarray(-40_000)
      .reduce((sum, flag) => sum + flag),
  ).toBeGreaterThan(1000);

  await page.getByRole('slider', { name: 'Frame' }).fill('3');
  await ready('Profile');
  await click('Overlay');
  expect(await panel('Profile').getByLabel('Name').inputValue()).toBe('powder.h5 frame 3');

  await click('Integrate all frames');
  await ready('Waterfall');
  await expect.poll(() => count('Waterfall')).toBeGreaterThan(1000);
  const out = newPath('profiles.csv');
  await beambenchJson(
    'integrate',
    sweep,
    '--out',
    out,
    '--bins',
    100,
    '--mask',
    mask,
    '--frames',
    '3:4',
  );
  const exported = readFileSync(await download('Waterfall', 'CSV'), 'utf8')
    .trim()
    .split('\n')
    .slice(1);
  expect(exported.map((line) => Number(line.split(',')[4]))).toEqual(
    readCsv(out).intensity.map((value) => expect.closeTo(value, 3)),
  );
});

test('a mesh is a map of a chosen range, and the saved mask has the gaps', async () => {
  const shape = { height: 40, width: 40 };
  const isInner = (row, column) => Math.hypot(row - 20, column - 20) < 10;
  const data = framesOf(Int32Array, 12, shape, (frame, row, column) =>
    row === 5 ? -1 : isInner(row, column) ? 100 + frame : 50 - frame,
  );
  const input = writeHdf5(newPath('map.h5'), {
    'entry/data/data': { data, shape: [2, 6, 40, 40] },
  });
  copyFileSync(writePoni(shape), input.replace('.h5', '.poni'));
  const { page, panel, click, ready, open, readout } = await openWindow();
  await open(input);
  await ready('Profile');
  expect(await panel('Account').textContent()).toContain('50 mm');
  await click('Save mask…');
  await page.getByRole('dialog').getByRole('button', { name: 'Save' }).click();
  const mask = input.replace('.h5', '_mask.edf');
  await expect.poll(() => existsSync(mask)).toBe(true);
  expect(readFileSync(mask).subarray(-1600).filter(Boolean)).toHaveLength(40);

  await click('Integrate all frames');
  await ready('Map');
  await page.getByLabel('Map to').fill('8');
  await page.getByLabel('Map to').press('Enter');
  await expect.poll(() => readout('Map', 0.55, 0.55)).toMatch(/frame 9 .* 1(09|10)/);
  await page.mouse.down();
  await page.mouse.up();
  await ready('Profile');
  expect(await page.getByRole('slider', { name: 'Frame' }).inputValue()).toBe('9');
});

test("a dropped crystal's spots are circled and counted, and an edited kernel is judged", async () => {
  const bytes = [...readFileSync(await sample('crystal'))];
  const {
    page,
    panel,
    click,
    field,
    ready,
    count,
    source: editorOf,
  } = await openWindow(SCRIPTED_CLOCK);
  await page.getByText('Drop a scan').waitFor();
  await page.evaluate((contents) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(contents)], 'stills.h5'));
    dispatchEvent(new DragEvent('drop', { dataTransfer }));
  }, bytes);
  await click('Spots');
  await expect.poll(() => panel('Frame').locator('.tools').textContent()).toMatch(/^\d\d+ spots/);
  const spots = parseInt(await panel('Frame').locator('.tools').textContent());
  expect(await count('Frame', SPOT)).toBeGreaterThan(5 * spots);
  await click('Find spots in all frames');
  await ready('Spots a frame');
  expect(await panel('Spots a frame').textContent()).toContain('3 hits of 4');

  await click('Kernel lab');
  await page.getByLabel('Kernel', { exact: true }).selectOption('copy');
  await field('timeLimit').fill('0.5');
  const source = editorOf('B');
  await expect.poll(() => source.text()).toContain('Copies a buffer');
  const original = await source.text();
  await source.fill(original.replace('= source', '= 2.0 * source'));
  await ready('A');
  await expect.poll(() => page.locator('.cm-merge-b .cm-changedLine').count()).toBe(1);
  await click('Compare');
  await page.getByText('Wrong result: no speed verdict').waitFor();
  await ready('B − A');
  expect(await count('B − A', [240, 160, 90])).toBeGreaterThan(1000);

  await source.fill(slowed(original));
  await page.getByText('Advanced').click();
  await field('clock').selectOption('wall');
  await click('Compare');
  await panel('Verdict').getByText('B is slower').waitFor();
  await ready('Samples');
  await expect.poll(() => count('Samples', [217, 115, 13])).toBeGreaterThan(20);
  await page.getByRole('button', { name: /copy.*wrong/ }).click();
  await page.getByText(/edited.wgsl is wrong: it is 1 from the reference/).waitFor();

  await click('History');
  await ready('Runs');
  const [slow, wrong] = await page.locator('.runs tbody tr').allTextContents();
  expect(slow).toMatch(/copy: .* against .*B is slower/);
  expect(wrong).toContain('B is wrong');
});
