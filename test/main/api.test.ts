// The API's types are tested where a consumer has them, in test/system/package.test.ts.
import { existsSync, readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { InputError, run, Session } from '../../main/api.js';
import { newPath, readTiff } from '../support/files.js';

const session = new Session({ history: newPath('own.sqlite') });
afterAll(() => session.close());

const scan = newPath('scan.h5');
const long = () => ({ kind: 'tomo', out: newPath('long.h5'), size: 512, frames: 2000 });

test('jobs give their results, progress and notices, and are in the history', async () => {
  await session.run('sample', { kind: 'tomo', out: scan, size: 32, rows: 2, center: 16.5 });
  const out = newPath('volume.tif');
  const heard = { stages: [], notices: [] };
  const done = await session.run(
    'reconstruct',
    { input: scan, out, center: 16.5, angles: '0:90' },
    {
      onProgress: ({ stage }) => heard.stages.push(stage),
      onNotice: (text) => heard.notices.push(text),
    },
  );
  expect(done).toMatchObject({
    run: 2,
    outputs: [out],
    result: { center: 16.5 },
    failure: undefined,
  });
  expect((await readTiff(out)).shape).toEqual([2, 32, 32]);
  expect(heard.stages).toContain('Reconstructing');
  expect(heard.notices).toEqual(done.notices);
  expect(heard.notices.join()).toMatch(/wedge/);
  expect(await session.history.find(2)).toMatchObject({ kind: 'reconstruct', result: done.result });
});

test('wrong names, parameters and files reject with an InputError', async () => {
  for (const [name, params, message] of [
    ['toString', {}, /no job "toString"/],
    ['center', { input: scan, filtre: 'hann' }, /no setting "filtre"/],
    ['center', undefined, /input is required/],
    ['center', { input: newPath('absent.h5') }, /absent.h5: no such file/],
  ]) {
    const error = await session.run(name, params).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  }
});

test('a signal cancels, and so does a listener that throws; nothing is written', async () => {
  const reason = new Error('enough');
  const stopping = new AbortController();
  const fail = () => {
    throw reason;
  };
  for (const options of [
    { signal: stopping.signal, onProgress: () => stopping.abort(reason) },
    { signal: stopping.signal },
    { onProgress: fail },
  ]) {
    const params = long();
    await expect(session.run('sample', params, options)).rejects.toBe(reason);
    expect(readdirSync(dirname(params.out))).toEqual([]);
  }
  expect((await session.history.list(2)).map(({ status }) => status)).toEqual([
    'cancelled',
    'cancelled',
  ]);
});

test('closing cancels what waits, and takes no more', async () => {
  const closing = new Session();
  const waiting = expect(closing.run('sample', long())).rejects.toMatchObject({
    name: 'AbortError',
  });
  await closing.close();
  await waiting;
  await expect(closing.run('devices', {})).rejects.toThrow('closed');
});

test('a single job can stay out of the history', async () => {
  const params = { kind: 'powder', out: newPath('powder.h5'), size: 32, frames: 1 };
  const done = await run('sample', params, { history: false });
  expect([done.run, done.result.shape]).toEqual([undefined, [1, 32, 32]]);
  expect(existsSync(new Session().history.file)).toBe(false);
});
