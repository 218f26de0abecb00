import { afterEach, describe, expect, test, vi } from 'vitest';
import { createGeometry, evenAngles } from '../../../gpu/tomo/geometry.js';
import { PaganinFilter } from '../../../gpu/tomo/paganin-filter.js';
import { reconstruct } from '../../../gpu/tomo/reconstruct.js';
import { planSlabs } from '../../../gpu/tomo/slab-plan.js';
import { OutOfMemoryError } from '../../../main/common/errors.js';
import { arraySource, constantSource } from '../../../main/common/frame-source.js';
import { MIB, upTo } from '../../../main/common/numbers.js';
import { openDevice } from '../../../main/device/devices.js';
import { gpu } from '../../support/gpu.js';
import { DARK, evenDegrees, FLAT, simulate } from '../../support/scans.js';

afterEach(() => vi.restoreAllMocks());

const [ANGLES, ROWS, WIDTH] = [13, 63, 21];
const AMPLE = { deviceBytes: 256 * MIB, stagingBytes: 64 * MIB };
const SCANT = { deviceBytes: 1, stagingBytes: 1 };

const counts = Uint16Array.from(
  simulate({ width: WIDTH, rows: ROWS, degrees: evenDegrees(ANGLES), noise: 0.03 }).counts,
);
counts[5 * WIDTH + 3] = counts[(2 * ROWS - 3) * WIDTH] = 0;
const flats = Uint16Array.from({ length: 9 * ROWS * WIDTH }, (_, index) => FLAT + (index % 101));
const scan = {
  projections: arraySource({ frames: ANGLES, height: ROWS, width: WIDTH, type: 'uint16' }, counts),
  darks: constantSource(DARK, ROWS, WIDTH),
  flats: [arraySource({ frames: 9, height: ROWS, width: WIDTH, type: 'uint16' }, flats)],
  flatPositions: new Float32Array(ANGLES),
};

function recipeWith({ binning = 1, ...changes } = {}) {
  const width = Math.floor(WIDTH / binning);
  const geometry = createGeometry({ width, angles: evenAngles(ANGLES), center: (width - 1) / 2 });
  return {
    geometry,
    method: 'fbp',
    takeLog: true,
    binning,
    encoding: { type: 'float32' },
    ...changes,
  };
}

async function slicesOf(recipe, parts, budget, more = {}, device = gpu) {
  const slices = {};
  const write = async (slice, bytes) => {
    expect(slices).not.toHaveProperty(String(slice));
    slices[slice] = Buffer.from(bytes).toString('base64');
  };
  const { defects } = await reconstruct(device, { scan, recipe, parts, budget, write, ...more });
  return { slices, defects };
}

describe('a slice has the same bits however the job is cut', () => {
  test.each([
    ['by back projection', {}],
    ['by block-slopes', { variant: 'block-slopes' }],
    ['by wide-kinks', { variant: 'wide-kinks' }],
    ['by Fourier inversion', { method: 'dfi' }],
    [
      'with outliers and rings removed, as bytes',
      {
        outlierThreshold: 0.05,
        ringMedianWidth: 5,
        encoding: { type: 'uint8', low: 0, high: 0.2 },
      },
    ],
    ['with phase retrieval', { paganin: new PaganinFilter(0.3, WIDTH, ROWS) }],
    [
      'binned, with both',
      { binning: 2, outlierThreshold: 0.05, paganin: new PaganinFilter(0.2, 10, 31) },
    ],
  ])('%s', async (_, changes) => {
    const recipe = recipeWith(changes);
    const height = Math.floor(ROWS / recipe.binning);
    const whole = await slicesOf(recipe, [upTo(height)], AMPLE);
    expect(Object.keys(whole.slices)).toHaveLength(height);
    expect(whole.defects).toBe(2);

    const parts = [
      { start: height - 4, end: height },
      { start: 1, end: 6 },
    ];
    const cutUp = await slicesOf(recipe, parts, SCANT);
    expect(Object.keys(cutUp.slices)).toHaveLength(9);
    expect(whole.slices).toMatchObject(cutUp.slices);
    expect(cutUp.defects).toBe(2);
  });
});

test('the next slab is read while the last is being written', async () => {
  const rowsRead = [];
  const projections = {
    ...scan.projections,
    read: (frames, rows, target) => {
      rowsRead.push(rows.start);
      return scan.projections.read(frames, rows, target);
    },
  };
  const write = (slice) =>
    vi.waitFor(() => expect(rowsRead).toContain(Math.min(slice - (slice % 2) + 2, 4)), 20_000);
  await slicesOf(recipeWith(), [upTo(6)], SCANT, { scan: { ...scan, projections }, write });
  expect(new Set(rowsRead)).toEqual(new Set([0, 2, 4]));
});

describe('out of memory', () => {
  /** Has the driver really refuse an allocation, during the calls of the device that `isRefused` picks. */
  function refuse(isRefused, method = 'createBuffer') {
    const call = gpu.device[method].bind(gpu.device);
    vi.spyOn(gpu.device, method).mockImplementation((descriptor) => {
      if (isRefused(descriptor)) {
        const size = [8192, 8192, 256];
        gpu.device.createTexture({ size, format: 'rgba32float', usage: GPUTextureUsage.COPY_DST });
      }
      return call(descriptor);
    });
  }
  const pairBytes = 8 * ANGLES * WIDTH;

  test('shrinks the slab and gives the same volume', async () => {
    const expected = await slicesOf(recipeWith(), [upTo(ROWS)], AMPLE);
    refuse(({ label, size }) => label === 'slab' && size > 4 * pairBytes);
    const notice = vi.fn();
    expect(await slicesOf(recipeWith(), [upTo(ROWS)], AMPLE, { notice })).toEqual(expected);
    expect(notice).toHaveBeenCalledWith(expect.stringContaining('out of memory'));
  });

  test('in mid-job writes no slice twice and counts no defect twice', async () => {
    const budget = { ...AMPLE, deviceBytes: 40 * pairBytes };
    let made = 0;
    let refusedAt = Infinity;
    refuse(() => ++made === refusedAt, 'createCommandEncoder');
    const expected = await slicesOf(recipeWith(), [upTo(ROWS)], budget);
    // Late in a second run, which makes as many.
    refusedAt = Math.round(1.9 * made);
    const notice = vi.fn();
    expect(await slicesOf(recipeWith(), [upTo(ROWS)], budget, { notice })).toEqual(expected);
    expect(notice).toHaveBeenCalledOnce();
  });

  test('fails when nothing fits', async () => {
    refuse(({ label }) => label === 'slab');
    const work = slicesOf(recipeWith(), [upTo(ROWS)], AMPLE);
    await expect(work).rejects.toThrow(OutOfMemoryError);
    await expect(work).rejects.toThrow('Not even two slices fit');
  });
});

test('a lost device fails the job in plain words', async () => {
  const doomed = await openDevice();
  const write = async () => doomed.device.destroy();
  const work = slicesOf(recipeWith(), [upTo(ROWS)], SCANT, { write }, doomed);
  await expect(work).rejects.toThrow(/^The GPU \(.+\) was lost/);
});

test.each(['read', 'write'])('a failed %s ends the job with its own error', async (which) => {
  const fail = () => Promise.reject(new Error('the disk is on fire'));
  const more =
    which === 'write'
      ? { write: fail }
      : { scan: { ...scan, projections: { ...scan.projections, read: fail } } };
  await expect(slicesOf(recipeWith(), [upTo(ROWS)], SCANT, more)).rejects.toThrow('on fire');
});

describe('the plan', () => {
  const card = {
    ...gpu.info,
    software: false,
    limits: { ...gpu.info.limits, maxBufferSize: 2 ** 31, maxStorageBufferBindingSize: 2 ** 31 },
  };
  const budget = { deviceBytes: 3072 * MIB, stagingBytes: 512 * MIB };
  const planFor = (width, angles, height, method = 'fbp', device = card) => {
    const geometry = createGeometry({ width, angles: evenAngles(angles), center: width / 2 });
    const projections = { frames: angles, height, width, type: 'uint16' };
    return planSlabs({ projections }, recipeWith({ geometry, method }), height / 2, device, budget);
  };
  const staging = ({ uploads, downloads }) =>
    uploads.buffers * uploads.bytesEach + downloads.buffers * downloads.bytesEach;

  test.each(['fbp', 'dfi'])('for %s does not grow with the rows', (method) => {
    const plan = planFor(2048, 2048, 200, method);
    expect(planFor(2048, 2048, 20_000, method)).toEqual(plan);
    expect(plan.deviceBytes).toBeLessThanOrEqual(budget.deviceBytes);
    expect(staging(plan)).toBeLessThanOrEqual(budget.stagingBytes);
  });
  test('for the widest detector keeps within the budget', () => {
    const plan = planFor(8192, 8192, 8192);
    expect(plan.deviceBytes).toBeLessThanOrEqual(budget.deviceBytes);
    expect(staging(plan)).toBeLessThan(800 * MIB);
  });
  test("names the limit if a pair of slices exceeds the device's", () => {
    const small = { ...card, limits: { ...card.limits, maxStorageBufferBindingSize: 128 * MIB } };
    expect(() => planFor(8192, 1000, 2, 'fbp', small)).toThrow(/512 MiB.*allows 128 MiB/);
  });
});
