import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { chooseVariant } from '../../../gpu/core/kernel.js';
import { backprojectKernel } from '../../../gpu/tomo/kernels/backproject.js';
import { saveTunings, tuningFile } from '../../../main/device/tunings.js';
import { writeFrames, writePoni } from '../../support/diffraction.js';
import { history, succeed, toCsv } from '../../support/jobs.js';
import { BRIEF } from '../../support/lab.js';

async function integrate(side) {
  const shape = { height: side, width: side };
  const input = writeFrames(Uint16Array, 1, shape, () => 1);
  const { kernelTimes, notices } = await toCsv('integrate', {
    input,
    poni: writePoni(shape),
    bins: 4,
  });
  return { variant: kernelTimes[0].variant, notices };
}

test('tune tries every variant, and later jobs of about that size use its choice', async () => {
  const { result, device, run } = await succeed('tune', {
    kernel: 'integrate',
    size: 32,
    ...BRIEF,
  });
  expect((await history.timingsOf(run)).map(({ sides }) => sides.B.label)).toEqual([
    'queued',
    'ring-runs',
    'per-pixel-atomics',
  ]);
  const { variant } = result.kernels[0];
  expect(JSON.parse(readFileSync(tuningFile(device), 'utf8'))).toMatchObject({
    format: 1,
    tunings: [{ kernel: 'integrate', size: 32, variant }],
  });
  expect((await integrate(32)).variant).toBe(variant);

  await saveTunings(device, [{ kernel: 'integrate', size: 32, variant: 'ring-runs' }]);
  expect([(await integrate(50)).variant, (await integrate(80)).variant]).toEqual([
    'ring-runs',
    'plain-first',
  ]);
  await succeed('tune', { reset: true });
  expect((await integrate(32)).variant).toBe('plain-first');

  writeFileSync(tuningFile(device), '{');
  expect(await integrate(32)).toEqual({
    variant: 'plain-first',
    notices: [expect.stringContaining('cannot be read')],
  });
});

test('the nearest tuning counts, unless its variant is gone or inaccurate', () => {
  const limits = { maxComputeWorkgroupStorageSize: 32768, maxTextureDimension2D: 8192 };
  const chosen = (...pairs) => {
    const tunings = pairs.map(([size, variant]) => ({ kernel: 'backproject', size, variant }));
    const device = { software: false, features: ['float32-filterable'], limits, tunings };
    return chooseVariant(backprojectKernel, device, backprojectKernel.example(20).problem).name;
  };
  expect(chosen([32, 'naive'], [16, 'workgroup-cache'])).toBe('workgroup-cache');
  expect([chosen([20, 'retired']), chosen([20, 'texture-x2'])]).toEqual([
    'block-slopes',
    'block-slopes',
  ]);
});
