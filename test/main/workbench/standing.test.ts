import { copyFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { standingOf } from '../../../main/workbench/standing.js';
import { writeFrames, writePoni } from '../../support/diffraction.js';
import { newPath } from '../../support/files.js';
import { history, succeed } from '../../support/jobs.js';

const shape = { height: 16, width: 16 };
const HOLDS = { options: [], inputs: [] };

async function integration() {
  const params = {
    input: [writeFrames(Uint16Array, 1, shape, () => 5)],
    poni: writePoni(shape),
    bins: 8,
    out: newPath('p.h5'),
  };
  const { run } = await succeed('integrate', params);
  const ask = (changes = {}) =>
    standingOf(history, {
      kind: 'integrate',
      run,
      path: params.out,
      params: { ...params, ...changes },
    });
  return { params, run, ask };
}

test('a result holds whatever the spelling, the output or the machine, and not with other options', async () => {
  const { ask } = await integration();
  expect(
    await ask({ bins: ' 8', split: 'NO', out: 'other.csv', memory: '64', force: true }),
  ).toEqual(HOLDS);
  expect((await ask({ bins: 'many', poni: undefined })).options).toEqual(['bins', 'poni']);
});

test('an input that is replaced shows, even with its old time', async () => {
  const { ask, params } = await integration();
  const { atime, mtime } = statSync(params.poni);
  copyFileSync(writePoni(shape, { distance: 0.2 }), params.poni);
  utimesSync(params.poni, atime, mtime);
  expect(await ask()).toEqual({ options: [], inputs: [params.poni] });
});

test('an output that is written over or gone shows, and by which run', async () => {
  const { ask, params } = await integration();
  writeFileSync(params.out, 'something else');
  expect(await ask()).toEqual({ ...HOLDS, output: 'changed' });
  const { run } = await succeed('integrate', { ...params, force: true });
  expect(await ask()).toEqual({ ...HOLDS, output: 'changed', writer: run });
  rmSync(params.out);
  expect((await ask()).output).toBe('gone');
});

test('a number that is another kind of run is unknown', async () => {
  const { run } = await integration();
  expect((await standingOf(history, { kind: 'spots', run, params: {} })).isUnknown).toBe(true);
});
