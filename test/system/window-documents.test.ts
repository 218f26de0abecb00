// Documents, the standing of results, and the tools on frames, against the commands' numbers.
import { copyFileSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { decode } from 'fast-png';
import { expect, test } from 'vitest';
import { beambenchJson } from '../support/command.js';
import { writeFrames, writePoni } from '../support/diffraction.js';
import { discScan, exchangeOf } from '../support/faulty-scans.js';
import { newPath, readTiff, writeTiff } from '../support/files.js';
import { integrated, near, series, shape } from '../support/ring-frames.js';
import { openWindow } from '../support/window.js';

const DRAWN = [255, 209, 102];

test('a series is stepped through with its set-up, and compared by overlays', async () => {
  const [files, poni] = [series(3), writePoni(shape)];
  const { page, panel, click, field, ready, open, choose, curves } = await openWindow();
  await open(files[0], 'Diffraction frames');
  await field('poni').fill(join(dirname(poni), 'absent.poni'));
  await page.locator('[data-name=poni] .error', { hasText: 'absent.poni: no such file' }).waitFor();
  await field('poni').fill(poni);
  await field('bins').fill('10');
  await ready('Profile');
  expect(await page.locator('.field .error').count()).toBe(0);
  for (const name of ['ceo2_2.tif', 'ceo2_3.tif']) {
    await click('Next file');
    await page.getByRole('tab', { name, selected: true }).waitFor();
  }
  expect(await page.getByRole('tab').allTextContents()).toEqual(['ceo2_1.tif', 'ceo2_3.tif']);
  const [first, third] = [
    await integrated(files[0], '--poni', poni, '--bins', 10),
    await integrated(files[2], '--poni', poni, '--bins', 10),
  ];
  expect(await curves('Profile')).toEqual([near(first.radial), near(third.intensity)]);

  const overlay = (name) => panel('Profile').getByRole('group', { name });
  await page.getByLabel('Overlay from').selectOption('ceo2_1.tif');
  for (const [label, text] of [
    ['Scale', '2'],
    ['Offset', '0,5'],
    ['Name', '=cold'],
  ]) {
    await overlay('ceo2_1.tif').getByLabel(label).fill(text);
    await page.keyboard.press('Enter');
  }
  const scaled = near(first.intensity.map((value) => 2 * value + 0.5));
  await expect.poll(async () => (await curves('Profile'))[2]).toEqual(scaled);

  // It stays through other bins, another unit and a reload, with its own points.
  await field('bins').fill('7');
  await field('unit').selectOption('q (Å⁻¹)');
  await page.reload();
  const [radial, , cold] = await curves('Profile');
  expect(cold.filter((value) => value !== null)).toEqual(scaled);
  expect(radial.filter((_, at) => cold[at] !== null)).toEqual(
    near(first.radial.map((q) => q / 10)),
  );

  await panel('Profile').getByLabel('Save as').selectOption('.xye');
  await click('Save', page.getByRole('dialog'));
  await page.locator('.status [data-status=done]').waitFor();
  const [saved, expected] = [files[2].replace('.tif', '_profile-0.xye'), newPath('own.xye')];
  await beambenchJson(
    'integrate',
    files[2],
    '--poni',
    poni,
    '--bins',
    7,
    '--unit',
    'q_A^-1',
    '--out',
    expected,
  );
  expect(readFileSync(saved, 'utf8')).toBe(readFileSync(expected, 'utf8'));
  await page.getByLabel('Overlay from').selectOption('A file…');
  await choose(saved);
  await overlay('.xye').getByText('does not state its unit').waitFor();
  await page.getByLabel('Its unit').selectOption('q_A^-1');
  await expect.poll(async () => (await curves('Profile')).length).toBe(4);

  // A file that another program changes is read again.
  copyFileSync(writePoni(shape, { distance: 0.1 }), poni);
  await page.getByRole('tab', { name: 'ceo2_1.tif' }).click();
  await ready('Profile');
  copyFileSync(files[1], files[0]);
  const second = await integrated(files[1], '--poni', poni, '--bins', 10);
  await expect.poll(() => curves('Profile')).toEqual([near(second.radial), near(second.intensity)]);
});

test('quick strokes of every tool reach the mask, and are undone one by one', async () => {
  const input = writeFrames(Uint16Array, 1, shape, (_, row, column) =>
    row === 37 && column === 2 ? 900 : 5,
  );
  copyFileSync(writePoni(shape, { poni1: 0.02, poni2: 0.02 }), input.replace('.tif', '.poni'));
  const { page, panel, click, field, ready, open, count } = await openWindow();
  await open(input);
  const masked = async () => {
    await ready('Frame');
    return readFileSync(await field('mask').inputValue()).subarray(-1600);
  };
  const total = async () => (await masked()).filter(Boolean).length;
  /** Strokes between places in the frame, with no wait between them. */
  const strokes = async (tool, ...all) => {
    await click(tool);
    await ready('Frame');
    const { x, y, width, height } = await panel('Frame').locator('.contents canvas').boundingBox();
    const scale = Math.min(width, height) / 40;
    for (const [fromX, fromY, toX = fromX, toY = fromY] of all) {
      await page.mouse.move(
        x + width / 2 + scale * (fromX - 20),
        y + height / 2 + scale * (fromY - 20),
      );
      await page.mouse.down();
      await page.mouse.move(
        x + width / 2 + scale * (toX - 20),
        y + height / 2 + scale * (toY - 20),
      );
      await page.mouse.up();
    }
  };
  await strokes('Box', [1, 1, 3, 3], [5, 1, 8, 3], [10, 1, 14, 3]);
  expect(await total()).toBe(4 + 6 + 8);
  await strokes('Polygon', [30, 1], [36, 1], [36, 3], [32, 3], [32, 7], [30, 7], [30, 1]);
  expect(await total()).toBe(18 + 20);
  await click('Threshold');
  await page.getByLabel('Mask above').fill('100');
  await click("Apply to this frame's values");
  expect([await total(), (await masked())[37 * 40 + 2]]).toEqual([39, 1]);

  await strokes('Ring', [26, 20, 30, 20]);
  await ready('Frame');
  const { radial, count: pixels } = await integrated(
    input,
    '--mask',
    await field('mask').inputValue(),
    '--unit',
    'r_mm',
    '--range',
    '3:13',
    '--bins',
    5,
    '--poni',
    await field('poni').inputValue(),
  );
  expect(radial.filter((_, bin) => pixels[bin] === 0)).toEqual([expect.closeTo(8)]);
  for (const left of [39, 38, 18, 10]) {
    await page.keyboard.press('Control+z');
    await expect.poll(total).toBe(left);
  }

  const before = await count('Frame', DRAWN);
  await field('sector').fill('10:80');
  await expect.poll(() => count('Frame', DRAWN)).toBeGreaterThan(before + 100);
});

test('a volume keeps its marks, says when it is out of date, and is measured like its file', async () => {
  const scan = exchangeOf(discScan({ width: 32 }));
  const out = scan.replace('.h5', '_volume.tif');
  const { page, panel, click, field, open, choose, drag, curves, readout, standing } =
    await openWindow();
  await open(scan);
  await click('Reconstruct');
  await click('Draw line');
  await page.getByLabel('Z', { exact: true }).fill('0');
  await drag('XY', [0.45, 0.3], [0.55, 0.5]);
  const short = (await curves('Line profile'))[0].at(-1);
  await drag('XY', [0.55, 0.5], [0.65, 0.7]);
  const line = await curves('Line profile');
  expect(line[0].at(-1) / short).toBeCloseTo(2, 1);
  await click('Scan');
  await click('History');
  await page.reload();
  await click('Tomography');
  await click('Volume');
  expect([await curves('Line profile'), await standing()]).toEqual([
    line,
    'scan_volume.tif, run 1',
  ]);

  await field('filter').selectOption('hann');
  expect(await standing()).toContain('out of date, since “Filter” has changed');
  await click('Undo');
  expect(await standing()).not.toContain('out of date');

  await page.getByLabel('Voxel size').last().fill('2,5');
  await page.keyboard.press('Enter');
  await panel('Line profile').getByText('µm long').waitFor();
  expect((await curves('Line profile'))[0].at(-1)).toBeCloseTo(2.5 * line[0].at(-1));

  const volume = await readTiff(out);
  await click('Draw region');
  await drag('XY', [0.45, 0.4], [0.55, 0.6]);
  for (const [label, span] of [
    ['Columns', '10:20'],
    ['Rows', '12:13'],
  ]) {
    await panel('Region').getByLabel(label).fill(span);
    await page.keyboard.press('Enter');
  }
  const mean =
    volume.values.subarray(12 * 32 + 10, 12 * 32 + 20).reduce((sum, value) => sum + value) / 10;
  await panel('Region')
    .getByText(`10 voxels · mean ${Number(mean.toPrecision(5))} `)
    .waitFor();
  await click('Oblique');
  await page.getByLabel('Tilt about X').fill('90');
  const [column, row, slice, value] = (await readout('Oblique', 0.52, 0.4))
    .split(/[,:] /)
    .map(Number);
  expect(value / volume.slice(slice)[32 * row + column]).toBeCloseTo(1, 2);

  const [file] = await Promise.all([page.waitForEvent('download'), click('PNG', panel('XY'))]);
  expect([file.suggestedFilename(), decode(readFileSync(await file.path())).width]).toEqual([
    'scan_volume_xy-0.png',
    25 * 32,
  ]);

  const doubled = writeTiff(
    newPath('doubled.tif'),
    volume.values.map((own) => 2 * own),
    volume.shape,
  );
  await click('Side by side');
  await page.getByLabel('Other volume').selectOption('A file…');
  await choose(doubled);
  await drag('Right', [0.5, 0.3], [0.5, 0.3]);
  const chosen = Number((await readout('Left', 0.5, 0.3)).match(/\d+/g)[1]);
  const own = [...volume.values.subarray(32 * chosen, 32 * chosen + 32)];
  expect((await curves('Both profiles')).slice(1)).toEqual([own, own.map((each) => 2 * each)]);

  copyFileSync(doubled, out);
  await expect.poll(standing).toContain('something else has written over the file');
});

test('all slices that are chosen are one volume, and any file can be opened as something else', async () => {
  const [first] = series(3);
  const { page, click, ready, readout } = await openWindow();
  await click('Open files…');
  await page.getByLabel('Folder', { exact: true }).fill(dirname(first));
  await page.keyboard.press('Enter');
  await click('ceo2_1.tif');
  await page.getByRole('button', { name: 'ceo2_3.tif' }).click({ modifiers: ['Shift'] });
  await click('Open');
  const dialog = page.getByRole('dialog', { name: 'Open as' });
  await dialog.getByText('3 images of 40 × 40, uint16').waitFor();
  await click('Volume', dialog);
  await page.getByLabel('Z', { exact: true }).fill('2');
  expect(await readout('XY', 0.503, 0.51)).toBe('20, 20: 30');
  await click('Open as…');
  await click('Diffraction frames', dialog);
  await ready('Frame');
  expect(await page.locator('h1').textContent()).toBe('ceo2_1.tif and 2 more');
});
