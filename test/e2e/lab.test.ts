import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { KERNELS } from '../../gpu/kernels.js';
import { beambench, beambenchJson, start } from '../support/command.js';
import { writeFrames, writeText } from '../support/diffraction.js';
import { newFolder, newPath } from '../support/files.js';
import { edited, SCRIPTED_CLOCK, slowed } from '../support/lab.js';

const BRIEF = ['--size', 16, '--warm-up', 0, '--time-limit', 0.3];
const until = (check) => vi.waitFor(check, { timeout: 90_000, interval: 50 });

test('kernels lists every kernel with its variants', async () => {
  const { kernels } = await beambenchJson('kernels');
  expect(kernels.map(({ name }) => name)).toEqual(KERNELS.map(({ name }) => name));
  expect(kernels.find(({ name }) => name === 'backproject').variants).toContain('block-slopes');
});

test('an exported variant is slowed, fails a regression check, and is exported from the history', async () => {
  const file = newPath('mine.wgsl');
  await beambenchJson('kernels', 'export', 'copy', 'vectors', '--out', file);
  expect((await beambench('kernels', 'export', 'copy', 'vectors', '--out', file)).status).toBe(2);
  writeFileSync(file, slowed(readFileSync(file, 'utf8')));

  const options = [...BRIEF, '--clock', 'wall', '--fail-on-regression', '--json'];
  const { status, stdout, stderr } = await start(['ab', 'copy', 'vectors', file, ...options], {
    env: SCRIPTED_CLOCK,
  }).done;
  const { verdict, ratio, run, blocks } = JSON.parse(stdout);
  expect([status, verdict, ratio < 0.5]).toEqual([1, 'slower', true]);
  expect(stderr).toContain('mine.wgsl is slower than vectors');

  const [json, markdown] = [newPath('s.json'), newPath('s.md')];
  for (const out of [json, markdown]) await beambenchJson('history', 'export', run, '--out', out);
  expect(JSON.parse(readFileSync(json, 'utf8')).samples).toHaveLength(4 * blocks);
  expect(readFileSync(markdown, 'utf8')).toMatch(
    /\| A: vectors \| B: mine.wgsl \|[^]*Verdict on B: slower/,
  );
});

test('a wrong kernel ends the command with status 1', async () => {
  const file = writeText('mine.wgsl', edited('copy', 'vectors', '= source', '= -source'));
  const { status, stdout } = await beambench('ab', 'copy', 'vectors', file, ...BRIEF);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/B is wrong[^]*No speed verdict/)]);
});

test('--watch runs again on each save, and outlives a compile error', async () => {
  const cwd = newFolder();
  const save = (code) => {
    writeFileSync(join(cwd, 'next'), code);
    renameSync(join(cwd, 'next'), join(cwd, 'mine.wgsl'));
  };
  save('fn broken(');
  const { child, output, done } = start(
    ['ab', 'copy', 'vectors', 'mine.wgsl', ...BRIEF, '--watch'],
    { cwd },
  );
  await until(() => expect(output.stderr).toMatch(/mine.wgsl:1:\d+: [^]*Watching/));
  save(edited('copy', 'vectors'));
  await until(() => expect(output.stdout).toContain('Verdict on B'));
  child.kill('SIGINT');
  expect((await done).status).toBe(0);
});

test('a job waits while another process times kernels, and not for one that was killed', async () => {
  const timing = start([
    'ab',
    'copy',
    'vectors',
    'vectors',
    '--size',
    16,
    '--time-limit',
    170,
    '--precision',
    0.001,
  ]);
  await until(() => expect(timing.output.stderr).toContain('Timing copy'));
  const input = writeFrames(Uint16Array, 1, { height: 8, width: 8 }, () => 1);
  const job = start(['spots', input, '--threshold', 5, '--out', newPath('s.csv')]);
  await until(() => expect(job.output.stderr).toMatch(/Waiting for beambench process \d+/));
  expect(job.child.exitCode).toBeNull();
  timing.child.kill('SIGKILL');
  expect((await job.done).status).toBe(0);
});
