import { beforeAll, expect, test } from 'vitest';
import { localTime } from '../../../main/common/text.js';
import { Database } from '../../../main/history/database.js';
import { History } from '../../../main/history/history.js';
import { parseParams } from '../../../main/jobs/kind.js';
import { JOB_KINDS } from '../../../main/jobs/kinds.js';
import { searchRuns } from '../../../main/workbench/run-search.js';
import { newPath } from '../../support/files.js';

const FACTS = { inputs: [], notices: [], kernelTimes: [], seconds: 1 };
const DONE = { status: 'done', result: {}, outputs: [] };
const STARTED = '2021-03-04T12:00:00.000Z';
let history;

beforeAll(async () => {
  history = new History(newPath('history.sqlite'));
  const record = async (kind, params, ending) =>
    history.finish(await history.begin(kind, params), ending, FACTS);
  const scan = (input, more) =>
    parseParams(JOB_KINDS.reconstruct, { input, out: '/d/v.tif', ...more });
  await record('reconstruct', scan('/d/tooth.h5'), { status: 'failed', error: 'No flats.' });
  await record('reconstruct', scan('/d/tooth.h5', { rings: true }), DONE);
  await record('reconstruct', scan('/d/O\u0308lprobe.h5'), { ...DONE, outputs: ['/d/side.png'] });
  const result = { a: { fault: null }, b: { fault: 'differs' }, verdict: null };
  await record('ab', { kernel: 'copy' }, { ...DONE, result });
  await history.begin('reconstruct', scan('/d/wire.h5'));

  // The last run's process is gone, and 1200 later ones fill several pages.
  const database = await Database.open(history.file);
  await database.query('UPDATE runs SET started_at = ?, pid = 99999999 WHERE id = 5', STARTED);
  await database.query(`
    WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 1200)
    INSERT INTO runs (status, kind, version, host, pid, started_at, parameters)
    SELECT 'done', 'devices', version, host, pid, started_at, '{}' FROM counter, runs WHERE id = 1`);
  await database.close();
});

const idsOf = async (...search) => (await searchRuns(history, ...search)).map(({ id }) => id);

test.each([
  ['tooth', [2, 1]],
  [' tooth  failed ', [1]],
  ['ölprobe', [3]],
  ['rings', [2]],
  ['side.png', [3]],
  ['wrong', [4]],
  ['interrupted', [5]],
  [localTime(STARTED).slice(0, 10), [5]],
  ['tooth wire', []],
])('"%s" finds the runs %j', async (text, ids) => {
  expect(await idsOf(text)).toEqual(ids);
});

test('without words, the latest 200 of a kind are listed', async () => {
  const ids = await idsOf('');
  expect([ids.length, ids[0], ids.at(-1)]).toEqual([200, 1205, 1006]);
  expect(await idsOf('', 'ab')).toEqual([4]);
});
