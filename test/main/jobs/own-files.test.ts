// What --force may replace, and what an output keeps of the thing that it replaces.
import {
  appendFileSync,
  chmodSync,
  chownSync,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { beambench, start } from '../../support/command.js';
import { writeFrames, writeMaster, writePoni } from '../../support/diffraction.js';
import { newFolder, readTiff, writeHdf5, writeTiff } from '../../support/files.js';
import { forgetOutputs, queue, succeed } from '../../support/jobs.js';
import { contentsOf } from '../../support/parts.js';
import { asTiff, evenDegrees, simulate, writeExchange } from '../../support/scans.js';

const SHAPE = { height: 16, width: 16 };
const frames = (count) => writeFrames(Uint16Array, count, SHAPE, (a, b, c) => 9 + 7 * a + b * c);
const sweep = { input: frames(3), poni: writePoni(SHAPE), bins: 8, perFrame: true };
const made = simulate({ width: 16, rows: 4, degrees: evenDegrees(12) });
const scan = asTiff(made);

let folder;
const at = (...names) => join(folder, ...names);
beforeEach(() => void (folder = newFolder()));

async function expectSpared(kind, params, culprit) {
  const before = contentsOf(folder);
  const outcome = await queue.submit(kind, { ...params, force: true }).outcome;
  expect(outcome).toMatchObject({ badInput: true, error: expect.stringContaining(culprit) });
  expect(contentsOf(folder)).toEqual(before);
}

const FOLDERS = {
  profiles: {
    kind: 'integrate',
    params: () => ({ ...sweep, out: at('run.xye') }),
    own: 'run_00001.xye',
    lookAlikes: [
      'logbook_20240131.csv',
      'LaB6_calibrant_00001.xye',
      'rietveld_sum.dat',
      'run_00007.xye',
    ],
  },
  slices: {
    kind: 'reconstruct',
    params: () => ({ ...scan, out: at('run/') }),
    own: 'slice_00001.tif',
    lookAlikes: ['slice_00009.tif', 'slice_1.tif', 'center_12.5.tif'],
  },
};

describe.each(Object.entries(FOLDERS))('a folder of %s', (_, { kind, params, own, lookAlikes }) => {
  test("is not replaced if it holds only the user's files, whatever their names", async () => {
    mkdirSync(at('run'));
    for (const name of [...lookAlikes, own]) {
      writeFileSync(at('run', name), '1 2 3\n');
      await expectSpared(kind, params(), name);
      rmSync(at('run', name));
    }
  });

  describe.each(['its record', 'only the history', 'neither'])('with %s', (having) => {
    beforeEach(async () => {
      await succeed(kind, params());
      if (having !== 'its record') forgetOutputs({ withHistory: having !== 'neither' });
    });

    test('is replaced', async () => {
      const before = readdirSync(at('run'));
      const fewer = kind === 'integrate' ? { frames: '0:1' } : { rows: '0:2' };
      await succeed(kind, { ...params(), ...fewer, force: true });
      expect(readdirSync(at('run')).length).toBe(before.length - 2);
    });

    test('is spared if a copy of one of its files has been put into it', async () => {
      for (const name of lookAlikes) {
        copyFileSync(at('run', own), at('run', name));
        await expectSpared(kind, params(), name);
        rmSync(at('run', name));
      }
    });

    test('is spared if one of its files has been edited', async () => {
      appendFileSync(at('run', own), '# my notes\n');
      await expectSpared(kind, params(), own);
    });
  });
});

test.each(['csv', 'dat', 'xy', 'chi'])(
  '.%s profiles are known without a record',
  async (ending) => {
    const params = { ...sweep, out: at(`run.${ending}`), background: frames(2) };
    await succeed('integrate', { ...params, azimuthBins: ending === 'csv' ? 3 : 1 });
    forgetOutputs();
    await succeed('integrate', { ...sweep, out: at('run.xye'), force: true });
    expect(readdirSync(at('run')).filter((name) => !name.endsWith('.xye'))).toEqual([]);
  },
);

test('trial centres are known without a record, and a recorded folder may lack files', async () => {
  const { center, ...rest } = scan;
  await succeed('center', { ...rest, sweep: '7:8', out: at('run/') });
  forgetOutputs();
  await succeed('reconstruct', { ...scan, out: at('run/'), force: true });
  rmSync(at('run', 'slice_00001.tif'));
  await succeed('reconstruct', { ...scan, out: at('run/'), force: true });
  expect(readdirSync(at('run'))).toHaveLength(4);
});

test("the history tells an earlier release's slices from a later copy, also if some are gone", async () => {
  const params = { ...scan, out: at('run/') };
  await succeed('reconstruct', params);
  forgetOutputs({ withHistory: true });
  copyFileSync(at('run', 'slice_00003.tif'), at('run', 'slice_00004.tif'));
  await expectSpared('reconstruct', params, 'slice_00004.tif');
  for (const name of ['slice_00001.tif', 'slice_00004.tif']) rmSync(at('run', name));
  await succeed('reconstruct', { ...params, force: true });
});

test('a file that a sweep links to is an input', async () => {
  writeHdf5(at('mask.h5'), { mask: { data: new Uint32Array(256), shape: [16, 16] } });
  const link = { 'entry/instrument/detector/pixel_mask': { file: 'mask.h5', link: '/mask' } };
  const input = writeMaster(folder, [new Uint16Array(256)], SHAPE, link);
  await expectSpared(
    'integrate',
    { input, poni: sweep.poni, out: at('mask.h5') },
    'part of the input',
  );
});

test("a user's own TIFF slices are not taken for an earlier result", async () => {
  mkdirSync(at('run'));
  writeTiff(at('run', 'slice_00000.tif'), new Float32Array(256), [1, 16, 16]);
  await expectSpared('reconstruct', { ...scan, out: at('run/') }, 'slice_00000.tif');
});

test.each(['v.tif', 'v'])('a dangling link %s is written through', async (name) => {
  mkdirSync(at('disk'));
  symlinkSync(`disk/${name}`, at(name));
  await succeed('reconstruct', { ...scan, out: at(name) });
  expect([lstatSync(at(name)).isSymbolicLink(), readdirSync(at('disk'))]).toEqual([true, [name]]);
});

test('a link into a disk that is not mounted is refused, and stays', async () => {
  symlinkSync('disk/v.tif', at('v.tif'));
  const outcome = await queue.submit('reconstruct', { ...scan, out: at('v.tif') }).outcome;
  expect(outcome.error).toContain('no such file or folder');
  expect(lstatSync(at('v.tif')).isSymbolicLink()).toBe(true);
});

test('a prepared folder and a replaced file keep their mode and group', async () => {
  const own = process.getgid();
  const gid = process.getuid() === 0 ? 4321 : (process.getgroups().find((id) => id !== own) ?? own);
  mkdirSync(at('run'));
  writeFileSync(at('p.png'), '');
  for (const name of ['run', 'p.png']) chownSync(at(name), -1, gid);
  chmodSync(at('run'), 0o2770);
  chmodSync(at('p.png'), 0o640);
  await succeed('reconstruct', { ...scan, out: at('run/'), preview: at('p.png'), force: true });
  const access = (...names) => [statSync(at(...names)).mode & 0o7777, statSync(at(...names)).gid];
  expect([access('run'), access('p.png')]).toEqual([
    [0o2770, gid],
    [0o640, gid],
  ]);
  expect(statSync(at('run', 'slice_00000.tif')).gid).toBe(gid);
});

test('consent is for the files that were named, and a refusal names all that exist', async () => {
  const params = { ...scan, out: at('v.tif'), preview: at('v.png') };
  for (const name of ['v.tif', 'v.png']) writeFileSync(at(name), 'mine');
  const run = (replaces) => queue.submit('reconstruct', params, { replaces }).outcome;
  expect((await run([])).existing).toEqual([at('v.tif'), at('v.png')]);
  expect((await run([at('v.tif')])).existing).toEqual([at('v.png')]);
  expect(readFileSync(at('v.tif'), 'utf8')).toBe('mine');
  expect((await run([at('v.tif'), at('v.png')])).status).toBe('done');
});

test('the --settings file is an input, which only --save-settings may write', async () => {
  writeFileSync(at('set.json'), '{ "filter": "hann" }');
  const words = [
    'reconstruct',
    writeExchange(made),
    '--out',
    at('v.tif'),
    '--settings',
    at('set.json'),
    '--force',
  ];
  expect(await beambench(...words, '--preview', at('set.json'))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('part of the input'),
  });
  expect((await beambench(...words, '--save-settings', at('set.json'), '--rings')).status).toBe(0);
  expect(JSON.parse(readFileSync(at('set.json'), 'utf8'))).toMatchObject({
    filter: 'hann',
    rings: true,
  });
});

test('hidden files that only look like leftovers outlast jobs and `clean`', async () => {
  mkdirSync(at('.v.tif.0123abcd.beambench-parts'));
  const names = [
    '.v.tif.0123abcd.beambench-parts/notes.txt',
    '.v.tif.89abcdef.beambench-parts',
    '.v.tif.0123abcd.beambench-lock',
    '.v.tif.0123abcd.partial',
  ];
  for (const name of names) writeFileSync(at(name), 'mine');
  for (const name of readdirSync(folder)) utimesSync(at(name), 1, 1);
  const before = contentsOf(folder);
  await succeed('reconstruct', { ...scan, out: at('v.tif') });
  rmSync(at('v.tif'));
  await beambench('clean', folder);
  expect(contentsOf(folder)).toEqual(before);
});

test('`..` after a symbolic link leads where it does for every other program', async () => {
  mkdirSync(at('days/monday'), { recursive: true });
  symlinkSync('days/monday', at('current'));
  writeExchange(made, {}, at('days/scan.h5'));
  writeExchange(simulate({ width: 8, degrees: evenDegrees(4) }), {}, at('scan.h5'));
  writeFileSync(at('days/set.json'), '{ "preview": "p.png" }');
  const line =
    'reconstruct current/../scan.h5 --out current/../v.tif --settings current/../set.json';
  const run = () => start(line.split(' '), { cwd: folder }).done;
  await run();
  expect(readdirSync(at('days'))).toEqual(['monday', 'p.png', 'scan.h5', 'set.json', 'v.tif']);
  expect((await readTiff(at('days/v.tif'))).shape).toEqual([4, 16, 16]);
  renameSync(at('days'), at('unmounted'));
  expect(await run()).toMatchObject({ status: 2, stderr: expect.stringContaining('no such file') });
});
