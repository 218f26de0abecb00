import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Database } from '../../main/history/database.js';
import { History } from '../../main/history/history.js';
import { start } from '../support/command.js';
import { fixture, writePoni } from '../support/diffraction.js';
import { FIXTURES, newFolder, newPath } from '../support/files.js';

const poni = writePoni({ height: 9, width: 7 });
const FIRST_FORMAT = readFileSync(join(FIXTURES, 'history-format-1.sql'), 'utf8');

async function newHome(sql = '') {
  const home = newFolder();
  const file = join(home, 'history.sqlite');
  await Database.use(file, (database) => database.execute(sql));
  return {
    file,
    run: (...words) => start(words, { env: { BEAMBENCH_HOME: home } }).done,
    setAside: () => readdirSync(home).filter((name) => name.includes('damaged')),
  };
}

async function integrate({ run }) {
  const words = ['integrate', fixture('frames.edf'), '--poni', poni, '--out', newPath('a.csv')];
  const { status, stdout, stderr } = await run(...words, '--json');
  expect(status, stderr).toBe(0);
  return { ...JSON.parse(stdout), stderr };
}

/** Every command's answer names the record that holds its own output. */
async function eightAtOnce(home) {
  const answers = await Promise.all(Array.from({ length: 8 }, () => integrate(home)));
  const history = new History(home.file);
  for (const { run, outputs } of answers) {
    expect(await history.find(run)).toMatchObject({ status: 'done', outputs });
  }
  const told = answers.filter(({ stderr }) => stderr.includes('set aside')).length;
  return { runs: (await history.list(99)).length, told, setAside: home.setAside().length };
}

test('eight commands that migrate one history at once lose no record, old or new', async () => {
  expect(await eightAtOnce(await newHome(FIRST_FORMAT))).toEqual({
    runs: 10,
    told: 0,
    setAside: 0,
  });
});

test.each([
  ['at opening', 0],
  ['when the first of them ends', 3],
])('eight commands that find damage %s set it aside once', async (_, page) => {
  const home = await newHome(FIRST_FORMAT);
  writeFileSync(home.file, readFileSync(home.file).fill(255, 4096 * page, 4096 * (page + 1)));
  expect(await eightAtOnce(home)).toEqual({ runs: 8, told: 1, setAside: 1 });
});

test.each([
  ['history', 0],
  ['spots missing.h5 --out spots.csv', 2],
])('`%s` tells of the damage that it finds', async (words, status) => {
  const home = await newHome();
  writeFileSync(home.file, 'x'.repeat(200));
  const stderr = expect.stringContaining('set aside');
  expect(await home.run(...words.split(' '))).toMatchObject({ status, stderr });
});

test('a newer history is left untouched, and the job runs without it', async () => {
  const home = await newHome(`${FIRST_FORMAT} PRAGMA user_version = 99;`);
  const before = readFileSync(home.file);
  expect((await integrate(home)).stderr).toContain('from a newer beambench');
  expect(await home.run('history')).toMatchObject({ status: 1, stdout: '' });
  expect([before.equals(readFileSync(home.file)), home.setAside()]).toEqual([true, []]);
});
