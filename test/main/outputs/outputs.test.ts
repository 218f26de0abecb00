import {
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { Outputs, writeOutput } from '../../../main/outputs/outputs.js';
import { newFolder } from '../../support/files.js';

const SLICES = /^slice_\d+$/;
let folder;
const at = (...names) => join(folder, ...names);
const outputs = (force, ...inputs) => new Outputs(new Set(inputs), force, () => undefined);
beforeEach(() => void (folder = newFolder()));

test('a file has its name only after the commit', async () => {
  const job = outputs(false);
  await writeOutput(await job.claimFile(at('v')), 'new');
  expect(existsSync(at('v'))).toBe(false);
  await job.flush();
  expect(await job.commit()).toEqual([at('v')]);
  expect([readdirSync(folder), readFileSync(at('v'), 'utf8')]).toEqual([['v'], 'new']);
});

test('an existing file needs --force, and stays until the commit', async () => {
  writeFileSync(at('v'), 'old');
  await expect(outputs(false).claimFile(at('v'))).rejects.toThrow('Add --force');
  const job = outputs(true);
  await writeOutput(await job.claimFile(at('v')), 'new');
  expect(readFileSync(at('v'), 'utf8')).toBe('old');
  await job.commit();
  expect(readFileSync(at('v'), 'utf8')).toBe('new');
});

test('a file that appears during the job is not replaced', async () => {
  const job = outputs(false);
  await job.claimFile(at('v'));
  writeFileSync(at('v'), 'theirs');
  await expect(job.commit()).rejects.toThrow('exists already');
  expect(readFileSync(at('v'), 'utf8')).toBe('theirs');
});

test('no name for an input can be replaced, even with --force', async () => {
  mkdirSync(at('in'));
  const input = at('in', 'slice_1');
  writeFileSync(input, 'scan');
  symlinkSync(input, at('soft'));
  linkSync(input, at('hard'));
  for (const name of [input, at('soft'), at('hard')]) {
    await expect(outputs(true, input).claimFile(name)).rejects.toThrow('part of the input');
  }
  await expect(outputs(true, at('soft')).claimFolder(at('in'), SLICES)).rejects.toThrow(
    'part of the input',
  );
});

test('a symbolic link is written through', async () => {
  writeFileSync(at('real'), 'old');
  symlinkSync(at('real'), at('v'));
  const job = outputs(true);
  await writeOutput(await job.claimFile(at('v')), 'new');
  await job.commit();
  expect([lstatSync(at('v')).isSymbolicLink(), readFileSync(at('real'), 'utf8')]).toEqual([
    true,
    'new',
  ]);
});

test('a folder is replaced as a whole, so old and new slices never mix', async () => {
  mkdirSync(at('v'));
  writeFileSync(at('v', 'slice_9'), '');
  await expect(outputs(false).claimFolder(at('v'), SLICES)).rejects.toThrow('Add --force');
  const job = outputs(true);
  writeFileSync(join((await job.claimFolder(at('v'), SLICES)).temporary, 'slice_1'), '');
  await job.commit();
  expect([readdirSync(folder), readdirSync(at('v'))]).toEqual([['v'], ['slice_1']]);
});

test('a folder with other files is never replaced, even if they came during the job', async () => {
  mkdirSync(at('v'));
  const job = outputs(true);
  await job.claimFolder(at('v'), SLICES);
  writeFileSync(at('v', 'notes.txt'), '');
  await expect(job.commit()).rejects.toThrow('notes.txt');
  await expect(outputs(true).claimFolder(at('v'), SLICES)).rejects.toThrow('notes.txt');
  expect(readdirSync(at('v'))).toEqual(['notes.txt']);
});

test('a missing folder and a name used twice are refused', async () => {
  const job = outputs(false);
  await expect(job.claimFile(at('no', 'v'))).rejects.toThrow(
    `Cannot write ${at('no', 'v')}: no such`,
  );
  await job.claimFile(at('v'));
  await expect(job.claimFile(at('v'))).rejects.toThrow('two outputs');
});

test('of two jobs that want one output at once, one gets it, and a longer name is another', async () => {
  const name = 'é'.repeat(120);
  const claims = [name, name, `${name}x`].map((file) => outputs(true).claimFile(at(file)));
  const refusals = (await Promise.allSettled(claims)).flatMap(
    ({ reason }) => reason?.message ?? [],
  );
  expect(refusals).toEqual([expect.stringContaining('Another job is writing')]);
});

test("another host's lock holds while it is touched, and that of an earlier boot does not", async () => {
  const lockWith = async (changes) => {
    const job = outputs(true);
    const { lock } = job.claimOf(await job.claimFile(at('v')));
    const contents = JSON.parse(readFileSync(lock, 'utf8'));
    writeFileSync(
      lock,
      JSON.stringify({ ...contents, writer: { ...contents.writer, ...changes } }),
    );
    return lock;
  };
  const lock = await lockWith({ host: 'node7' });
  await expect(outputs(true).claimFile(at('v'))).rejects.toThrow(/on node7.*lapses in 5 minutes/);
  utimesSync(lock, 0, Date.now() / 1000 - 301);
  await lockWith({ birth: 'an earlier boot' });
  const job = outputs(true);
  await job.claimFile(at('v'));
  await job.commit();
  expect(readdirSync(folder)).toEqual(['v']);
});
