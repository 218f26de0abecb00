// Real disks that are small or read-only, in a mount namespace that ends with the test.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  cutOffWithAllParts,
  FIRST_PART_FINISHED,
  startJob,
  withFault,
} from '../support/crashes.js';
import { newFolder } from '../support/files.js';
import { history, queue } from '../support/jobs.js';
import { contentsOf, jobInParts } from '../support/parts.js';

/** Mounts a disk over `folder` for the commands that get `prefix`. Here it is seen at `view`. */
async function mountDisk(folder, kibibytes) {
  const script = 'mount -t tmpfs -o "size=$1k" tmpfs "$2" && echo mounted && exec cat';
  const holder = spawn('unshare', [
    '--map-root-user',
    '--mount',
    'sh',
    '-c',
    script,
    'sh',
    kibibytes,
    folder,
  ]);
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, 'data');
  const prefix = [
    'nsenter',
    `--target=${holder.pid}`,
    '--user',
    '--mount',
    '--preserve-credentials',
  ];
  const remount = (options) =>
    execFileSync(prefix[0], [...prefix.slice(1), 'mount', '-o', `remount,${options}`, folder]);
  return { prefix, remount, view: `/proc/${holder.pid}/root${folder}` };
}

const latestRun = async () => (await history.list(1))[0];

test('a job that cannot fit is refused before it begins', async () => {
  const job = await jobInParts('reconstruct to NeXus', queue);
  const { prefix, view } = await mountDisk(job.folder, 32);
  const { status, stderr } = await startJob(job, [], { prefix }).ended();
  expect([status, readdirSync(view)]).toEqual([1, []]);
  expect(stderr).toMatch(/Cannot write .*v\.h5: it needs .* of space, and its disk has .* free/);
  expect(stderr).not.toContain('Reconstructing');
});

test.each(['reconstruct to a folder', 'spots with a table'])(
  '%s on a disk that fills up spares the earlier result, and is resumed',
  async (name) => {
    const job = await jobInParts(name, queue, { force: true });
    const { prefix, view } = await mountDisk(job.folder, 4096);
    const run = (words, env) => startJob(job, words, { prefix, env }).ended();
    expect((await run([name.startsWith('spots') ? '--frames=0:2' : '--rows=0:2'])).status).toBe(0);
    const earlier = contentsOf(view);

    // The disk fills when the job is under way, as it does when others write to it too.
    const { status, stderr } = await run(
      [],
      withFault({ ...FIRST_PART_FINISHED, action: 'fill the disk' }),
    );
    rmSync(join(view, 'filler'));
    expect([status, contentsOf(view, false)]).toEqual([1, earlier]);
    expect(stderr).toMatch(/Cannot write .*: the disk is full\. \d+ of \d+ parts are kept/);
    expect(await latestRun()).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('full'),
    });

    expect((await run(['--resume'])).stderr).toContain('Resuming');
    expect(contentsOf(view)).toEqual(job.contents);
  },
);

test('a read-only folder is refused, and its earlier result and parts are as they were', async () => {
  const job = await jobInParts('integrate to CSV', queue, { force: true });
  const { prefix, remount, view } = await mountDisk(job.folder, 4096);
  const run = (words, env) => startJob(job, words, { prefix, env }).ended();
  writeFileSync(join(view, 'p.csv'), 'earlier');
  await run([], withFault({ ...FIRST_PART_FINISHED, action: 'kill both' }));
  const before = contentsOf(view);

  remount('ro');
  const { status, stderr } = await run([]);
  expect([status, contentsOf(view)]).toEqual([2, before]);
  expect(stderr).toContain('p.csv: the file system is read-only');
  expect(await latestRun()).toMatchObject({ status: 'failed', outputs: [] });

  remount('rw');
  expect((await run(['--resume'])).stderr).toContain('Resuming');
  expect(contentsOf(view)).toEqual(job.contents);
});

test('a second output can be on another disk', async () => {
  const profiles = join(newFolder(), 'p.dat');
  const job = await jobInParts('spots with a table', queue, { profiles });
  const expected = contentsOf(dirname(profiles));
  const { prefix, view } = await mountDisk(dirname(profiles), 4096);
  expect((await startJob(job, [], { prefix }).ended()).status).toBe(0);
  expect([contentsOf(job.folder), contentsOf(view)]).toEqual([job.contents, expected]);
});

test('a disk without room for an HDF5 header gives one line', async () => {
  const job = await jobInParts('reconstruct to NeXus', queue);
  const { prefix } = await mountDisk(job.folder, 8);
  const sample = { kind: 'sample', params: { input: 'powder', out: job.params.out, size: 64 } };
  const { status, stderr } = await startJob(sample, [], { prefix }).ended();
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^beambench: Cannot write .*: the disk is full\.\n$/),
  ]);
});

test("an earlier run's parts make room for a run that starts afresh", async () => {
  const job = await jobInParts('reconstruct to a folder', queue);
  const store = await cutOffWithAllParts(job);
  const { prefix, view } = await mountDisk(job.folder, 512);
  cpSync(store, join(view, basename(store)), { recursive: true });
  const { bavail, bsize } = statfsSync(view);
  writeFileSync(join(view, 'filler'), Buffer.alloc((bavail - 3) * bsize));
  const { status, stderr } = await startJob(job, [], { prefix }).ended();
  rmSync(join(view, 'filler'));
  expect([status, contentsOf(view)], stderr).toEqual([0, job.contents]);
});
