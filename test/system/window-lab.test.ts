// The lab's verdict belongs to the sources that are shown beside it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeText } from '../support/diffraction.js';
import { newFolder } from '../support/files.js';
import { edited, HISTOGRAM, manifest, SCRIPTED_CLOCK, slowed } from '../support/lab.js';
import { openWindow } from '../support/window.js';

const COPY = edited('copy', 'vectors');

async function openLab() {
  const window = await openWindow(SCRIPTED_CLOCK);
  const { page, click, field } = window;
  await click('Kernel lab');
  await page.getByText('Advanced').click();
  await field('clock').selectOption('wall');
  await field('timeLimit').fill('0.3');
  await field('warmUp').fill('0');
  const source = (side) => page.getByLabel(`Source of ${side}`);
  return {
    ...window,
    source,
    shows: (side, code) => expect.poll(() => source(side).inputValue()).toBe(code),
    strength: () => page.locator('.headline').evaluate((line) => getComputedStyle(line).opacity),
    async saveAs(path) {
      await page.getByLabel('Folder', { exact: true }).fill(join(path, '..'));
      await page.keyboard.press('Tab');
      await page.getByLabel('Name', { exact: true }).fill(path.split('/').at(-1));
      await click('Save', page.getByRole('dialog'));
    },
    drop: (files) =>
      page.evaluate((texts) => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of Object.entries(texts))
          dataTransfer.items.add(new File([text], name));
        dispatchEvent(new DragEvent('drop', { dataTransfer, cancelable: true }));
      }, files),
  };
}

test('a pane follows its file, and Save writes it, with no text lost', async () => {
  const file = writeText('mine.wgsl', COPY);
  const { page, panel, click, open, source, shows } = await openLab();
  await open(file);
  await shows('B', COPY);
  expect(await page.getByLabel('Kernel', { exact: true }).inputValue()).toBe('copy');

  writeFileSync(file, `${COPY}// second\n`);
  await shows('B', `${COPY}// second\n`);
  await source('B').fill('// typed');
  writeFileSync(file, `${COPY}// third\n`);
  await shows('B', `${COPY}// third\n`);
  await click('Undo revert', panel('B'));
  await shows('B', '// typed');

  await click('Save', panel('B'));
  await page.getByText(`Wrote ${file}`).waitFor();
  expect(readFileSync(file, 'utf8')).toBe('// typed');
  await shows('B', '// typed');
  await expect
    .poll(async () => {
      await click('Undo revert', panel('B'));
      return source('B').inputValue();
    })
    .toBe(`${COPY}// third\n`);
});

test('an earlier session shows and reruns its own sources, and a verdict fades without them', async () => {
  const file = writeText('mine.wgsl', slowed(COPY));
  const { page, panel, click, open, source, shows, strength } = await openLab();
  await open(file);
  await click('Compare');
  await panel('Verdict').getByText('B is slower').waitFor();
  await panel('Verdict')
    .getByText('copy, size 64, cache hot. A is vectors, and B is mine.wgsl.')
    .waitFor();
  expect(await strength()).toBe('1');

  await source('B').fill('fn broken(');
  await expect.poll(strength).toBe('0.4');
  await click('Compare');
  await page.getByText('A later comparison failed').waitFor();

  writeFileSync(file, COPY);
  await shows('B', COPY);
  await click('Compare');
  await panel('Verdict').getByText('A and B are the same').waitFor();
  await expect.poll(strength).toBe('1');

  await page.getByRole('button', { name: /^1 · copy/ }).click();
  await shows('B', slowed(COPY));
  await click('Compare');
  await panel('Verdict').getByText('run 4').waitFor();
  await panel('Verdict').getByText('B is slower').waitFor();
  expect(readFileSync(file, 'utf8')).toBe(COPY);

  await page.getByLabel('Kernel', { exact: true }).selectOption('multiply-add');
  await expect.poll(strength).toBe('0.4');
});

test('a session is exported, and Output and Against do not fail the next', async () => {
  const folder = newFolder();
  const { page, panel, click, field, saveAs, standing } = await openLab();
  await page.getByLabel('Kernel', { exact: true }).selectOption('copy');
  await click('Compare');
  await panel('Verdict').getByText('run 1').waitFor();
  await field('against').fill('1');
  await field('out').fill(join(folder, 's.md'));
  await click('Compare');
  await panel('Verdict').getByText('B against run 1').waitFor();
  await expect.poll(standing).toBe('run 2');

  await click('Export…');
  await saveAs(join(folder, 's.html'));
  await page.getByText(`Wrote ${join(folder, 's.html')}`).waitFor();
  expect(readFileSync(join(folder, 's.html'), 'utf8')).toMatch(/against run 1[^]*Copies a buffer/);

  await page.getByLabel('Kernel', { exact: true }).selectOption('multiply-add');
  await click('Compare');
  await panel('Verdict').getByText('multiply-add, size 64').waitFor();
});

test('a manifest is chosen, or dropped with its shaders, and two shaders become both sides', async () => {
  const { page, panel, click, choose, drop, shows } = await openLab();
  await page.getByLabel('Kernel', { exact: true }).selectOption('…');
  await choose(manifest());
  await panel('A').getByText('Choose a .wgsl file for A.').waitFor();

  const other = `${HISTOGRAM}\n// other`;
  await drop({ 'h.json': readFileSync(manifest(), 'utf8'), 'y.wgsl': other, 'x.wgsl': HISTOGRAM });
  await shows('A', HISTOGRAM);
  await shows('B', other);
  await click('Compare');
  await panel('Verdict').getByText('h, size 1000').waitFor();

  await drop({ 'one.wgsl': COPY, 'two.wgsl': slowed(COPY) });
  await shows('A', COPY);
  await shows('B', slowed(COPY));
  expect(await page.getByLabel('Kernel', { exact: true }).inputValue()).toBe('copy');
  await drop({ 'a.wgsl': COPY, 'b.wgsl': COPY, 'c.wgsl': COPY });
  await page.getByText('opens one or two .wgsl files').waitFor();
});

test('a new kernel runs as it is, over several sizes', async () => {
  const { page, panel, click, field, saveAs, curves, colourAt } = await openLab();
  await click('New kernel…');
  await saveAs(join(newFolder(), 'mine.json'));
  await page.getByText('and its two shaders').waitFor();
  await field('sizes').fill('1000, 300');
  await click('Compare');
  await panel('Verdict').getByText('Size 300: same').waitFor();
  const [sizes, ratios] = await curves('Samples');
  expect(sizes).toEqual([300, 1000]);
  for (const ratio of ratios) expect(ratio).toBeCloseTo(1, 2);
  const [red, green, blue] = await colourAt('B − A', 0.5, 0.5);
  expect([green, blue]).toEqual([red, red]);
});
