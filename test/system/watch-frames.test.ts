import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import h5wasm from 'h5wasm/node';
import { expect, test } from 'vitest';
import { beambench } from '../support/command.js';
import { packed, writeMaster, writePoni } from '../support/diffraction.js';
import { newFolder, newPath, withHdf5, writeHdf5 } from '../support/files.js';
import { history, succeed } from '../support/jobs.js';
import {
  arrive,
  frameNumbered,
  namesIn,
  openSwmr,
  SHAPE,
  startWatch,
  textOf,
  watchOnce,
  writeFrame,
} from '../support/live.js';

const poni = writePoni(SHAPE);
const integrateTo = (out, ending = 'csv') =>
  ['integrate', '--poni', poni, '--bins', 20, '--out'].concat(join(out, `{name}.${ending}`));

/** What the plain command writes. */
async function plain(kind, input, params = {}) {
  const out = newPath('plain.csv');
  const usual = kind === 'integrate' ? { bins: 20 } : {};
  await succeed(kind, { input: [input], poni, out, ...usual, ...params });
  return textOf(out);
}

/** Frames that each need another plan: with a gap, with noise about 0, and of another type. */
function writeUnlikeFrames(folder) {
  const frames = {
    a1: frameNumbered(1),
    a2: frameNumbered(2, { isHit: true }),
    gap: frameNumbered(3).fill(0, 18 * SHAPE.width, 20 * SHAPE.width),
    negative: Int32Array.from(frameNumbered(4), (value) => value - 105),
    scaled: Float32Array.from(frameNumbered(5, { isHit: true }), (value) => 7.5 * value),
    several: Uint16Array.from([6, 7, 8].flatMap((number) => [...frameNumbered(number)])),
    z: frameNumbered(9, { isHit: true }),
  };
  for (const [name, values] of Object.entries(frames))
    writeFrame(join(folder, `${name}.tif`), values);
  return Object.keys(frames);
}

test("each file's result is the plain command's, whatever arrives with it", async () => {
  const [folder, profiles, spots] = [newFolder(), newFolder(), newFolder()];
  const names = writeUnlikeFrames(folder);
  const mask = writeFrame(
    join(folder, 'beamstop.tif'),
    new Uint8Array(SHAPE.height * SHAPE.width).fill(1, 100, 130),
  );
  const background = writeFrame(newPath('empty.tif'), frameNumbered(20));
  const more = ['--mask', mask, '--background', background];
  expect(await watchOnce(folder, ...integrateTo(profiles), ...more)).toMatchObject({
    status: 0,
    done: names.length,
  });
  const outputs = ['--out', join(spots, '{name}.csv'), '--hits', join(spots, 'hits/{name}.csv')];
  const found = await watchOnce(folder, 'spots', '--poni', poni, '--mask', mask, ...outputs);
  expect(found).toMatchObject({ status: 0, done: names.length, hits: 3, frames: 9 });
  for (const name of names) {
    const input = join(folder, `${name}.tif`);
    expect(textOf(profiles, `${name}.csv`)).toBe(
      await plain('integrate', input, { mask, background }),
    );
    const hits = newPath('hits.csv');
    expect(textOf(spots, `${name}.csv`)).toBe(await plain('spots', input, { mask, hits }));
    expect(textOf(spots, 'hits', `${name}.csv`)).toBe(textOf(hits));
  }
});

test('NeXus files and folders of profiles are written too, and a watch is one run', async () => {
  const [folder, out] = [newFolder(), newFolder()];
  const input = writeFrame(
    join(folder, 'sweep.tif'),
    Uint16Array.from([1, 2].flatMap((number) => [...frameNumbered(number)])),
  );
  const { run } = await watchOnce(folder, ...integrateTo(out, 'h5'));
  expect(await history.list(1)).toMatchObject([
    { id: run, kind: 'watch', status: 'done', result: { done: 1, failed: 0 } },
  ]);
  const alone = newPath('plain.h5');
  await succeed('integrate', { input: [input], poni, bins: 20, out: alone });
  const intensity = (path) => withHdf5(path, (file) => file.get('entry/data/intensity').value);
  expect(intensity(join(out, 'sweep.h5'))).toEqual(intensity(alone));

  const perFrame = () => watchOnce(folder, ...integrateTo(out, 'xye'), '--per-frame');
  await perFrame();
  expect(namesIn(join(out, 'sweep'))).toHaveLength(3);
  writeFrame(input, frameNumbered(3));
  expect(await perFrame()).toMatchObject({ status: 0, done: 1 });
  expect(namesIn(join(out, 'sweep'))).toEqual(['sweep_00000.xye', 'sweep_sum.xye']);
});

test('a half-written file is not yet, and one that changes is done again', async () => {
  const [folder, out] = [newFolder(), newFolder()];
  const whole = readFileSync(writeFrame(newPath('whole.tif'), frameNumbered(1)));
  const put = (name, bytes) => arrive(join(folder, name), (path) => writeFileSync(path, bytes));
  put('cut.tif', whole.subarray(0, 2000));
  put('empty.tif', '');
  put('preallocated.tif', Buffer.from(whole).fill(0, whole.length - 200));
  const master = writeMaster(folder, [frameNumbered(1), undefined], SHAPE);
  const open = new h5wasm.File(join(folder, 'open.h5'), 'w');
  open.create_dataset({ name: 'data', data: frameNumbered(1), shape: [1, 40, 48] });
  open.flush();

  const watch = startWatch(folder, ...integrateTo(out), '--settle', 0.1);
  await watch.says(/Not yet: .*cut\.tif/);
  await watch.says(/Not yet: .*empty\.tif is empty/);
  await watch.says(/Not yet: .*preallocated\.tif ends in blank pixels/);
  await watch.says(/Not yet: .*master\.h5.*data_000002\.h5 is missing/);
  await watch.says(/Not yet: .*open\.h5 is still open for writing/);
  expect(namesIn(out)).toEqual([]);

  open.close();
  for (const name of ['cut', 'empty', 'preallocated']) put(`${name}.tif`, whole);
  const putData = (number) =>
    arrive(join(folder, 'data_000002.h5'), (path) =>
      writeHdf5(path, { 'entry/data/data': packed(frameNumbered(number), SHAPE) }),
    );
  putData(2);
  await expect.poll(() => namesIn(out)).toHaveLength(5);
  const expected = await plain('integrate', join(folder, 'cut.tif'));
  for (const name of ['cut', 'empty', 'preallocated', 'open'])
    expect(textOf(out, `${name}.csv`)).toBe(expected);

  putData(3);
  await watch.says(/Done again, as it has changed: master\.h5/);
  expect(textOf(out, 'master.csv')).toBe(await plain('integrate', master));
  put('cut.tif', whole.subarray(0, 1000));
  await watch.says(/cut\.csv is from before it changed/);
  expect(await watch.stop()).toMatchObject({ done: 6 });
});

test('it goes on past bad files, also one that fails among others on the device', async () => {
  const [folder, out] = [newFolder(), newFolder()];
  const pair = (first) => Uint16Array.from([...frameNumbered(first), ...frameNumbered(first + 1)]);
  for (const number of [1, 2, 3]) {
    writeHdf5(join(folder, `${number}.h5`), { 'entry/data/data': packed(pair(number), SHAPE) });
  }
  // The first frame's first block gets a length that cannot be. The last frame stays sound.
  const bytes = readFileSync(join(folder, '2.h5'));
  const header = Buffer.alloc(8);
  header.writeBigUInt64BE(BigInt(2 * SHAPE.height * SHAPE.width));
  bytes.writeUInt32BE(2 ** 30, bytes.indexOf(header) + 12);
  writeFileSync(join(folder, '2.h5'), bytes);
  writeFileSync(join(folder, 'text.tif'), 'no image');

  const watch = await watchOnce(folder, ...integrateTo(out));
  expect(watch).toMatchObject({
    status: 2,
    done: 2,
    failed: [{ input: join(folder, '2.h5') }],
    waiting: [{ input: join(folder, 'text.tif') }],
  });
  expect(watch.stderr).toMatch(/Failed: .*2\.h5/);
  expect(namesIn(out)).toEqual(['1.csv', '3.csv']);
  expect(textOf(out, '3.csv')).toBe(await plain('integrate', join(folder, '3.h5')));
});

test('outputs, masks and temporary files are no inputs, and no two share an output', async () => {
  const folder = newFolder();
  for (const name of ['a.tif', 'a.tiff', 'b.tif', 'b.tmp.tif', 'c.tif.part', 'mask.tif'])
    writeFrame(join(folder, name), frameNumbered(name.length));
  const words = [...integrateTo(folder, 'out.h5'), '--save-mask', '{folder}/{name}_dead.npy'];
  const first = await watchOnce(folder, ...words);
  expect(first).toMatchObject({ status: 2, done: 2, waiting: [] });
  const clash = [{ reason: expect.stringMatching(/a\.tif and .*a\.tiff would both be written/) }];
  expect(first.failed).toMatchObject(clash);
  expect(first.stderr).toMatch(/mask\.tif is not an input/);
  const again = await watchOnce(folder, ...words, '--force');
  expect(again).toMatchObject({ done: 0, skipped: 2, failed: clash, waiting: [] });

  const data = writeHdf5(join(folder, 'raw.h5'), { data: packed(frameNumbered(1), SHAPE) });
  const before = readFileSync(data);
  const onItself = await watchOnce(folder, ...integrateTo(folder, 'h5'), '--match=raw*', '--force');
  expect(onItself.failed[0].reason).toMatch(/may be an input/);
  expect(readFileSync(data)).toEqual(before);
});

test('a restart does nothing twice, and passes off no result of other options', async () => {
  const [folder, out] = [newFolder(), newFolder()];
  const own = writePoni(SHAPE);
  const again = (...more) => watchOnce(folder, ...integrateTo(out), '--poni', own, ...more);
  for (const number of [1, 2]) writeFrame(join(folder, `${number}.tif`), frameNumbered(number));
  await again();
  const written = statSync(join(out, '1.csv')).ino;
  rmSync(join(out, '2.csv'));
  expect(await again('--memory', 1024)).toMatchObject({ status: 0, done: 1, skipped: 1 });

  const other = await again('--bins', 10);
  expect(other).toMatchObject({ status: 2, done: 0, skipped: 0 });
  expect(other.failed[0].reason).toContain('--bins has changed from 20 to 10');
  writeFileSync(own, textOf(writePoni(SHAPE, { distance: 0.07 })));
  expect((await again()).failed[0].reason).toContain('detector.poni has changed');
  expect(statSync(join(out, '1.csv')).ino).toBe(written);

  expect(await again('--force')).toMatchObject({ status: 0, done: 2 });
  expect(textOf(out, '1.csv')).toBe(await plain('integrate', join(folder, '1.tif'), { poni: own }));
  writeFileSync(join(out, '2.csv'), 'my notes');
  const edited = await again();
  expect(edited).toMatchObject({ done: 0, skipped: 1 });
  expect(edited.failed[0].reason).toContain('has been changed since it was made');
});

test('a SWMR file is followed in blocks, and otherwise waited for', async () => {
  const [folder, blocks, whole] = [newFolder(), newFolder(), newFolder()];
  const input = join(folder, 'run.h5');
  const writer = openSwmr(input);
  writer.growTo(4);
  const waited = await watchOnce(folder, ...integrateTo(whole));
  expect(waited.waiting[0].reason).toMatch(/is a SWMR file .* --block follows it/);
  const refused = await beambench('integrate', input, '--poni', poni, '--out', newPath('a.csv'));
  expect(refused.stderr).toContain('still being written');

  const follow = () => startWatch(folder, ...integrateTo(blocks), '--block', 3, '--settle', 0.1);
  const first = follow();
  await first.says(/run_000000\.csv/);
  writer.growTo(7);
  await first.says(/run_000003\.csv/);
  expect((await startWatch(folder, ...integrateTo(blocks)).done).stderr).toContain('Another job');
  first.child.kill('SIGKILL');
  await first.done;
  expect(existsSync(join(blocks, 'run_000006.csv'))).toBe(false);

  const second = follow();
  await second.says(/is followed until/);
  writer.growTo(8);
  writer.put(4, frameNumbered(40));
  writer.close();
  await second.says(/run_000006\.csv/);
  expect(await second.stop()).toMatchObject({ status: 0, done: 2 });
  expect(second.output.stderr).not.toContain('run_000000.csv');
  for (const frames of ['0:3', '3:6', '6:8']) {
    expect(textOf(blocks, `run_00000${frames[0]}.csv`)).toBe(
      await plain('integrate', input, { frames }),
    );
  }
});

test('blocks of another length are never left beside new ones', async () => {
  const [folder, out] = [newFolder(), newFolder()];
  const writer = openSwmr(join(folder, 'run.h5'));
  writer.growTo(8);
  writer.close();
  const inBlocksOf = (length) =>
    watchOnce(folder, ...integrateTo(out), '--block', length, '--force');
  expect(await inBlocksOf(4)).toMatchObject({ status: 0, done: 2 });
  for (const name of ['run_000000.csv', 'run_000004.csv']) {
    const failed = [{ reason: expect.stringContaining(`${name} and its like`) }];
    expect(await inBlocksOf(3)).toMatchObject({ status: 2, done: 0, failed });
    rmSync(join(out, name));
  }
  expect(await inBlocksOf(3)).toMatchObject({ status: 0, done: 3 });
});
