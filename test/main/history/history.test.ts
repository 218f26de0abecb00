import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { Database } from '../../../main/history/database.js';
import { History } from '../../../main/history/history.js';
import { migrate, MIGRATIONS } from '../../../main/history/migrations.js';
import { builtScript, VERSION } from '../../../main/system/installation.js';
import { FIXTURES, newPath } from '../../support/files.js';

async function withDatabase(file, use) {
  const database = await Database.open(file);
  try {
    return await use(database);
  } finally {
    await database.close();
  }
}

/** Runs a script in a process of its own, with `history` open on a file. */
function inProcess(file, script) {
  const module = pathToFileURL(builtScript('lib/main/history/history.js'));
  const prelude = `const history = new (await import('${module}')).History(process.argv[1]);`;
  return promisify(execFile)(process.execPath, [
    '--input-type=module',
    '-e',
    prelude + script,
    file,
  ]);
}

test('a run is kept whole, and its text stays text', async () => {
  const history = new History(newPath('deep/history.sqlite'));
  const parameters = { input: "/a'); DROP TABLE runs; --\n\u00e9", center: 1.5 };
  const facts = {
    inputs: [parameters.input],
    notices: ['mind'],
    device: { name: 'a card' },
    seconds: 2.5,
    kernelTimes: [
      { kernel: 'filter', variant: 'a', calls: 2, milliseconds: 0.25 },
      { kernel: 'bin', variant: 'b', calls: 1, milliseconds: null },
    ],
  };
  const id = await history.begin('reconstruct', parameters);
  expect((await history.find(id)).status).toBe('running');
  await history.finish(id, { status: 'done', result: { center: 1.5 }, outputs: ['/v'] }, facts);
  const expected = {
    id,
    status: 'done',
    version: VERSION,
    parameters,
    outputs: ['/v'],
    result: { center: 1.5 },
    ...facts,
  };
  expect(await history.list(5)).toMatchObject([expected]);
  expect([(await history.latestWith('/v')).id, await history.latestWith('/w')]).toEqual([
    id,
    undefined,
  ]);
});

test('eight processes that start on a new file at once lose no record', async () => {
  const file = newPath('history.sqlite');
  const script = `for (let n = 0; n < 10; n++) {
    const id = await history.begin('x', { n, pid: process.pid });
    await history.finish(id, { status: 'cancelled' }, { inputs: [], notices: [], kernelTimes: [], seconds: n });
  }`;
  await Promise.all(Array.from({ length: 8 }, () => inProcess(file, script)));
  const runs = await new History(file).list(100);
  expect(new Set(runs.map(({ parameters }) => JSON.stringify(parameters))).size).toBe(80);
  expect(
    runs.every(
      ({ status, seconds, parameters }) => status === 'cancelled' && seconds === parameters.n,
    ),
  ).toBe(true);
});

test('the journal is never WAL, which a network file system cannot hold', async () => {
  const file = newPath('history.sqlite');
  await new History(file).begin('x', {});
  expect(await withDatabase(file, (database) => database.query('PRAGMA journal_mode'))).toEqual([
    { journal_mode: 'delete' },
  ]);
  expect(readdirSync(dirname(file))).toEqual(['history.sqlite', 'history.sqlite.lock']);
});

test('a run whose process has gone is shown as interrupted', async () => {
  const file = newPath('history.sqlite');
  await inProcess(file, "await history.begin('x', {});");
  expect((await new History(file).find(1)).status).toBe('interrupted');
});

test('a database from a newer version is refused untouched', async () => {
  const file = newPath('history.sqlite');
  await withDatabase(file, (database) => database.execute('PRAGMA user_version = 99'));
  const before = readFileSync(file);
  await expect(new History(file).begin('x', {})).rejects.toThrow('from a newer beambench');
  expect(readFileSync(file)).toEqual(before);
});

test('migrations apply in order, and a failing one changes nothing', async () => {
  await withDatabase(newPath('history.sqlite'), async (database) => {
    await migrate(database);
    const second = 'CREATE TABLE second (a)';
    await expect(migrate(database, [...MIGRATIONS, second, 'nonsense'])).rejects.toThrow('syntax');
    await migrate(database, [...MIGRATIONS, second]);
    expect(await database.query('PRAGMA user_version')).toEqual([
      { user_version: MIGRATIONS.length + 1 },
    ]);
  });
});

test('a history of format 1 opens whole', async () => {
  const file = newPath('history.sqlite');
  const dump = readFileSync(join(FIXTURES, 'history-format-1.sql'), 'utf8');
  await withDatabase(file, (database) => database.execute(dump));
  expect(await new History(file).list(10)).toMatchObject([
    {
      id: 2,
      status: 'failed',
      error: 'Cannot read /data/gone.h5: no such file or folder.',
      kernelTimes: [],
    },
    {
      id: 1,
      kind: 'reconstruct',
      status: 'done',
      startedAt: '2026-12-25T12:00:00.000Z',
      seconds: 1.5,
      parameters: { input: '/data/scan.h5', rows: '0:2' },
      inputs: ['/data/scan.h5'],
      outputs: ['/data/volume.tif'],
      notices: ['A notice.'],
      device: { name: 'A card' },
      result: { center: 31.5 },
      kernelTimes: [{ kernel: 'filter', variant: 'fused-fft', calls: 1, milliseconds: 0.5 }],
    },
  ]);
});

test('a history of format 2 opens whole, with its samples', async () => {
  const file = newPath('history.sqlite');
  const dump = readFileSync(join(FIXTURES, 'history-format-2.sql'), 'utf8');
  await withDatabase(file, (database) => database.execute(dump));
  const history = new History(file);
  expect(await history.list(10)).toMatchObject([{ kind: 'ab', result: { verdict: 'same' } }]);
  expect(await history.timingsOf(1)).toEqual([
    {
      kernel: 'copy',
      conditions: { size: 64, clock: 'wall', cache: 'hot' },
      sides: {
        A: { label: 'vectors', sourceHash: 'aa' },
        B: { label: 'mine.wgsl', sourceHash: 'bb' },
      },
      samples: [
        { position: 0, block: 0, side: 'A', launches: 2, milliseconds: 0.5 },
        { position: 1, block: 0, side: 'B', launches: 2, milliseconds: 0.25 },
      ],
    },
  ]);
});
