import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { poissonSampler } from '../../../gpu/diffraction/poisson.js';
import { relativeError, sumOf } from '../../../main/common/numbers.js';
import { seededRandom } from '../../../main/common/random.js';
import {
  fixture,
  framesOf,
  packed,
  writeFrames,
  writeMaster,
  writePoni,
  writeText,
} from '../../support/diffraction.js';
import { newFolder, newPath, readTiff, writeHdf5 } from '../../support/files.js';
import { refusal, toCsv } from '../../support/jobs.js';

const integrate = (params) => toCsv('integrate', params);
const refuse = (params) => refusal(params, 'integrate');
const near = (values, digits = 5) => values.map((value) => expect.closeTo(value, digits));

const SHAPE = { height: 9, width: 7 };
const PIXELS = 63;
/** One bin without corrections, whose intensity is the mean of the valid pixels. */
const MEAN = { poni: writePoni(SHAPE), bins: 1, solidAngle: false };
const level = (Type, ...levels) =>
  writeFrames(Type, levels.length, SHAPE, (frame) => levels[frame]);

describe('a tilted detector gives what pyFAI does', () => {
  const answers = JSON.parse(readFileSync(fixture('tilted-pyfai.json'), 'utf8'));
  const place = { pixel2: 1.1e-3, poni1: 0.0213, poni2: 0.0187, rot1: 0.1, rot2: -0.07, rot3: 0.3 };
  const tilted = {
    input: fixture('tilted-counts.npy'),
    poni: writePoni({ height: 41, width: 47 }, place),
    bins: 12,
  };
  const references = { dark: fixture('tilted-dark.npy'), flat: fixture('tilted-flat.npy') };

  test.each([
    ...['q_nm^-1', 'q_A^-1', '2th_deg', '2th_rad', 'r_mm'].map((unit) => [unit, { unit }]),
    ['d_A', { unit: 'd_a', range: '2:8' }],
    ['sector', { range: '5:25', sector: '190:270' }],
    ['sector', { range: '5:25', sector: '190:-90' }],
    ['corrected', { range: '5:25', polarization: 0.9, ...references }],
    ['cake', { range: '5:25', azimuthBins: 6 }],
  ])('%s', async (name, params) => {
    const found = await integrate({ ...tilted, ...params });
    // pyFAI's first bin also takes the pixels just below a range, and ours does not.
    const compared = (values) => values.filter((_, bin) => !params.range || bin % 12 > 0);
    const expected = answers[name];
    expect(compared(found.count)).toEqual(compared(expected.count));
    expect(relativeError(found.radial, expected.radial)).toBeLessThan(1e-6);
    for (const part of ['intensity', 'sigma']) {
      expect(relativeError(compared(found[part]), compared(expected[part])), part).toBeLessThan(
        1e-6,
      );
    }
  });
});

describe('invalid pixels', () => {
  test.each([Uint8Array, Uint16Array, Uint32Array])(
    'the marker of DECTRIS data needs no mask (%#)',
    async (Type) => {
      const frames = framesOf(Type, 2, SHAPE, (frame, row) => (row <= frame ? -1 : 5));
      const { intensity, count } = await integrate({
        ...MEAN,
        input: writeMaster(newFolder(), [frames], SHAPE),
      });
      expect([intensity, count]).toEqual([
        [5, 5],
        [56, 49],
      ]);
    },
  );

  test('negative integers are markers unless --lowest allows them, and --saturation is valid', async () => {
    const input = writeFrames(Int32Array, 1, SHAPE, (_, row) => [-2, 11, 10][row] ?? 0);
    expect(await integrate({ ...MEAN, input, saturation: 10 })).toMatchObject({
      count: [49],
      intensity: near([70 / 49]),
      sigma: near([Math.sqrt(70 + 42) / 49]),
    });
    expect(await integrate({ ...MEAN, input, lowest: -5 })).toMatchObject({
      count: [63],
      intensity: near([19 / 9]),
    });
  });

  test('floats keep their sign, and lose NaN', async () => {
    const input = writeFrames(Float32Array, 1, SHAPE, (_, row) => (row === 0 ? NaN : -0.25));
    expect(await integrate({ ...MEAN, input })).toMatchObject({ count: [56], intensity: [-0.25] });
  });

  test('sums past 32 bits are exact, and past float32 are refused', async () => {
    expect(
      (await integrate({ ...MEAN, input: level(Uint32Array, 2 ** 32 - 2) })).intensity,
    ).toEqual([2 ** 32 - 2]);
    expect(await refuse({ ...MEAN, input: level(Float32Array, 1, 3e38) })).toMatch(
      /frame 1 .* too large/,
    );
  });

  test('an empty bin has count 0, whether it has no pixels or only invalid ones', async () => {
    const { intensity, sigma, count } = await integrate({
      ...MEAN,
      input: level(Int16Array, 4, -1),
      bins: 2,
      unit: 'r_mm',
      range: '0:20',
    });
    expect([count, intensity, sigma.slice(1)]).toEqual([
      [63, 0, 0, 0],
      [4, 0, 0, 0],
      [0, 0, 0],
    ]);
  });

  test('a pixel without a usable flat is left out', async () => {
    const flat = writeFrames(Float32Array, 2, SHAPE, (frame, row) =>
      row === 0 ? 0 : 1 + 2 * frame,
    );
    expect(
      await integrate({
        ...MEAN,
        input: level(Uint16Array, 9),
        flat,
        dark: level(Uint16Array, 2, 4),
      }),
    ).toMatchObject({ count: [56], intensity: [3] });
  });
});

test.each([0.05, 50])(
  'sigma clipping removes spots, and keeps a background of %d',
  async (mean) => {
    const shape = { height: 100, width: 101 };
    const poisson = poissonSampler(seededRandom(1));
    const clean = framesOf(Uint16Array, 1, shape, () => poisson(mean));
    const input = writeFrames(Uint16Array, 1, shape, (_, row, column) =>
      row === 20 && column < 10 ? 3000 * column + 500 : clean[row * 101 + column],
    );
    const params = { ...MEAN, input, poni: writePoni(shape) };
    const { intensity, count } = await integrate({ ...params, sigmaClip: 5 });
    expect(count).toEqual([10_090]);
    expect(intensity[0] / (sumOf(clean) / clean.length)).toBeCloseTo(1, 2);
  },
);

describe('masks', () => {
  const input = writeFrames(Uint16Array, 1, SHAPE, (_, row, column) =>
    row === 1 && column === 2 ? 9000 : 3,
  );
  const masked = { count: [62], intensity: [3] };

  test.each(['mask.npy', 'mask.edf', 'mask.msk', 'mask.h5', 'dioptas.mask'])(
    '%s is the right way up',
    async (name) => {
      expect(
        await integrate({ ...MEAN, input, mask: fixture(name), flipRows: name.length % 2 === 0 }),
      ).toMatchObject(masked);
    },
  );

  test.each(['npy', 'edf', 'tif', 'mask'])('a saved .%s reads back', async (ending) => {
    const saveMask = newPath(`saved.${ending}`);
    await integrate({ ...MEAN, input, mask: fixture('mask.npy'), saveMask });
    expect(await integrate({ ...MEAN, input, mask: saveMask })).toMatchObject(masked);
    expect(
      (await integrate({ ...MEAN, input, mask: saveMask, flipMask: true })).intensity[0],
    ).toBeGreaterThan(100);
    if (ending === 'mask') expect((await readTiff(saveMask)).values.indexOf(1)).toBe(7 * 7 + 2);
    if (ending === 'npy') expect(readFileSync(saveMask).subarray(-PIXELS).indexOf(1)).toBe(7 + 2);
  });
});

describe('normalisation', () => {
  const timed = (levels, seconds) =>
    writeHdf5(newPath('timed.h5'), {
      'entry/data/data': packed(
        framesOf(Uint16Array, levels.length, SHAPE, (frame) => levels[frame]),
        SHAPE,
      ),
      'entry/instrument/detector/count_time': Float64Array.from(seconds),
      'entry/diode': Float64Array.from(seconds, (time) => 10 * time),
    });
  const sample = { ...MEAN, input: timed([100, 400], [1, 2]) };

  test('by exposure, by a dataset, and by a list', async () => {
    const sigma = near([Math.sqrt(100 / PIXELS), Math.sqrt(400 / PIXELS) / 2]);
    expect(await integrate({ ...sample, normalize: 'exposure' })).toMatchObject({
      intensity: [100, 200],
      sigma,
    });
    expect((await integrate({ ...sample, normalize: '/entry/diode' })).intensity).toEqual([10, 20]);
    expect(
      (
        await integrate({
          ...sample,
          monitor: writeText('i0.txt', 'I0\r\n4\r\n8\r\n'),
          frames: '1:',
        })
      ).intensity,
    ).toEqual([50]);
  });

  test('a scaled background is subtracted, and its error adds up linearly in the sum', async () => {
    const params = {
      ...sample,
      normalize: 'exposure',
      background: timed([80, 80], [4, 4]),
      backgroundScale: 0.5,
    };
    const variances = {
      frames: [100 / PIXELS, 100 / PIXELS],
      background: (80 / PIXELS / 2) * (0.5 / 4) ** 2,
    };
    expect(await integrate(params)).toMatchObject({
      intensity: [90, 190],
      sigma: near(variances.frames.map((variance) => Math.sqrt(variance + variances.background))),
    });
    expect(await integrate({ ...params, sum: true })).toMatchObject({
      intensity: [280],
      count: [2 * PIXELS],
      sigma: near([Math.sqrt(sumOf(variances.frames) + 4 * variances.background)]),
    });
  });

  test('a value that is missing or zero is refused', async () => {
    expect(await refuse({ ...sample, normalize: 'monitor' })).toMatch(
      /by monitor: frame 0 .* has none/,
    );
    expect(await refuse({ ...sample, monitor: writeText('i0.txt', '4\n0\n') })).toMatch(
      /frame 1 .* has 0/,
    );
    expect(await refuse({ ...sample, monitor: writeText('i0.txt', '4\n5\n6\n') })).toMatch(
      /3 values.* 2 frames/,
    );
  });
});

describe('sweeps', () => {
  const part = (...levels) => framesOf(Uint16Array, levels.length, SHAPE, (frame) => levels[frame]);

  test('an aborted run gives the frames that exist, under their own numbers', async () => {
    const input = writeMaster(newFolder(), [part(1, 2), undefined, part(5), undefined], SHAPE);
    const { frame, intensity, notices, result } = await integrate({ ...MEAN, input });
    expect([frame, intensity, result.frames]).toEqual([[0, 1, 4], [1, 2, 5], 3]);
    expect(notices).toEqual([expect.stringMatching(/data_000002.h5 and 1 more are missing/)]);
    expect(await refuse({ ...MEAN, input: writeMaster(newFolder(), [undefined], SHAPE) })).toMatch(
      /data_000001.h5 is missing/,
    );
  });

  test('packed and plain files mix, over several batches', async () => {
    const levels = Array.from({ length: 150 }, (_, frame) => frame);
    const input = [
      writeMaster(newFolder(), [part(...levels.slice(0, 70))], SHAPE),
      level(Uint16Array, ...levels.slice(70)),
    ];
    expect(await integrate({ ...MEAN, input })).toMatchObject({ frame: levels, intensity: levels });
  });

  test('a damaged chunk is named by its frame', async () => {
    const folder = newFolder();
    const input = writeMaster(folder, [part(1, 2), part(3, 4)], SHAPE);
    const bytes = readFileSync(join(folder, 'data_000002.h5'));
    const lastChunk = bytes.lastIndexOf('000000000000007e00002000', undefined, 'hex');
    writeFileSync(join(folder, 'data_000002.h5'), bytes.fill(255, lastChunk + 16, lastChunk + 20));
    expect(await refuse({ ...MEAN, input })).toMatch(/frame 3 \(in data_000002.h5\).* damaged/);
  });

  test('a master along with its own data file is refused', async () => {
    const folder = newFolder();
    const input = [join(folder, 'data_000001.h5'), writeMaster(folder, [part(1)], SHAPE)];
    expect(await refuse({ ...MEAN, input })).toMatch(/already part of .*master.h5/);
  });
});

test('every variant gives the same file', async () => {
  const params = {
    input: fixture('tilted-counts.npy'),
    poni: writePoni({ height: 41, width: 47 }),
    bins: 12,
  };
  const texts = [];
  for (const variant of ['queued', 'plain-first', 'ring-runs', 'per-pixel-atomics']) {
    const { out, kernelTimes } = await integrate({ ...params, variant });
    expect(kernelTimes).toMatchObject([{ kernel: 'integrate', variant }, { kernel: 'tally' }]);
    texts.push(readFileSync(out, 'utf8'));
  }
  expect(new Set(texts).size).toBe(1);
});

const other = writeFrames(Uint16Array, 1, { height: 7, width: 9 }, () => 1);
test.each([
  [{ mask: other }, /mask .* 7 x 9 pixels .* 9 x 7/],
  [{ dark: other }, /dark .* 7 x 9 pixels/],
  [{ background: other }, /background .* 7 x 9 pixels/],
  [{ mask: level(Uint8Array, 1) }, /mask leaves no pixels/],
  [{ poni: writePoni({ height: 7, width: 9 }) }, /7 x 9 pixels .* 9 x 7/],
  [{ poni: writePoni(SHAPE, { wavelength: undefined }) }, /q_nm\^-1 needs a wavelength/],
  [{ poni: undefined }, /does not say where the detector is/],
  [{ range: '100:200' }, /No pixel lies within .* reaches from/],
  [{ frames: '3:5' }, /outside the sweep's 1 frames/],
  [{ input: [level(Uint16Array, 1), other] }, /9 x 7 uint16 pixels, but .* 7 x 9/],
  [{ input: writeText('notes.cbf', 'no frame') }, /notes.cbf is not an HDF5, TIFF, CBF, EDF/],
  [
    { input: writeText('cut.h5', readFileSync(fixture('even.h5')).subarray(0, 3000)) },
    /cut.h5.* truncated/,
  ],
  [{ saveMask: newPath('mask.png') }, /end a mask's name in/],
])('bad input is refused, and leaves nothing: %#', async (params, message) => {
  expect(await refuse({ ...MEAN, input: level(Uint16Array, 1), ...params })).toMatch(message);
});
