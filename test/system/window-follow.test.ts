import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCsv, writePoni } from '../support/diffraction.js';
import { newFolder, newPath } from '../support/files.js';
import { succeed } from '../support/jobs.js';
import { arrive, frameNumbered, namesIn, openSwmr, SHAPE, writeFrame } from '../support/live.js';
import { simulate, writeExchange } from '../support/scans.js';
import { openWindow } from '../support/window.js';

test('Follow grows the waterfall and the hit rate, from files and from a SWMR file', async () => {
  const folder = newFolder();
  const poni = writePoni(SHAPE);
  const pathOf = (frame) => join(folder, `f_${frame}.tif`);
  const add = (from, to) => {
    for (let frame = from; frame < to; frame++)
      writeFrame(pathOf(frame), frameNumbered(frame, { isHit: frame % 4 === 0 }));
  };
  add(0, 4);
  const { page, panel, click, field, open, curves, count } = await openWindow();
  const says = (text) => panel('Hit rate').getByText(text).waitFor();
  await open(pathOf(0), 'Diffraction frames');
  await field('poni').fill(poni);
  await field('bins').fill('30');
  await click('Follow');
  await says('1 hit of 4 (25%)');
  const drawn = await count('Waterfall');

  add(4, 42);
  writeFileSync(pathOf(42), 'II*');
  await says('11 hits of 42');
  await page.getByText(/^(Not yet|Failed): .*f_42\.tif/).waitFor();
  await expect.poll(() => count('Waterfall')).toBeGreaterThan(drawn);
  expect(await curves('Hit rate')).toEqual([
    [9, 19, 29, 39, 41],
    [30, 20, 30, 20, 30],
  ]);
  const out = newPath('plain.csv');
  await succeed('integrate', { input: [pathOf(41)], poni, bins: 30, out });
  const [, ...profiles] = await curves('Waterfall');
  expect(profiles).toHaveLength(42);
  readCsv(out).intensity.forEach((value, bin) => expect(profiles[41][bin]).toBeCloseTo(value, 3));

  const writer = openSwmr(join(folder, 'run.h5'));
  writer.growTo(6);
  await says('11 hits of 47');
  writer.growTo(8);
  writer.close();
  await says('11 hits of 50');
  expect(namesIn(folder)).toHaveLength(44);

  await click('Follow');
  await panel('Cake').waitFor();
});

test('Follow shows the middle slice of the newest complete scan', async () => {
  const folder = newFolder();
  const put = (name, center, changes = () => ({})) => {
    const scan = simulate({ center, width: 64 });
    return arrive(join(folder, name), (path) => writeExchange(scan, changes(scan), path));
  };
  const { page, panel, click, open, ready } = await openWindow();
  const shows = (text) => panel('Newest slice').getByText(text).waitFor();
  await open(put('first.h5', 31.5));
  await click('Follow');
  await shows(/first\.h5, row 1, centre 31\.[45]/);

  put('a-second.h5', 29, ({ counts, shape }) => ({
    'exchange/data': { data: counts.fill(0, counts.length / 2), shape },
  }));
  await page.getByText(/Not yet: a-second\.h5.* ends in blank pixels/).waitFor();
  await shows(/first\.h5/);
  put('a-second.h5', 29);
  await shows(/a-second\.h5, row 1, centre (29|28\.9)/);
  await ready('Newest slice');
  await click('Open this scan');
  await ready('Preview');
});
