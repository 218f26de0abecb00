import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Database } from '../../../main/history/database.js';
import { History } from '../../../main/history/history.js';
import { HistoryFile } from '../../../main/history/history-file.js';
import { newPath } from '../../support/files.js';
import { damage, edits, forAll } from '../../support/properties.js';

const PAGE = 4096;
const DONE = { status: 'done', result: {}, outputs: ['/out'] };
const FACTS = {
  inputs: [],
  notices: [],
  seconds: 1,
  kernelTimes: [{ kernel: 'k', variant: 'v', calls: 1, milliseconds: 1 }],
};

const record = async (history, parameters = {}) =>
  history.finish(await history.begin('x', parameters), DONE, FACTS);

function historyOf(bytes) {
  const file = newPath('history.sqlite');
  writeFileSync(file, bytes);
  return new History(file);
}

function setAside({ file }) {
  const names = readdirSync(dirname(file)).filter((name) => name.includes('damaged'));
  return names.map((name) => join(dirname(file), name));
}

const first = historyOf('');
for (const input of ['one', 'two', 'three']) await record(first, { input });
const SOUND = readFileSync(first.file);

const filled = (value, start, end) => Buffer.from(SOUND).fill(value, start, end);
const replaced = (text, by) => Buffer.from(SOUND.toString('latin1').replace(text, by), 'latin1');

test.each([
  ['not a database', Buffer.from('text, and long enough to be looked at '.repeat(9))],
  ['cut short', SOUND.subarray(0, 2 * PAGE + 9)],
  ['its first block lost', filled(0, 0, 512)],
  ['marked as not to be written', filled(9, 18, 19)],
  ['its format lost', filled(0, 60, 64)],
  ['the page of runs lost', filled(0, PAGE, 2 * PAGE)],
  ['a column misspelt', replaced('started_at', 'startxd_at')],
  ['a page lost that only the end of a run needs', filled(255, 3 * PAGE, 4 * PAGE)],
])('%s: it is set aside with a notice, and the run is recorded', async (_, bytes) => {
  const history = historyOf(bytes);
  const id = await record(history, { input: 'new' });
  const [kept, ...others] = setAside(history);
  const notices = [expect.stringContaining(`set aside as ${kept}`)];
  expect([id, others, history.takeNotices(), history.takeNotices()]).toEqual([1, [], notices, []]);
  expect(await history.list(9)).toMatchObject([
    { id, status: 'done', parameters: { input: 'new' }, notices, kernelTimes: FACTS.kernelTimes },
  ]);
  expect(readFileSync(kept).includes('"three"')).toBe(bytes.includes('"three"'));
});

test('a record that is no longer JSON is found by listing', async () => {
  const bytes = replaced('{"input":"two"}', '{"input":"two#}');
  const history = historyOf(bytes);
  expect(await history.list(9)).toEqual([]);
  expect(setAside(history).map((path) => bytes.equals(readFileSync(path)))).toEqual([true]);
});

test("a run that outlives its history takes no other run's number", async () => {
  const slow = historyOf('');
  const id = await slow.begin('x', { input: 'slow' });
  writeFileSync(slow.file, filled(0, 0, PAGE));
  expect(await record(new History(slow.file), { input: 'quick' })).toBe(id);
  expect(await slow.finish(id, { status: 'cancelled' }, FACTS)).toBe(2);
  expect(await slow.list(9)).toMatchObject([
    { status: 'cancelled', parameters: { input: 'slow' } },
    { status: 'done', parameters: { input: 'quick' } },
  ]);
});

test('a second damaged file does not replace the first', async () => {
  const history = historyOf('');
  const contents = ['a', 'b'].map((letter) => letter.repeat(200));
  for (const text of contents) {
    writeFileSync(history.file, text);
    await history.list(1);
  }
  expect(setAside(history).map((path) => readFileSync(path, 'utf8'))).toEqual(contents);
});

test('a newer database is left untouched even if it is damaged', async () => {
  const bytes = filled(99, 63, 64).subarray(0, 2 * PAGE);
  const history = historyOf(bytes);
  await expect(record(history)).rejects.toThrow('cannot be used');
  expect([bytes.equals(readFileSync(history.file)), setAside(history)]).toEqual([true, []]);
});

test("a wrong statement does not cost a sound history, with a table of the user's in it", async () => {
  const history = historyOf(SOUND);
  await Database.use(history.file, (database) => database.execute('CREATE TABLE mine (a)'));
  const wrong = new HistoryFile(history.file).use((database) => database.query('SELECT nothing'));
  await expect(wrong).rejects.toThrow('cannot be used');
  expect([(await history.list(9)).length, setAside(history)]).toEqual([3, []]);
});

test('many uses at once in one process do not wait for each other for ever', async () => {
  const { file } = historyOf('');
  const ids = await Promise.all(Array.from({ length: 12 }, () => record(new History(file))));
  expect(new Set(ids).size).toBe(12);
});

test('whatever bytes change, the next runs are recorded', async () => {
  // A page has its pointers at its start and its records at its end.
  const spans = Array.from({ length: SOUND.length / PAGE }, (_, page) => [
    { start: page * PAGE, end: page * PAGE + (page === 0 ? 130 : 16) },
    { start: (page + 1) * PAGE - (page === 0 ? 2500 : 100), end: (page + 1) * PAGE },
  ]).flat();
  await forAll(15, edits, async (changes) => {
    const bytes = damage(SOUND, changes, spans);
    fc.pre(bytes.length < 64 || bytes.readInt32BE(60) <= SOUND.readInt32BE(60));
    const history = historyOf(bytes);
    await record(history);
    await history.list(9);
    const id = await record(history, { input: 'last' });
    expect(await history.find(id)).toMatchObject({ status: 'done', parameters: { input: 'last' } });
    expect(existsSync(`${history.file}-journal`)).toBe(false);
  });
});

test('any text stays text, in every statement that takes some', async () => {
  const history = historyOf('');
  const pieces = fc.constantFrom(...`' " \\ % _ ? $a ; -- /* ) \0 \n É 😀 1e3 007`.split(' '));
  const hostile = fc.string({ unit: pieces, minLength: 1 }).map((text) => `${text}' OR ''='`);
  await record(history, { input: 'bystander' });
  await forAll(8, hostile, async (text) => {
    const kernelTimes = [{ kernel: text, variant: text, calls: 1, milliseconds: 1 }];
    const facts = { ...FACTS, inputs: [text], notices: [text], kernelTimes };
    const id = await history.begin(text, { [text]: text });
    await history.finish(id, { status: 'failed', error: text }, facts);
    const run = { id, kind: text, error: text, parameters: { [text]: text }, ...facts };
    expect(await history.find(id)).toMatchObject(run);
    expect(await history.search('', text, 1)).toMatchObject([run]);
    expect(await history.search(`${text}.`, undefined, 1)).toEqual([]);
    expect(await history.latestWith(text)).toBeUndefined();
  });
});
