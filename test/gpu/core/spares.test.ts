import { afterEach, expect, test } from 'vitest';
import { withExecutor } from '../../../gpu/core/executor.js';
import { downloadBytes, uploadArray } from '../../../gpu/core/staging.js';
import { gpu } from '../../support/gpu.js';

afterEach(() => gpu.spares.want(false));

const work = (use) => withExecutor(gpu, undefined, async (executor) => use(executor));
const leaveOnes = () => work((executor) => uploadArray(executor, new Uint8Array(64).fill(1)));
const takeBuffer = () =>
  work(async (executor) => {
    const buffer = executor.arena.buffer('next', 64);
    return { buffer, bytes: await downloadBytes(executor, buffer, 64) };
  });

test.each([true, false])(
  'a buffer goes to the next work, as zeros, if wanted (%s)',
  async (isWanted) => {
    gpu.spares.want(isWanted);
    const left = await leaveOnes();
    const { buffer, bytes } = await takeBuffer();
    expect([buffer === left, bytes]).toEqual([isWanted, new Uint8Array(64)]);
  },
);

test('none is kept after a failure', async () => {
  gpu.spares.want(true);
  const left = await leaveOnes();
  await expect(work(() => Promise.reject(new Error('failed')))).rejects.toThrow('failed');
  expect((await takeBuffer()).buffer === left).toBe(false);
});

test('their number is bounded, and the oldest go first', async () => {
  gpu.spares.want(true);
  const left = await leaveOnes();
  await work(({ arena }) => Array.from({ length: 300 }, () => arena.buffer('many', 16)));
  expect((await takeBuffer()).buffer === left).toBe(false);
});
