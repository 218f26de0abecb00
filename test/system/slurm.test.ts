// Against real Slurm: a cluster of one node, in a network namespace of its own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { keptParts } from '../../main/outputs/stores.js';
import { FIRST_PART_FINISHED, startJob, withFault } from '../support/crashes.js';
import { newFolder, newPath } from '../support/files.js';
import { history, queue } from '../support/jobs.js';
import { DATA } from '../support/measured-data.js';
import { besidesParts, contentsOf, jobInParts } from '../support/parts.js';

const WITH_SLURM = join(DATA, '../tools/with-slurm');

describe.skipIf(!existsSync(WITH_SLURM))('--slurm', () => {
  let cluster, prefix;
  beforeAll(async () => {
    cluster = spawn(WITH_SLURM, ['sh', '-c', 'echo "$$ $SLURM_CONF"; exec cat'], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const [pid, conf] = String((await once(cluster.stdout, 'data'))[0])
      .trim()
      .split(' ');
    prefix = ['nsenter', `--target=${pid}`, '--net', 'env', `SLURM_CONF=${conf}`];
  });
  afterAll(async () => {
    cluster.stdin.end();
    await once(cluster, 'close');
  });

  const slurm = (...words) => execFileSync(prefix[0], [...prefix.slice(1), ...words]).toString();
  const submit = (job, words, env = {}) => startJob(job, words, { prefix, env });
  const idsIn = (stderr) => [...stderr.matchAll(/Submitted Slurm job (\d+)/g)].map(([, id]) => id);

  test('tasks get the options, share the work, and make one run, without the history', async () => {
    const job = await jobInParts('reconstruct to TIFF', queue);
    const [{ id: before }] = await history.list(1);
    // Every process notes its script, and whether it loads SQLite.
    const spy = newPath('spy.cjs');
    writeFileSync(
      spy,
      `const { dlopen } = process;
       const note = (what) => process.env.SLURM_JOB_ID && require('fs').appendFileSync(__filename + '.log', what + '\\n');
       process.dlopen = (module, file, ...rest) => (note(file), dlopen(module, file, ...rest));`,
    );
    const options = [
      '--slurm=3',
      '--partition=main',
      '--time=7',
      '--sbatch=--comment=hello --mem=900M',
      '--json',
    ];
    const { stdout, stderr } = await submit(job, options, {
      NODE_OPTIONS: `--require ${JSON.stringify(spy)}`,
    }).ended();
    expect(contentsOf(job.folder), stderr).toEqual(job.contents);
    expect(JSON.parse(stdout)).toMatchObject({ ...job.result, run: before + 1 });
    expect(stderr).toMatch(/array of 1 task\.[^]*array of 3 tasks[^]*Reconstructing: 100%/);

    const [run] = await history.list(1);
    expect(run).toMatchObject({
      id: before + 1,
      status: 'done',
      device: { name: expect.any(String) },
    });
    expect(
      run.kernelTimes.find(({ kernel }) => kernel === 'backproject').calls,
    ).toBeGreaterThanOrEqual(8);
    const shown = slurm('scontrol', 'show', 'job', idsIn(stderr)[1]);
    for (const word of [
      'Partition=main',
      'TimeLimit=00:07:00',
      'Comment=hello',
      'MinMemoryNode=900M',
    ]) {
      expect(shown.split(word)).toHaveLength(4);
    }
    const loaded = readFileSync(`${spy}.log`, 'utf8');
    expect([loaded.includes('dawn'), loaded.includes('sqlite')]).toEqual([true, false]);
  });

  test.each([
    ['spots with NeXus', `it's "$(touch pwned)" \`touch pwned\`; 100%a\n#SBATCH --hold`],
    ['slime', 'back\\slash %j'],
  ])('a killed task of %s is tried again, and names stay text', async (name, awkward) => {
    const folder = join(newFolder(), awkward);
    mkdirSync(folder);
    const job = await jobInParts(name, queue, { folder });
    const env = withFault({ call: 'writev', path: 'output-0', action: 'kill both' });
    const { status, stderr } = await submit(
      job,
      ['--slurm=2', '--sbatch=--comment=$(touch${IFS}pwned)'],
      env,
    ).ended();
    expect([status, contentsOf(folder)], stderr).toEqual([0, job.contents]);
    expect(stderr).toMatch(/Slurm task \d+_\d stopped early.*tried again/);
    expect([existsSync('pwned'), readdirSync(dirname(folder))]).toEqual([false, [awkward]]);
  });

  test('tasks that keep failing end the job with their cause', async () => {
    const job = await jobInParts('integrate to CSV', queue);
    const env = withFault({
      call: 'writev',
      path: 'output-0',
      action: 'ENOSPC',
      marker: undefined,
    });
    const { status, stderr } = await submit(job, ['--slurm=1'], env).ended();
    // The first array finds the background.
    expect([status, idsIn(stderr).length, readdirSync(job.folder)]).toEqual([1, 1 + 3, []]);
    expect(stderr).toMatch(/failed: Cannot write .*the disk is full\. It was tried 3 times/);
  });

  test.each(['SIGINT', 'SIGKILL'])(
    '%s cancels running and waiting tasks, and their parts are resumed',
    async (signal) => {
      const job = await jobInParts('reconstruct to a folder', queue);
      const env = withFault({ ...FIRST_PART_FINISHED, action: 'hang', marker: undefined });
      const command = submit(job, ['--slurm=4'], env);
      await expect.poll(() => keptParts(job.params.out)?.finished).toBe(2);
      expect(slurm('squeue', '--noheader')).toContain('PD');
      command.child.kill(signal);
      await command.ended();
      await expect.poll(() => slurm('squeue', '--noheader')).toBe('');
      expect(besidesParts(join(job.folder, 'slices'))).toEqual([]);
      expect((await history.list(1))[0].status).toBe(
        signal === 'SIGINT' ? 'cancelled' : 'interrupted',
      );

      const { stderr } = await submit(job, [
        '--resume',
        ...(signal === 'SIGINT' ? ['--slurm=2'] : []),
      ]).ended();
      expect([stderr, contentsOf(job.folder)]).toEqual([
        expect.stringContaining('Resuming: 2 of'),
        job.contents,
      ]);
    },
  );

  test.each([
    ['--partition=nowhere', /sbatch failed: invalid partition/],
    ['--gres=gpu:1', /sbatch failed: .*gres/i],
  ])('%s, which the cluster refuses, is bad usage', async (option, message) => {
    const job = await jobInParts('integrate to CSV', queue);
    const { status, stderr } = await submit(job, ['--slurm=2', option]).ended();
    expect([status, stderr, readdirSync(job.folder)]).toEqual([
      2,
      expect.stringMatching(message),
      [],
    ]);
  });
});
