import { appendFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withJobFirst } from '../../../main/cli/watch-command.js';
import { seededRandom } from '../../../main/common/random.js';
import { contentKey } from '../../../main/formats/content-key.js';
import { Arrivals } from '../../../main/live/arrivals.js';
import { endsInFill, hasBlankTail } from '../../../main/live/blank-tail.js';
import { FrameTally } from '../../../main/live/frame-tally.js';
import { InputNames } from '../../../main/live/input-names.js';
import { Journal } from '../../../main/live/journal.js';
import { parseWatch } from '../../../main/live/options.js';
import { nameOf, withFolderFilled } from '../../../main/live/templates.js';
import { newFolder } from '../../support/files.js';

test('a tail of zeros stands out from counts, but not from a frame of few photons', () => {
  const random = seededRandom(1);
  const frameWith = (share) => new Uint16Array(4096).map(() => Number(random() < share));
  for (let round = 0; round < 200; round++) expect(hasBlankTail(frameWith(0.01))).toBe(false);
  expect(hasBlankTail(frameWith(0.01).fill(0, 800))).toBe(true);
  expect(hasBlankTail(frameWith(1).fill(0, 4080))).toBe(true);
  expect(hasBlankTail(frameWith(1).fill(0, 0, 100).fill(0, 3996))).toBe(false);
  expect(hasBlankTail(frameWith(0))).toBe(true);
});

test("a fill value at the end of a stack is told from a detector's own markers", async () => {
  const counts = () => new Float32Array(4096).map((_, pixel) => pixel % 9);
  const ends = (last, first = counts()) => endsInFill(last, async () => first);
  for (const fill of [NaN, -1, 65535]) {
    expect(await ends(counts().fill(fill), counts().fill(fill))).toBe(true);
    expect(await ends(counts().fill(fill, 3000))).toBe(true);
    expect(await ends(counts().fill(fill, 3000), counts().fill(fill, 3000))).toBe(false);
  }
  expect(await ends(counts().fill(7))).toBe(true);
  expect(await ends(counts().fill(7), counts().fill(8))).toBe(false);
  expect(await ends(counts())).toBe(false);
});

test('frames in Zarr are left out with what to do instead', () => {
  const names = new InputNames(parseWatch('spots', { folder: 'in', out: '{name}.csv' }));
  expect(names.choose('/in/a.zarr', true).reason).toMatch(/cannot be watched. Run the job itself/);
});

test('an input is handed over when it has stayed the same, and again only once it changes', async () => {
  const folder = newFolder();
  const path = join(folder, 'a.tif');
  const takesAll = () => () => true;
  const arrivals = new Arrivals({ folder, settle: 0 }, takesAll, () => undefined);
  const poll = async () => (await arrivals.poll(10)).map((arrival) => arrival.path);
  writeFileSync(path, '1');
  expect(await poll()).toEqual([]);
  appendFileSync(path, '2');
  expect([await poll(), await poll(), await poll()]).toEqual([[], [path], []]);
  appendFileSync(path, '3');
  expect([...(await poll()), ...(await poll()), ...(await poll())]).toEqual([path]);
});

test('the journal outlasts a line that was cut off, and leaves a newer format alone', async () => {
  const root = newFolder();
  const open = () => Journal.open(root, join(root, '{name}.csv'));
  const recipe = { id: 'r', job: 'integrate', params: {}, files: {} };
  const entry = (name) => ({ input: name, source: 's', recipe: 'r', outputs: [[name, '1 2']] });
  const add = async (name) => {
    const journal = await open();
    await journal.add(recipe, [entry(name)]);
    await journal.close();
  };
  await add('a');
  const [own] = readdirSync(join(root, '.beambench-watch'));
  const file = join(root, '.beambench-watch', own, 'journal.jsonl');
  appendFileSync(file, '\n{"input":"b","sour');
  await add('c');
  const journal = await open();
  await journal.close();
  const found = ['a', 'b', 'c'].map((name) => journal.entryFor(name));
  expect(found).toEqual([entry('a'), undefined, entry('c')]);

  writeFileSync(file, '{"format":2}');
  await expect(open()).rejects.toThrow('newer release');
});

test.each([
  ['integrate', { out: 'all.csv' }, '--out needs {name}'],
  ['integrate', { out: '{name}_{index}.csv' }, '--out has {index}'],
  ['spots', { hits: 'hits.csv' }, '--hits needs {name}'],
  ['integrate', { bins: '0' }, '--bins must'],
  ['integrate', { sum: true, perFrame: true }, 'exclude each other'],
  ['integrate', { block: '5', frames: '0:2' }, '--block cannot'],
  ['reconstruct', { turn: 'each' }, '--turn each cannot'],
])('watching with %s refuses %j', (job, options, words) => {
  const given = { folder: 'raw', out: '{name}.csv', ...options };
  expect(() => parseWatch(job, withFolderFilled(job, given))).toThrow(words);
});

test.each([
  ['watch raw spots --out x', 'watch spots raw --out x'],
  ['--json watch spots integrate', '--json watch integrate spots'],
  ['watch spots raw --match spots', 'watch spots raw --match spots'],
  ['batch raw spots', 'batch raw spots'],
])('%s is parsed as %s', (typed, parsed) => {
  expect(withJobFirst(typed.split(' ')).join(' ')).toBe(parsed);
});

test('a name loses its format, but not its number', () => {
  const names = ['a_master.h5', 'a.1.cbf.gz', 'a.0001', 'a.fits'];
  expect(names.map((name) => nameOf(name, false))).toEqual(['a', 'a.1', 'a.0001', 'a']);
});

test('passes are alike only if their arrays and tests are', () => {
  const keyWith = (changes) => contentKey({ mask: Uint8Array.of(1), top: Infinity, ...changes });
  expect(keyWith({})).toBe(keyWith({}));
  const others = [
    {},
    { mask: Uint8Array.of(0) },
    { mask: Int8Array.of(1) },
    { top: -Infinity },
    { crossings: new Map([[1, [2]]]) },
    { crossings: new Map([[1, [3]]]) },
    { accepts: () => true },
    { accepts: () => true },
  ];
  expect(new Set(others.map(keyWith)).size).toBe(others.length);
});

test('a waterfall has its files in order, and on one axis', () => {
  const tally = new FrameTally();
  const frame = (radial, ...values) => ({
    profile: { radial, unit: 'q_nm^-1', intensity: Float32Array.from(values) },
  });
  tally.put('f_10', 0, [frame([1, 2, 3], 1, 2, 3)]);
  tally.put('f_9', 0, [frame([2, 3, 4], 7, 8, 9)]);
  const { profiles, values } = tally.results();
  expect(profiles).toMatchObject({ inputs: ['f_9', 'f_10'], radial: [1, 2, 3] });
  expect([...values]).toEqual([0, 7, 8, 1, 2, 3]);
});
