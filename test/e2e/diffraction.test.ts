import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { start } from '../support/command.js';
import { readCsv } from '../support/diffraction.js';
import { newFolder } from '../support/files.js';

test('a simulated powder is integrated from several inputs, and rerun from the history', async () => {
  const cwd = newFolder();
  const run = (line) => start(line.split(' '), { cwd }).done;
  await run('sample powder --out ceria.h5 --size 200 --frames 2');
  const { stdout } = await run(
    'integrate ceria.h5 ceria.h5 --poni ceria.poni --out p.csv --bins 70 --range 15:22 --json',
  );
  const answer = JSON.parse(stdout);
  expect(answer).toMatchObject({ frames: 4, unit: 'q_nm^-1', range: [15, 22] });
  const { radial, intensity } = readCsv(join(cwd, 'p.csv'));
  expect(Math.abs(radial[intensity.indexOf(Math.max(...intensity))] - 20.11)).toBeLessThan(0.25);

  const first = readFileSync(join(cwd, 'p.csv'), 'utf8');
  const shown = await run(`history show ${answer.run}`);
  expect(shown.stdout).toMatch(/beambench integrate '[^']*ceria.h5' '[^']*ceria.h5' --out/);
  expect((await run(`history rerun ${answer.run} --force`)).status).toBe(0);
  expect(readFileSync(join(cwd, 'p.csv'), 'utf8')).toBe(first);

  const refused = await run('spots ceria.h5 --out s.csv --mask p.csv');
  expect([refused.status, refused.stderr.trim().split('\n').length]).toEqual([2, 1]);
  expect(readdirSync(cwd)).toEqual(['ceria.h5', 'ceria.poni', 'p.csv', 'p.csv.sources.txt']);
});
