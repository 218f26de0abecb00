import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from 'fast-png';
import { describe, expect, test, vi } from 'vitest';
import { KERNELS } from '../../gpu/kernels.js';
import { beambench, beambenchJson, start } from '../support/command.js';
import { newFolder, newPath, readTiff, writeTiff } from '../support/files.js';
import { besidesParts } from '../support/parts.js';
import { evenDegrees, simulate, writeExchange } from '../support/scans.js';

const small = (center = 11.5) => simulate({ width: 24, degrees: evenDegrees(36), center });

test('demo writes its measurements and their results, close to the truth', async () => {
  const out = newPath('demo');
  const { center, trueCenter, error, powder } = await beambenchJson('demo', '--out', out);
  expect(Math.abs(center - trueCenter)).toBeLessThan(0.1);
  expect(error).toBeLessThan(0.1);
  expect(readdirSync(out)).toEqual([
    'powder.h5',
    'powder.poni',
    'profiles.csv',
    'scan.h5',
    'slice.png',
    'volume.tif',
  ]);
  expect(powder.ring).toBeCloseTo(20.11, 1);
  expect(decode(readFileSync(join(out, 'slice.png'))).width).toBe(192);
});

test('sample, reconstruct, and the history from list to rerun', async () => {
  const cwd = newFolder();
  const run = async (line) => {
    const outcome = await start(line.split(' '), { cwd }).done;
    expect(outcome.status, outcome.stderr).toBe(0);
    return outcome;
  };
  await run('sample tomo --out scan.h5 --size 41 --rows 3 --frames 60 --center 21.3');
  const first = await run('reconstruct scan.h5 --out v.tif --filter Shepp --force --json');
  expect(first.stderr).toContain('Reconstructing: 100%\n');
  expect(first.stderr).not.toContain('\r');
  const { center, run: id } = JSON.parse(first.stdout);
  expect(center).toBeCloseTo(21.3, 0);

  expect((await run('history')).stdout).toMatch(
    new RegExp(`^${id} .* reconstruct +done .*v\\.tif$`, 'm'),
  );
  const { stdout } = await run(`history show ${id}`);
  expect(stdout).toContain(
    `reconstruct '${cwd}/scan.h5' --out '${cwd}/v.tif' --filter shepp-logan`,
  );
  expect(stdout).toMatch(/^backproject +\S+ +\d+ +\d+\.\d+$/m);

  expect((await beambench('history', 'rerun', id)).stderr).toContain('Add --force');
  const out = newPath('again.tif');
  await beambenchJson('history', 'rerun', id, '--out', out);
  expect(await readTiff(out)).toMatchObject({
    values: (await readTiff(join(cwd, 'v.tif'))).values,
  });
});

test('devices lists what --device takes, and a software device is announced', async () => {
  const { devices } = await beambenchJson('devices');
  const args = ['sample', 'tomo', '--size', 8, '--json', '--out'];
  const chosen = await beambench(...args, newPath('s.h5'), '--device', devices.length - 1);
  expect(JSON.parse(chosen.stdout).device).toBe(devices.at(-1).name);
  const byDefault = await beambench(...args, newPath('s.h5'));
  expect(byDefault.stderr.includes('No GPU was found')).toBe(devices[0].software);
});

test('bench checks and times each variant', async () => {
  const { kernels } = await beambenchJson('bench', '--kernel', 'bin,backproject', '--size', 16);
  const variants = KERNELS.find(({ name }) => name === 'backproject').variants;
  expect(kernels.map(({ variant }) => variant)).toEqual([
    'per-pixel',
    ...variants.map(({ name }) => name),
  ]);
  expect((kernels[1].rate * kernels[1].milliseconds) / 1000).toBeCloseTo(16 * 16 ** 3, 3);
  expect(kernels.filter(({ isDefault }) => isDefault)).toHaveLength(2);
});

test('a batch gives each scan its centre, goes on after a failure, and skips what is done', async () => {
  const folder = newFolder();
  const at = (name) => join(folder, name);
  writeExchange(small(10), {}, at('a.h5'));
  writeFileSync(at('b.h5'), 'no scan');
  writeExchange(small(13), {}, at('c.h5'));
  const first = ['--out', at('try.tif'), '--center', 10, '--type', 'uint8', '--roi', '2:20,2:20'];
  await beambenchJson('reconstruct', at('a.h5'), ...first, '--save-settings', at('s.json'));

  const scans = ['a.h5', 'b.h5', 'c.h5'].map(at);
  const args = [
    'batch',
    ...scans,
    '--settings',
    at('s.json'),
    '--roi',
    '0:9,0:9',
    '--out',
    '{folder}/out/{name}.tif',
  ];
  const { status, stdout } = await beambench(...args, '--json');
  expect(status).toBe(2);
  expect(JSON.parse(stdout).scans).toMatchObject([
    { status: 'done', center: expect.closeTo(10, 0) },
    { status: 'failed', error: expect.stringContaining('b.h5') },
    { status: 'done', center: expect.closeTo(13, 0) },
  ]);
  expect(readdirSync(at('out'))).toEqual(['a.tif', 'a_preview.png', 'c.tif', 'c_preview.png']);
  expect(await readTiff(at('out/c.tif'))).toMatchObject({
    shape: [2, 9, 9],
    values: expect.any(Uint8Array),
  });

  const written = statSync(at('out/a.tif')).mtimeMs;
  writeExchange(small(12), {}, at('b.h5'));
  const again = await beambench(...args);
  expect(again.status).toBe(0);
  expect(again.stdout).toMatch(
    /status +centre.*warnings\n.*skipped +(9\.|10).*\n.*done +1[12].*\n.*skipped +1[23]/,
  );
  expect(statSync(at('out/a.tif')).mtimeMs).toBe(written);
  expect((await beambench('batch', ...scans, '--out', at('same.tif'))).stderr).toContain(
    'would both',
  );
});

describe('a long job', () => {
  async function underWay() {
    const input = writeTiff(
      newPath('long.tif'),
      new Uint8Array(200 * 4000 * 64).fill(9),
      [200, 4000, 64],
    );
    const out = newPath('v.tif');
    const command = start(['reconstruct', input, '--out', out, '--center', 30, '--gpu-memory', 1]);
    await vi.waitFor(() => expect(command.output.stderr).toContain('Reconstructing'), 60_000);
    expect(existsSync(out)).toBe(false);
    return { ...command, left: () => besidesParts(out) };
  }
  const latestStatus = async () => (await beambenchJson('history', '--limit', 1)).runs[0].status;

  test('stops at Ctrl-C and leaves only finished parts', async () => {
    const { child, done, left } = await underWay();
    child.kill('SIGINT');
    expect(await done).toMatchObject({ status: 1, stderr: expect.stringContaining('Cancelled') });
    expect([left(), await latestStatus()]).toEqual([[], 'cancelled']);
  });

  test('leaves only finished parts when the command is killed', async () => {
    const { child, left } = await underWay();
    child.kill('SIGKILL');
    await vi.waitFor(() => expect(left()).toEqual([]), 20_000);
    expect(await latestStatus()).toBe('interrupted');
  });
});

test('a disk that takes no more is a failure that names the file, not bad input', async () => {
  const input = writeExchange(simulate({ width: 1024, rows: 10, degrees: evenDegrees(2) }));
  const out = newPath('v.tif');
  // A software driver keeps its compiled code in a file, so the limit cannot be tiny.
  const prefix = ['sh', '-c', 'ulimit -f 32768; exec "$@"', 'sh'];
  const env = { BEAMBENCH_HOME: newFolder() };
  const { status, stderr } = await start(['reconstruct', input, '--out', out], { prefix, env })
    .done;
  expect([status, besidesParts(out)]).toEqual([1, []]);
  expect(stderr).toContain(`Cannot write ${out}: the file is too large`);
});
