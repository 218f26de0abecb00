import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { translation } from '../../gpu/features/fit/matrix.js';
import { view, writePng, writeStack } from '../support/features.js';
import { openWindow } from '../support/window.js';

const SIZE = { width: 160, height: 112 };
const KEYPOINT = [79, 216, 232];
const INLIER = [109, 255, 156];

test('a stack is matched, compared and aligned, and two pictures make a pair', async () => {
  const frames = [0, 1, 2].map((step) =>
    view(SIZE, { move: translation(5 * step, -3 * step), seed: step }),
  );
  const stack = writeStack([...frames, view(SIZE, { scene: 2 })], SIZE);
  const { page, panel, click, field, ready, choose, open, count, readout, download } =
    await openWindow();
  await click('Alignment');
  await field('method').selectOption('orb');
  await click('Open…');
  await choose(stack);

  await expect
    .poll(() => panel('Matches').textContent())
    .toMatch(/moved (4\.9|5\.0)\d, -(2\.9|3\.0)\d px/);
  await expect.poll(() => count('Matches', INLIER)).toBeGreaterThan(200);
  await expect.poll(() => count('Keypoints', KEYPOINT)).toBeGreaterThan(200);

  // Aligned, B leaves a margin of A uncovered.
  await ready('Comparison');
  const covered = await count('Comparison');
  await click('Aligned');
  await expect.poll(() => count('Comparison')).toBeGreaterThan(covered);
  await click('Blink');
  for (const side of ['B', 'A']) {
    await panel('Comparison').locator('.caption', { hasText: side }).waitFor();
  }

  await click('Align all frames');
  await ready('Drift');
  expect(await panel('Drift').textContent()).toContain('not aligned: 3');
  const rows = readFileSync(await download('Drift', 'CSV'), 'utf8').split('\n');
  expect(Number(rows[3].split(',')[1])).toBeCloseTo(10, 0);
  await page.getByLabel('Frame', { exact: true }).fill('2');
  await expect.poll(() => panel('After').textContent()).toMatch(/drift (9\.9|10\.0)/);
  await ready('After');
  expect(await readout('After', 0.5, 0.5)).not.toBe(await readout('Before', 0.5, 0.5));

  await open(writePng(frames[2], SIZE));
  await field('method').selectOption('orb');
  await field('b').fill(writePng(frames[0], SIZE));
  await expect
    .poll(() => panel('Matches').textContent())
    .toMatch(/moved -(9|10)\.\d\d, (5|6)\.\d\d px/);

  await click('History');
  await page.getByRole('cell', { name: 'align', exact: true }).click();
  await click('Reopen');
  await ready('Drift');
});
