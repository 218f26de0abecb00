// Every kernel of a job can be verified on the input that the job gives it.
import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { kernelNamed } from '../../gpu/kernels.js';
import { newPath } from '../support/files.js';
import { queue, succeed } from '../support/jobs.js';
import { BRIEF } from '../support/lab.js';

const [scan, sweep] = [newPath('scan.h5'), newPath('sweep.h5')];
const runs = {};

beforeAll(async () => {
  await succeed('sample', { kind: 'tomo', out: scan, size: 32, rows: 4, frames: 24 });
  await succeed('sample', { kind: 'crystal', out: sweep, size: 96, frames: 2 });
  const corrections = { outliers: 0.5, bin: 2, rings: true, paganin: 10, energy: 20, distance: 5 };
  const options = { center: 15.5, method: 'dfi', type: 'uint8', window: '0:1', ...corrections };
  runs.tomo = (
    await succeed('reconstruct', { input: scan, out: newPath('v.tif'), ...options })
  ).run;
});

async function verifyOn(kernel, source) {
  const names = kernelNamed(kernel).variants.map(({ name }) => name);
  const { result } = await succeed('ab', {
    kernel,
    a: names[0],
    b: names.at(-1),
    ...source,
    ...BRIEF,
  });
  expect([result.a.fault, result.b.fault]).toEqual([null, null]);
  return result;
}

test.each(['average', 'correct', 'attenuation', 'filter', 'backproject'])(
  '%s, on a scan',
  async (kernel) => {
    expect((await verifyOn(kernel, { data: scan })).conditions.data).toBe(scan);
    expect(readdirSync(dirname(scan))).toEqual(['scan.h5']);
  },
);

test.each(['outliers', 'bin', 'paganin', 'rings', 'dfi', 'export'])(
  '%s, from an earlier run',
  async (kernel) => {
    await verifyOn(kernel, { run: runs.tomo });
  },
);

test.each(['unpack', 'integrate', 'gather', 'strong-pixels', 'list-pixels'])(
  '%s, on a sweep',
  async (kernel) => {
    await verifyOn(kernel, { data: sweep });
  },
);

test('data that never reach the kernel are refused', async () => {
  const { error } = await queue.submit('ab', {
    kernel: 'rings',
    a: 'bitonic',
    b: 'bitonic',
    data: scan,
  }).outcome;
  expect(error).toMatch(/does not go through rings.*--run/);
});
