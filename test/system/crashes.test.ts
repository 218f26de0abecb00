import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { keptParts } from '../../main/outputs/stores.js';
import { beambench, beambenchJson } from '../support/command.js';
import { FIRST_PART_FINISHED, startJob, withFault } from '../support/crashes.js';
import { newPath } from '../support/files.js';
import { history, queue, succeed } from '../support/jobs.js';
import { besidesParts, contentsOf, JOB_NAMES, jobInParts } from '../support/parts.js';

const [COMMAND, DEVICE, BOTH] = ['kill the command', 'kill the device process', 'kill both'];
const latestRun = async () => (await history.list(1))[0];

async function cutOff(job, fault) {
  const env = withFault(fault);
  const outcome = await startJob(job, [], { env }).ended();
  expect(existsSync(JSON.parse(env.TEST_FAULT).marker), outcome.stderr).toBe(true);
  return outcome;
}

async function expectResumeToMatch(job) {
  const outcome = await succeed(job.kind, { ...job.params, resume: true });
  expect(contentsOf(job.folder)).toEqual(job.contents);
  expect(outcome.result).toMatchObject(job.result);
  return outcome;
}

test.each(JOB_NAMES.map((name, index) => [name, [DEVICE, BOTH, COMMAND][index % 3]]))(
  '%s goes on from its first finished part (%s)',
  async (name, action) => {
    const job = await jobInParts(name, queue);
    const { stderr } = await cutOff(job, { ...FIRST_PART_FINISHED, action });
    expect(contentsOf(job.folder, false)).toEqual({});
    expect((await latestRun()).status).toBe(action === DEVICE ? 'failed' : 'interrupted');
    if (action === DEVICE)
      expect(stderr).toMatch(/was killed.*1 of \d+ parts are kept: add --resume/);
    const { notices } = await expectResumeToMatch(job);
    expect(notices).toContainEqual(expect.stringMatching(/^Resuming: 1 of \d+ parts/));
  },
);

describe('a kill leaves the earlier result or the whole new one', () => {
  const FILE = 'reconstruct to TIFF';
  const FOLDER = 'reconstruct to a folder';
  const TEXT = 'integrate to CSV';
  const moments = [
    [
      'with the lock just shown',
      FILE,
      { call: 'writeFileSync', path: 'beambench-lock', isAfter: true },
    ],
    ['among the slices', FILE, { call: 'writev', path: 'output-0', nth: 13 }],
    ['before the plan is saved', TEXT, { call: 'rename', path: 'plan$' }],
    ['with every part finished', TEXT, { ...FIRST_PART_FINISHED, nth: 2 }],
    ['just before the rename', TEXT, { call: 'rename', path: 'p\\.csv$' }],
    ['just after the rename', TEXT, { call: 'rename', path: 'p\\.csv$', isAfter: true }],
    [
      'between the two renames of a folder',
      FOLDER,
      { call: 'renameSync', path: 'replaced$', isAfter: true },
    ],
    ['before the old folder is deleted', FOLDER, { call: 'rm', path: 'replaced$' }],
  ];
  const cases = moments.flatMap((moment) =>
    [COMMAND, DEVICE, BOTH].map((action) => [action, ...moment]),
  );

  test.each(cases)('%s %s', async (action, _, name, fault) => {
    const job = await jobInParts(name, queue, { force: true });
    const other = name === TEXT ? { frames: '0:3' } : { rows: '2:6', center: 9 };
    await succeed(job.kind, { ...job.params, ...other });
    const earlier = contentsOf(job.folder);
    await cutOff(job, { ...fault, action });
    // With nobody left to put it back, an earlier folder waits under a hidden name for the next job.
    if (action === BOTH && fault.call === 'renameSync')
      await queue.submit(job.kind, { ...job.params, force: false }).outcome;
    expect([earlier, job.contents]).toContainEqual(contentsOf(job.folder, false));
    expect((await latestRun()).status).toMatch(/failed|interrupted/);
    await expectResumeToMatch(job);
  });
});

test('a result that has its name is not written to again, though its parts are still there', async () => {
  const job = await jobInParts('integrate to CSV', queue);
  await cutOff(job, { call: 'link', path: 'p\\.csv$', isAfter: true, action: BOTH });
  expect(contentsOf(job.folder, false)).toEqual(job.contents);
  const again = { ...job, params: { ...job.params, resume: true, force: true } };
  await cutOff(again, { call: 'writev', path: 'output-0', action: BOTH });
  expect(contentsOf(job.folder, false)).toEqual(job.contents);
  expect(keptParts(job.params.out)).toBeUndefined();
});

test('a lost device fails the job, and a resumed one gives the same', async () => {
  const job = await jobInParts('reconstruct to a folder', queue, { gpuMemory: 1, memory: 1 });
  const fault = { call: 'writev', path: 'slice_00002', action: 'lose the device' };
  const { status, stderr } = await cutOff(job, fault);
  expect([status, besidesParts(job.params.out.slice(0, -1))]).toEqual([1, []]);
  expect(stderr).toContain('was lost');
  expect(await latestRun()).toMatchObject({ status: 'failed', outputs: [] });
  await expectResumeToMatch(job);
});

test.each([
  ['read', 'scan\\.h5$', 'EIO'],
  ['writev', 'output-0', 'ESTALE'],
  ['fsync', 'output-0', 'EIO'],
])('a passing fault in %s is tried again', async (call, path, action) => {
  const job = await jobInParts('reconstruct to TIFF', queue);
  const { status, stderr } = await cutOff(job, {
    call,
    path,
    action,
    nth: call === 'fsync' ? 2 : 15,
  });
  expect([status, contentsOf(job.folder)]).toEqual([0, job.contents]);
  expect(stderr).toContain('Trying again in 1 s.');
});

describe('while a job runs', () => {
  async function hanging(env = {}) {
    const job = await jobInParts('integrate to CSV', queue);
    const command = startJob(job, [], {
      env: { ...withFault({ ...FIRST_PART_FINISHED, action: 'hang' }), ...env },
    });
    await expect.poll(() => keptParts(job.params.out)?.finished).toBe(1);
    return { job, command };
  }

  test('no other may write its output or clean its parts, and the machine stays awake', async () => {
    const inhibitor = newPath('systemd-inhibit');
    const log = `${inhibitor}.log`;
    writeFileSync(inhibitor, '#!/bin/sh\necho "$@" > "$0.log"; cat; echo released >> "$0.log"\n', {
      mode: 0o755,
    });
    const { job, command } = await hanging({ PATH: `${dirname(inhibitor)}:${process.env.PATH}` });
    const refused = await queue.submit(job.kind, { ...job.params, force: true, resume: true })
      .outcome;
    expect(refused).toMatchObject({
      badInput: true,
      error: expect.stringContaining('Another job is writing'),
    });
    expect((await beambenchJson('clean', job.folder)).items).toEqual([]);
    await expect
      .poll(() => existsSync(log) && readFileSync(log, 'utf8'))
      .toMatch(/^--what=sleep .*\n$/);

    command.child.kill('SIGKILL');
    await command.ended();
    expect(readFileSync(log, 'utf8')).toContain('released');
    await expectResumeToMatch(job);
  });

  test('Ctrl-C keeps the finished parts, until `clean` deletes them and nothing else', async () => {
    const { job, command } = await hanging();
    command.child.kill('SIGINT');
    expect((await command.ended()).stderr).toContain('Cancelled. 1 of 23 parts are kept');
    expect((await latestRun()).status).toBe('cancelled');
    const others = ['.notes.12345678.partial', 'notes.txt'];
    for (const name of others) writeFileSync(join(job.folder, name), '');
    const { folder } = keptParts(job.params.out);
    expect((await beambench('clean', '--dry-run')).stdout).toContain(folder);
    expect(existsSync(folder)).toBe(true);
    expect((await beambenchJson('clean')).items).toContainEqual({
      path: folder,
      bytes: expect.any(Number),
    });
    expect(readdirSync(job.folder)).toEqual(others);
  });
});
