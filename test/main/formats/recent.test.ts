import { rmSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Recent } from '../../../main/formats/recent.js';
import { reuse } from '../../../main/formats/reuse.js';
import { writeText } from '../../support/diffraction.js';
import { newPath, readContext } from '../../support/files.js';

const settled = () => setTimeout(80);

/** `read` gives the number of the call that made the value. */
function reader(path, alsoWatched = []) {
  const context = { ...readContext(), recent: new Recent(10_000) };
  let calls = 0;
  const make = (own) => {
    own.addInputs([path]);
    own.notice('said');
    return ++calls;
  };
  return { context, read: (...key) => reuse(context, key, make, () => alsoWatched) };
}

test('a value is used again with its notices, until its key or a file of its own differs', async () => {
  const [path, absent] = [writeText('a.txt', 'one'), newPath('b.txt')];
  const { context, read } = reader(path, [absent]);
  await settled();
  expect([await read({ bins: 1 }), await read({ bins: 1 })]).toEqual([1, 1]);
  expect(context.notices).toEqual(['said', 'said']);
  const array = Uint8Array.of(1);
  const keys = [Infinity, -Infinity, null, array, Uint8Array.of(1), array];
  const values = [];
  for (const key of keys) values.push(await read(key));
  expect(values).toEqual([2, 3, 4, 5, 6, 5]);

  let calls = 6;
  for (const change of [
    () => writeFileSync(path, 'two'),
    () => writeFileSync(absent, ''),
    () => rmSync(absent),
  ]) {
    change();
    await settled();
    calls++;
    expect([await read({ bins: 1 }), await read({ bins: 1 })]).toEqual([calls, calls]);
  }
});

test('a value is not kept if its file has changed while it was made', async () => {
  const path = writeText('a.txt', 'one');
  const { context } = reader(path);
  await settled();
  await reuse(context, ['key'], (own) => {
    own.addInputs([path]);
    writeFileSync(path, 'two');
    return 'one';
  });
  expect(await reuse(context, ['key'], () => 'two')).toBe('two');
});

test('the least recently used go first, and the budget is never exceeded', () => {
  const recent = new Recent(10_000);
  const add = (key, length) => {
    const value = { nested: [new Uint8Array(length).subarray(0, 1)] };
    recent.add(key, { value, inputs: [], notices: [], watched: new Map() });
    expect(recent.bytes).toBeLessThanOrEqual(10_000);
  };
  for (const key of ['a', 'b', 'c']) add(key, 3000);
  recent.find('a');
  add('d', 3000);
  add('too large', 10_000);
  const kept = ['a', 'b', 'c', 'd', 'too large'].filter((key) => recent.find(key));
  expect(kept).toEqual(['a', 'c', 'd']);
});
