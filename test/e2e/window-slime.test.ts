import { expect, test } from 'vitest';
import { javaIsSlime } from '../support/slime.js';
import { openWindow } from '../support/window.js';

const SLIME = { light: [88, 179, 104], dark: [63, 158, 90] };
const SELECTED = [217, 115, 13];
const SEED = '-9007199254740993';

test('the chunk map pans and zooms, and is linked to the list of hits', async () => {
  const { page, panel, click, field, ready, colourAt, count, readout, drag, pointAt } =
    await openWindow();
  const chunkAt = async (across, down) =>
    /chunk (-?\d+), (-?\d+)/
      .exec(await readout('Map', across, down))
      .slice(1)
      .map(Number);
  const rows = panel('Hits').locator('tbody tr');
  const chosen = panel('Hits').locator('[aria-selected=true] td');
  await click('Slime chunks');
  const form = { seed: SEED, seeds: '2', x0: '-200', z0: '-200', width: '400', height: '400' };
  for (const [name, value] of Object.entries(form)) await field(name).fill(value);
  await click('Find squares');
  await chosen.first().waitFor();
  await ready('Hits');

  // A hit of the second seed brings its own world onto the map.
  const second = String(BigInt(SEED) + 1n);
  const row = rows.filter({ hasText: second }).last();
  await row.click();
  const [, x, z] = (await row.locator('td').allTextContents()).map(Number);
  await expect.poll(() => panel('Map').locator('footer').textContent()).toBe(`Seed ${second}`);
  expect(await chunkAt(0.51, 0.51)).toEqual([x + 1, z + 1]);
  expect(await colourAt('Map', 0.51, 0.51)).toEqual([...SLIME.light, 255]);
  expect(await count('Map', SELECTED)).toBeGreaterThan(100);
  for (const across of [0.51, 0.56, 0.61, 0.66]) {
    const isSlime = javaIsSlime(second, ...(await chunkAt(across, 0.51)));
    expect((await readout('Map', across, 0.51)).endsWith('· slime')).toBe(isSlime);
  }

  // The chunk under the pointer stays there, and a click on a hit selects its row.
  await drag('Map', [0.51, 0.51], [0.3, 0.7]);
  await page.mouse.wheel(0, -300);
  await expect.poll(() => chunkAt(0.4, 0.7)).toEqual([x + 3, z + 1]);
  expect(await chunkAt(0.3, 0.7)).toEqual([x + 1, z + 1]);
  const other = rows.filter({ hasText: second }).first();
  await other.click();
  await panel('Map').getByLabel('Go to chunk').fill(`${x}, ${z}`);
  await page.keyboard.press('Enter');
  await page.mouse.click(...(await pointAt('Map', 0.5, 0.5)));
  await expect
    .poll(() => chosen.allTextContents())
    .toEqual(await row.locator('td').allTextContents());
  await click('Fit search');

  await click('Standing');
  await click('Find standing places');
  await panel('Hits').getByText('slime blocks in the ring').waitFor();
  await click('Dark');
  await expect.poll(() => count('Map', SLIME.dark)).toBeGreaterThan(10_000);

  await click('History');
  await page.getByRole('row').filter({ hasText: 'slime', hasNotText: 'afk' }).last().click();
  await click('Reopen');
  await expect.poll(() => panel('Hits').locator('th').allTextContents()).toContain('distance');
  expect(await field('seed').inputValue()).toBe(SEED);
});
