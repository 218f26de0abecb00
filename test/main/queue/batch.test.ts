import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import h5wasm from 'h5wasm/node';
import { beforeEach, describe, expect, test } from 'vitest';
import { runBatch } from '../../../main/queue/batch/batch.js';
import { newFolder, writeTiff } from '../../support/files.js';
import { forgetOutputs, history, queue, succeed } from '../../support/jobs.js';
import { contentsOf } from '../../support/parts.js';
import { evenDegrees, simulate, writeExchange } from '../../support/scans.js';

let folder;
const at = (...names) => join(folder, ...names);
const made = (center) => simulate({ width: 24, rows: 4, degrees: evenDegrees(36), center });
beforeEach(() => {
  folder = newFolder();
  for (const [day, center] of [
    ['monday', 10],
    ['tuesday', 13],
  ]) {
    mkdirSync(at(day));
    writeExchange(made(center), {}, at(day, 'scan.h5'));
  }
});

const batch = async (input, options = {}, consent = undefined) =>
  (
    await runBatch(
      queue,
      history,
      [at(input)],
      { out: at('out/{name}.tif'), ...options },
      undefined,
      consent,
    )
  )[0];

async function expectClash(cause, ...args) {
  const before = contentsOf(at('out'));
  const row = await batch(...args);
  expect(row).toMatchObject({
    status: 'failed',
    badInput: true,
    error: expect.stringMatching(cause),
  });
  expect([row.center, contentsOf(at('out'))]).toEqual([undefined, before]);
  return row;
}

describe.each(['with', 'without'])('a volume %s its record', (having) => {
  async function first(...args) {
    const row = await batch(...args);
    expect(row.status).toBe('done');
    if (having === 'without') forgetOutputs({ withHistory: true });
    return row;
  }

  test.each(['.tif', '.h5', '/'])('is skipped as %s while it is whole', async (ending) => {
    const options = { out: at(`out/{name}${ending}`), rings: true };
    const { center, out } = await first('monday/scan.h5', options);
    expect(await batch('monday/scan.h5', { ...options, memory: 500 })).toMatchObject({
      status: 'skipped',
      center,
    });
    if (ending === '/') rmSync(join(out, 'slice_00003.tif'));
    else truncateSync(out, statSync(out).size - 100);
    expect(await batch('monday/scan.h5', options)).toMatchObject({
      status: 'failed',
      badInput: true,
    });
  });

  test("is no result of another day's scan, or of other settings", async () => {
    await first('monday/scan.h5');
    await expectClash(/made from .*monday/, 'tuesday/scan.h5');
    await expectClash(/--filter has changed/, 'monday/scan.h5', { filter: 'hann' });
    await expectClash(/--center has changed/, 'monday/scan.h5', { center: 3 });
  });

  test('about a given centre is not one about the centre that is found', async () => {
    await first('monday/scan.h5', { center: 3 });
    await expectClash(/cent(er|re)/, 'monday/scan.h5');
  });

  test('is no result of an older scan that has taken the name', async () => {
    await first('monday/scan.h5', { center: 10 });
    copyFileSync(at('tuesday/scan.h5'), at('monday/scan.h5'));
    utimesSync(at('monday/scan.h5'), 1, 1);
    await expectClash(/scan.h5 has changed/, 'monday/scan.h5', { center: 10 });
  });

  test('is no result of where a link points now', async () => {
    symlinkSync('monday', at('current'));
    await first('current/scan.h5', { center: 10 });
    rmSync(at('current'));
    symlinkSync('tuesday', at('current'));
    await expectClash(/monday|has changed/, 'current/scan.h5', { center: 10 });
  });

  test('is no result of another folder that has taken the name', async () => {
    await first('monday/scan.h5', { center: 10 });
    renameSync(at('monday'), at('last monday'));
    renameSync(at('tuesday'), at('monday'));
    await expectClash(/has changed/, 'monday/scan.h5', { center: 10 });
  });

  test('is no result of a folder that has grown', async () => {
    const { counts } = made(10);
    const add = (frame) =>
      writeTiff(
        at('monday', `p${frame}.tif`),
        counts.subarray(96 * frame, 96 * frame + 96),
        [1, 4, 24],
      );
    [0, 1, 2].forEach(add);
    await first('monday', { center: 10 });
    expect((await batch('monday', { center: 10 })).status).toBe('skipped');
    add(3);
    await expectClash(/p3.tif/, 'monday', { center: 10 });
  });

  test('that is partial does not stand for the complete scan', async () => {
    const scan = made(10);
    const data = {
      data: scan.counts.subarray(0, 30 * 96),
      shape: [30, 4, 24],
      maxshape: scan.shape,
      chunks: [1, 4, 24],
    };
    const file = new h5wasm.File(
      writeExchange(scan, { 'exchange/data': data }, at('monday/scan.h5')),
      'a',
    );
    file.get('exchange/data').resize(scan.shape);
    file.close();
    await first('monday/scan.h5', { center: 10 });
    writeExchange(scan, {}, at('monday/scan.h5'));
    const { existing } = await expectClash(/has changed/, 'monday/scan.h5', { center: 10 });
    expect((await batch('monday/scan.h5', { center: 10 }, { replaces: existing })).status).toBe(
      'done',
    );
    expect(readdirSync(at('out'))).toEqual(['scan.tif', 'scan_preview.png']);
  });

  test('that was deleted is made again over its preview, unless that has been edited', async () => {
    await first('monday/scan.h5');
    rmSync(at('out/scan.tif'));
    await first('monday/scan.h5');
    rmSync(at('out/scan.tif'));
    writeFileSync(at('out/scan_preview.png'), 'annotated');
    await expectClash(/scan_preview.png exists already/, 'monday/scan.h5');
  });
});

test.each(['scan.tif', 'scan_preview.png'])("the user's own %s is in the way", async (name) => {
  mkdirSync(at('out'));
  writeFileSync(at('out', name), '');
  await expectClash(`${name} exists already`, 'monday/scan.h5');
  expect(readFileSync(at('out', name), 'utf8')).toBe('');
});

test('what `reconstruct` has made is skipped too, and an empty folder is filled', async () => {
  mkdirSync(at('out/scan'), { recursive: true });
  await succeed('reconstruct', { input: at('monday/scan.h5'), out: at('out/scan.tif') });
  expect((await batch('monday/scan.h5')).status).toBe('skipped');
  expect((await batch('monday/scan.h5', { out: at('out/{name}/') })).status).toBe('done');
});
