import { afterEach, expect, test, vi } from 'vitest';
import { withExecutor } from '../../../gpu/core/executor.js';
import { chooseVariant } from '../../../gpu/core/kernel.js';
import { Pacer } from '../../../gpu/core/pacer.js';
import { downloadBytes, uploadArray, UploadRing } from '../../../gpu/core/staging.js';
import { backprojectKernel } from '../../../gpu/tomo/kernels/backproject.js';
import { binningKernel } from '../../../gpu/tomo/kernels/binning.js';
import { GpuError, InputError } from '../../../main/common/errors.js';
import { noise } from '../../../main/common/random.js';
import { viewBytes } from '../../../main/common/samples.js';
import { gpu, withTrial } from '../../support/gpu.js';

afterEach(() => vi.restoreAllMocks());

const naive = backprojectKernel.variants.find(({ name }) => name === 'naive');

test('a long pass is cut into many submissions, and gives the same bits', async () => {
  await withTrial(backprojectKernel, backprojectKernel.example(32), async (trial) => {
    vi.spyOn(gpu.pacer, 'allowance').mockReturnValue(Infinity);
    const submit = vi.spyOn(gpu.device.queue, 'submit');
    const whole = await trial.output(naive);
    const usual = submit.mock.calls.length;

    // Three of the 32 workgroups at a time.
    gpu.pacer.allowance.mockReturnValue(3 * 4 * 16 * 16 * 2 * 32);
    submit.mockClear();
    expect(await trial.output(naive)).toEqual(whole);
    expect(submit.mock.calls.length - usual).toBe(10);
  });
});

test('more workgroups than one dispatch takes are folded', async () => {
  await withTrial(backprojectKernel, backprojectKernel.example(32), async (trial) => {
    const limits = { ...gpu.info.limits, maxComputeWorkgroupsPerDimension: 5 };
    vi.spyOn(gpu.info, 'limits', 'get').mockReturnValue(limits);
    expect(await trial.error(naive)).toBeLessThan(1e-5);
  });
});

test('the pacer aims at a tenth of a second, and grows by steps', () => {
  const pacer = new Pacer(false);
  pacer.observe('slow', 1e9, 0.5);
  pacer.observe('fast', 1e9, 0.0001);
  expect([pacer.allowance('slow'), pacer.isSettled('slow')]).toEqual([2e8, true]);
  expect([pacer.allowance('fast'), pacer.isSettled('fast')]).toEqual([16e9, false]);
});

test('kernels are timed and counted past the size of one query set', async () => {
  const { problem, inputs } = binningKernel.example(16);
  const times = await withExecutor(gpu, undefined, async (executor) => {
    const projections = await uploadArray(executor, inputs.projections);
    const binned = executor.arena.buffer('binned', 4096);
    for (let call = 0; call < 1100; call++)
      await executor.run(binningKernel, problem, { projections, binned });
    return executor.timer.collect();
  });
  expect(times).toMatchObject([{ kernel: 'bin', variant: 'per-pixel', calls: 1100 }]);
  expect(times[0].milliseconds).toBeGreaterThan(0);
});

test('a rejected command fails the read-back that follows it', async () => {
  const work = withExecutor(gpu, undefined, async (executor) => {
    const buffer = executor.arena.buffer('both', 4096);
    await executor.run(binningKernel, binningKernel.example(16).problem, {
      projections: buffer,
      binned: buffer,
    });
    return downloadBytes(executor, buffer, 16);
  });
  await expect(work).rejects.toThrow(GpuError);
  await expect(work).rejects.toThrow(/The GPU \(.+\) failed: .*both/s);
});

test('an array larger than the staging buffers makes the round trip', async () => {
  const bytes = viewBytes(noise(9_000_001, 0, 1, 1)).subarray(0, -1);
  const back = await withExecutor(gpu, undefined, async (executor) =>
    downloadBytes(executor, await uploadArray(executor, bytes), bytes.length),
  );
  expect(Buffer.compare(back, bytes)).toBe(0);
});

test('uploads fill side by side and are consumed in order', async () => {
  const events = [];
  await withExecutor(gpu, undefined, async (executor) => {
    const ring = new UploadRing(executor, { buffers: 2, bytesEach: 16 });
    const target = executor.arena.buffer('target', 16);
    const secondFilled = {};
    secondFilled.promise = new Promise((resolve) => (secondFilled.resolve = resolve));
    for (const index of [0, 1]) {
      const fill = async () => {
        if (index === 0) await secondFilled.promise;
        events.push(`filled ${index}`);
        secondFilled.resolve();
      };
      await ring.send({
        bytes: 16,
        target,
        fill,
        consume: async () => void events.push(`used ${index}`),
      });
    }
    await ring.submitted();
  });
  expect(events).toEqual(['filled 1', 'filled 0', 'used 0', 'used 1']);
});

test('the default variant is the fastest accurate one that the device supports', () => {
  const { problem } = backprojectKernel.example(16);
  const card = (memory, features = []) => ({
    name: 'a card',
    software: false,
    features,
    limits: { ...gpu.info.limits, maxComputeWorkgroupStorageSize: memory },
  });
  const chosen = (device, name = undefined) =>
    chooseVariant(backprojectKernel, device, problem, name).name;
  expect(chosen(card(32768))).toBe('block-slopes');
  expect(chosen(card(16384))).toBe('workgroup-cache');
  expect(chosen(card(0, ['float32-filterable']))).toBe('naive');
  expect(chosen(card(0, ['float32-filterable']), 'texture-x2')).toBe('texture-x2');
  expect(() => chosen(card(32768), 'texture-x2')).toThrow(InputError);
});
