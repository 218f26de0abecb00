// A resumed job trusts nothing that it has kept, and a refused one costs no parts.
import {
  closeSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { describe, expect, test } from 'vitest';
import { keptParts } from '../../main/outputs/stores.js';
import { cutOffWithAllParts } from '../support/crashes.js';
import { queue, succeed } from '../support/jobs.js';
import { contentsOf, jobInParts } from '../support/parts.js';

function cutShort(path, share = 0.8) {
  truncateSync(path, Math.floor(share * statSync(path).size));
}

function overwrite(path, share) {
  const file = openSync(path, 'r+');
  writeSync(file, '7654', Math.floor(share * statSync(path).size));
  closeSync(file);
}

/** As the first release wrote them. */
function removeChecksums(store) {
  const change = (name, edit) => {
    const value = deserialize(readFileSync(join(store, name)));
    writeFileSync(join(store, name), serialize(edit(value)));
  };
  const bare = ({ checksum, ...rest }) => rest;
  for (const name of readdirSync(store).filter((name) => name.endsWith('.done'))) {
    change(name, (records) =>
      records.map((record) => ({ ...bare(record), texts: record.texts.map(bare) })),
    );
  }
  change('plan', (plan) => ({
    ...plan,
    decisions: new Map([...plan.decisions].filter(([name]) => !name.startsWith('checksum'))),
  }));
}

async function resumeAfter(name, damage, more = {}) {
  const job = await jobInParts(name, queue);
  const store = await cutOffWithAllParts(job);
  damage(store, join(store, 'output-0'));
  const outcome = await succeed(job.kind, { ...job.params, ...more, resume: true });
  expect(contentsOf(job.folder)).toEqual(job.contents);
  expect(outcome.result).toMatchObject(job.result);
  return outcome.notices.join(' ');
}

const SOME = /making \d+ finished parts? again.*Resuming: [1-9]/;
const ALL = /making \d+ finished parts again/;

describe.each(['this release', 'the first release'])('parts of %s', (release) => {
  const resume = (name, damage) =>
    resumeAfter(name, (store, output) => {
      if (release === 'the first release') removeChecksums(store);
      damage(output, store);
    });

  test.each(['reconstruct to NeXus', 'integrate to a folder', 'spots with NeXus'])(
    'are kept if they are sound: %s',
    async (name) =>
      expect(await resume(name, () => undefined)).toMatch(/Resuming: (\d+) of \1 parts/),
  );

  test.each([
    ['reconstruct to TIFF', SOME, (output) => cutShort(output)],
    ['reconstruct to TIFF', ALL, (output) => truncateSync(output, 100)],
    ['reconstruct to NeXus', ALL, (output) => cutShort(output, 0.99)],
    ['reconstruct to a folder', SOME, (output) => rmSync(join(output, 'slice_00004.tif'))],
    ['reconstruct to a folder', SOME, (output) => cutShort(join(output, 'slice_00020.tif'))],
    ['integrate to CSV', SOME, (output) => cutShort(output)],
    ['integrate to a folder', SOME, (output) => cutShort(join(output, 'p_00003.dat'), 0.99)],
    ['spots with NeXus', ALL, (_, store) => cutShort(join(store, 'output-1'))],
    ['slime', ALL, (output) => truncateSync(output, 3)],
  ])('are made again if deleted or cut short: %s, %s', async (name, notice, damage) => {
    expect(await resume(name, damage)).toMatch(notice);
  });
});

test.each([
  ['reconstruct to TIFF', SOME, (output) => overwrite(output, 0.7)],
  ['reconstruct to NeXus', ALL, (output) => overwrite(output, 0.01)],
  ['reconstruct to a folder', SOME, (output) => overwrite(join(output, 'slice_00000.tif'), 0.9)],
  ['integrate to CSV', SOME, (output) => overwrite(output, 0.5)],
  ['integrate to a folder', SOME, (output) => overwrite(join(output, 'p_00022.dat'), 0.995)],
])('changed bytes are found: %s, %s', async (name, notice, damage) => {
  expect(await resumeAfter(name, (_, output) => damage(output))).toMatch(notice);
});

test('a file that was cut short and has grown again has its hole filled, also by helpers', async () => {
  const hollow = (_, output) => {
    const { size } = statSync(output);
    cutShort(output, 0.6);
    truncateSync(output, size);
  };
  expect(await resumeAfter('reconstruct to TIFF', hollow, { devices: '0,0' })).toMatch(SOME);
});

test('a command that is refused leaves the finished parts', async () => {
  const job = await jobInParts('reconstruct to TIFF', queue);
  await cutOffWithAllParts(job);
  const kept = keptParts(job.params.out);
  const typos = [
    { roi: '0:999,0:9' },
    { variant: 'fastest' },
    { device: 'H1000' },
    { paganin: 100 },
    { devices: '7,8' },
  ];
  for (const typo of typos) {
    const outcome = await queue.submit(job.kind, { ...job.params, ...typo }).outcome;
    expect([outcome.badInput, keptParts(job.params.out)], outcome.error).toEqual([true, kept]);
  }
  const { notices } = await succeed(job.kind, job.params);
  expect(notices).toContainEqual(expect.stringContaining('Starting afresh'));
  expect(contentsOf(job.folder)).toEqual(job.contents);
});
