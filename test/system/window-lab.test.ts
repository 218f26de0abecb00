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
  const { page, click, field, source } = window;
  await click('Kernel lab');
  await page.getByText('Advanced').click();
  await field('clock').selectOption('wall');
  await field('timeLimit').fill('0.3');
  await field('warmUp').fill('0');
  return {
    ...window,
    shows: (side, code) => expect.poll(() => source(side).text()).toBe(code),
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
      return source('B').text();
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

test('the editor marks an error where it is, undoes, searches, and compares by its key', async () => {
  const { page, panel, source, shows } = await openLab();
  await page.getByLabel('Kernel', { exact: true }).selectOption('copy');
  await shows('B', COPY);
  await panel('B').getByText('No errors in the text.').waitFor();
  const { editor } = source('B');
  const colours = await editor
    .locator('span')
    .evaluateAll((words) => words.map((word) => getComputedStyle(word).color));
  expect(new Set(colours).size).toBeGreaterThan(3);

  await editor.press('Control+Home');
  await page.keyboard.type('const größe = nothing;');
  await panel('B').getByText("1:15 unresolved value 'nothing'").waitFor();
  expect(await editor.locator('.cm-lintRange-error').allTextContents()).toEqual(['nothing']);
  await expect.poll(() => editor.press('Control+z').then(source('B').text)).toBe(COPY);
  await panel('B').getByText('No errors in the text.').waitFor();

  await editor.press('Control+f');
  await page.keyboard.type('Copies a');
  await editor.locator('.cm-searchMatch').waitFor();
  await editor.press('Control+Enter');
  await panel('Verdict').getByText('A and B are the same').waitFor();
  await shows('B', COPY);

  await page.getByLabel('Kernel', { exact: true }).selectOption('multiply-add');
  await shows('B', edited('multiply-add', 'sixteen-chains'));
  await editor.press('Control+z');
  await shows('B', edited('multiply-add', 'sixteen-chains'));
});

test('a save, here or in another editor, compares again if that is asked for', async () => {
  const file = writeText('mine.wgsl', COPY);
  const { panel, click, open, source, shows, standing } = await openLab();
  await open(file);
  await shows('B', COPY);
  await click('Compare on save');
  await source('B').fill(slowed(COPY));
  await source('B').editor.press('Control+s');
  await panel('Verdict').getByText('B is slower').waitFor();
  expect(readFileSync(file, 'utf8')).toBe(slowed(COPY));

  await click('Why it is slow');
  writeFileSync(file, COPY);
  await panel('Verdict').getByText('A and B are the same').waitFor();
  await expect.poll(standing).toBe('run 2');
});

test('a session shows its dispatches and roofline, and gives its generated code', async () => {
  const out = join(newFolder(), 'b.txt');
  const { page, panel, click, saveAs } = await openLab();
  await click('Compare');
  await click('Why it is slow');
  await panel('Dispatches')
    .getByRole('row', { name: /B: plain_first.wgsl, main .* 256 x 1 x 1/ })
    .waitFor();
  expect(await panel('Roofline').locator('circle').count()).toBe(2);
  await click('Generated code of B…');
  await saveAs(out);
  await page.getByText(`Wrote ${out}`).waitFor();
  expect(readFileSync(out, 'utf8')).toMatch(/plain_first.wgsl, main[^]*LocalSize 256 1 1/);
});

test('a grid is drawn, goes out of date, comes back from the history, and hands on a contender', async () => {
  const { page, panel, click, field, standing } = await openLab();
  await click('Grid');
  await field('constants').fill('THREADS=64,4096');
  await click('Race');
  await panel('Heat map').getByText('The winner is plain-first:THREADS=64').waitFor();
  expect(await panel('Heat map').locator('td').allTextContents()).toEqual([
    expect.stringMatching(/^(1\.0|0\.9)/),
    'failed',
  ]);
  await expect.poll(standing).toBe('run 1');
  await click('Keep the winner as a tuning');
  await page.getByText('is not kept: its verdict in their batches is').waitFor();
  await field('constants').fill('THREADS=32');
  await expect.poll(standing).toContain('out of date');

  await click('History');
  await page.locator('.runs tbody tr').last().click();
  await click('Reopen');
  await expect.poll(standing).toBe('run 1');
  await panel('Heat map').locator('.winner').click();
  expect(await page.getByLabel('Constants of B').inputValue()).toBe('THREADS=64');
});

test("another machine's session is plotted beside this one's, and other sizes are kept apart", async () => {
  const { page, panel, click, field, choose, saveAs, curves } = await openLab();
  const out = join(newFolder(), 's.json');
  await field('size').fill('32');
  await click('Compare');
  await panel('Verdict').getByText('run 1').waitFor();
  await field('size').fill('64');
  await click('Compare');
  await panel('Verdict').getByText('run 2').waitFor();
  await click('Export…');
  await saveAs(out);
  await page.getByText(`Wrote ${out}`).waitFor();
  const session = JSON.parse(readFileSync(out, 'utf8'));
  for (const sample of session.samples) sample.milliseconds /= 4;
  const device = { ...session.device, name: 'Other card' };
  writeFileSync(out, JSON.stringify({ ...session, device, startedAt: '2020-01-01T00:00:00Z' }));

  await click('Over time');
  await click('Import…');
  await choose(out);
  await panel('Stored times').getByText('Other card').first().waitFor();
  await click('Device');
  await expect
    .poll(async () => (await curves('Over time')).slice(1))
    .toEqual([
      [expect.closeTo(0.5, 1), expect.closeTo(0.5, 1), null, null],
      [null, null, expect.closeTo(2, 1), expect.closeTo(2, 1)],
    ]);
});

test('a file with constants is not out of date, and an earlier session keeps what was typed over it', async () => {
  const code = edited('integrate', 'plain-first');
  const file = writeText('mine.wgsl', code);
  const { page, panel, click, open, source, shows, standing } = await openLab();
  await open(file);
  await page.getByLabel('Constants of B').fill('THREADS=64');
  await click('Compare');
  await expect.poll(standing).toBe('run 1');

  writeFileSync(file, slowed(code));
  await shows('B', slowed(code));
  await expect.poll(standing).toContain('mine.wgsl has changed');
  await source('B').fill('// typed');
  await page.getByRole('button', { name: /^1 · integrate/ }).click();
  await shows('B', code);
  await click('Earlier text', panel('B'));
  await shows('B', '// typed');
});

test('an earlier session keeps typed text that the workbench has not yet stored', async () => {
  const file = writeText('mine.wgsl', COPY);
  const { page, panel, click, open, source, shows, standing } = await openLab();
  await open(file);
  await click('Compare');
  await expect.poll(standing).toBe('run 1');
  writeFileSync(file, slowed(COPY));
  await shows('B', slowed(COPY));
  await expect.poll(standing).toContain('mine.wgsl has changed');

  let letThrough;
  const held = new Promise((resolve) => (letThrough = resolve));
  await page.route(/saveEdit/, (route) => held.then(() => route.continue()));
  await source('B').fill('// typed');
  await page.getByRole('button', { name: /^1 · copy/ }).click();
  await shows('B', COPY);
  letThrough();
  await click('Earlier text', panel('B'));
  await shows('B', '// typed');
});
