// Scripts give arrays for files, and get arrays that equal the files.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { InputError, Session } from '../../main/api.js';
import { framesOf, readCsv, writePoni } from '../support/diffraction.js';
import { joined, readCells, view, writeStack } from '../support/features.js';
import { newFolder, newPath, readTiff, withHdf5, writeTiff } from '../support/files.js';
import { writeEdf, writeNpy } from '../support/image-files.js';
import { DARK, FLAT, levelFrames, simulate, writeExchange } from '../support/scans.js';

const session = new Session({ history: newPath('own.sqlite') });
afterAll(() => session.close());

const refusal = async (...call) => {
  const error = await session.run(...call).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  return error;
};

/** A table's arrays against its CSV file, which is rounded to three decimals or eight digits. */
async function expectSameTable(kind, params, least) {
  const out = newPath('table.csv');
  const [{ arrays, result }, filed] = [
    await session.run(kind, params),
    await session.run(kind, { ...params, out }),
  ];
  expect({ ...result, bytesRead: 0 }).toEqual({ ...filed.result, bytesRead: 0 });
  const { descriptor, seed, ...columns } = readCsv(out);
  expect(Object.keys(arrays)).toEqual(Object.keys(readCsv(out)));
  for (const [name, values] of Object.entries(columns)) {
    expect(values.length).toBeGreaterThanOrEqual(least);
    expect(arrays[name].shape).toEqual([values.length]);
    const isOff = (value, row) => !(Math.abs(arrays[name].data[row] - value) <= 6e-4);
    expect(values.filter(isOff), name).toEqual([]);
  }
  return { arrays, out };
}

describe('a scan', () => {
  const scan = simulate({ width: 32, rows: 3 });
  const [frames, height, width] = scan.shape;
  const counts = Uint16Array.from(scan.counts, Math.round);
  const images = scan.degrees.map((_, at) =>
    counts.subarray(at * height * width, (at + 1) * height * width),
  );
  const stack = { frames, height, width, type: 'uint16', images };
  const options = { angles: `0:${scan.degrees.at(-1)}`, flats: FLAT, darks: DARK };

  test('gives the same volume as TIFF, as a folder of EDF, as NumPy and as an array', async () => {
    const out = newPath('volume.tif');
    const input = writeTiff(newPath('scan.tif'), counts, scan.shape);
    const filed = await session.run('reconstruct', { input, out, ...options });
    expect(filed).not.toHaveProperty('arrays');
    const { values, shape } = await readTiff(out);
    expect(Math.max(...values)).toBeGreaterThan(0);

    const [folder, npy] = [newFolder(), newPath('scan.npy')];
    images.forEach((image, at) =>
      writeFileSync(join(folder, `p${at}.edf`), writeEdf({ ...stack, images: [image] })),
    );
    writeFileSync(npy, writeNpy(stack));
    // The first is a view into a larger buffer.
    const arrays = [
      Uint16Array.of(7, ...counts).subarray(1),
      Float64Array.from(counts),
      BigInt64Array.from(counts, BigInt),
    ];
    for (const other of [
      input,
      folder,
      npy,
      ...arrays.map((data) => ({ data, shape: scan.shape })),
    ]) {
      const done = await session.run('reconstruct', { input: other, ...options });
      expect(done.arrays).toEqual({ volume: { data: values, shape } });
      expect(done).toMatchObject({ outputs: [], result: { center: filed.result.center } });
    }
  });

  test('takes its flats, darks and angles as arrays, and the history names them', async () => {
    const expected = await session.run('reconstruct', {
      input: writeExchange(scan),
      type: 'uint16',
    });
    const out = newPath('volume.tif');
    const { run, inputs } = await session.run('reconstruct', {
      input: { data: scan.counts, shape: scan.shape },
      flats: levelFrames(scan, FLAT - 50, FLAT + 50),
      darks: levelFrames(scan, DARK - 2, DARK + 2),
      angles: { data: Float64Array.from(scan.degrees), shape: [frames] },
      type: 'uint16',
      out,
    });
    expect((await readTiff(out)).values).toEqual(expected.arrays.volume.data);
    expect([inputs, readdirSync(dirname(out))]).toEqual([[], ['volume.tif']]);

    const { parameters } = await session.history.find(run);
    expect(parameters).toMatchObject({ input: '<input array>', flats: '<flats array>' });
    const again = await refusal('reconstruct', { ...parameters, force: true });
    expect(again.message).toMatch(/<input array> was in a script's memory/);
  });

  test("in the ESRF's folder has its refs as flats, and no summed dark", async () => {
    const folder = newPath('sample');
    mkdirSync(folder);
    const save = (name, image) =>
      writeFileSync(join(folder, name), writeEdf({ ...stack, images: [image] }));
    const level = (value) => new Uint16Array(height * width).fill(value);
    images.forEach((image, at) => save(`sample${String(at).padStart(4, '0')}.edf`, image));
    save('ref0000_0000.edf', level(FLAT - 500));
    save('refHST0000.edf', level(FLAT));
    save('darkend0000.edf', level(20 * DARK));
    const params = { input: folder, angles: options.angles };
    expect((await session.run('reconstruct', params)).notices.join()).toMatch(/sum of darks/);
    save('dark.edf', level(DARK));
    const input = { data: counts, shape: scan.shape };
    expect((await session.run('reconstruct', params)).arrays).toEqual(
      (await session.run('reconstruct', { input, ...options })).arrays,
    );
  });

  test('takes its angles from a NumPy file', async () => {
    const [angles, data] = [
      newPath('angles.npy'),
      Float64Array.from(scan.degrees, (angle) => angle + 0.1),
    ];
    const image = writeNpy(
      { frames: 1, height: 1, width: 72, type: 'float64', images: [data] },
      { bigEndian: true },
    );
    writeFileSync(angles, image.toString('latin1').replace('(1,72)', '(72, )'), 'latin1');
    const params = { ...options, input: { data: counts, shape: scan.shape } };
    expect((await session.run('reconstruct', { ...params, angles })).arrays).toEqual(
      (await session.run('reconstruct', { ...params, angles: { data, shape: [72] } })).arrays,
    );
    expect((await session.run('inspect', { input: angles })).result.shape).toEqual([72]);
  });

  test('gives trial slices only for a sweep of centres', async () => {
    const params = { input: { data: counts, shape: scan.shape }, ...options };
    expect((await session.run('center', params)).arrays).toEqual({});
    const { arrays } = await session.run('center', { ...params, sweep: '15:16' });
    expect(arrays.volume.shape).toEqual([3, width, width]);
  });

  test.each([
    [{ input: counts }, 'input', /^The input must be \{ data, shape \}/],
    [{ input: { data: [1, 2], shape: [1, 2] } }, 'input', /typed array/],
    [{ input: { data: counts, shape: [0.5] } }, 'input', /whole numbers above 0/],
    [
      { input: { data: counts, shape: [2, 2] } },
      'input',
      /6912 values, but its shape 2 x 2 needs 4/,
    ],
    [{ input: { data: counts, shape: [6912] } }, 'input', /Images are \[rows, columns\]/],
    [{ flats: { data: new Uint8Array(4), shape: [2, 2] } }, 'flats', /are 2 x 2 pixels/],
    [{ angles: { data: new Uint8Array(72), shape: [8, 9] } }, 'angles', /must be a list/],
    [{ filter: { data: counts, shape: [6912] } }, 'filter', /^--filter cannot be an array/],
    [{ angles: [1, 2] }, 'angles', /must be \{ data, shape \}/],
    [{ input: { data: counts, shape: [72, 96], stride: [1, 72] } }, 'input', /in C order/],
    [{ flats: '/no/such.tif' }, 'flats', /no such file/],
    [{ center: 'middle' }, 'center', /^--center must be auto/],
    [{ center: 500 }, 'center', /centre 500 is outside.*--center/],
    [{ rows: '7:9' }, 'rows', /^--rows 7:9 is outside/],
    [{ resume: true }, 'resume', /^--resume needs files/],
  ])('is refused with the field at fault: %#', async (changes, field, message) => {
    const input = { data: counts, shape: scan.shape };
    const error = await refusal('reconstruct', { input, ...options, ...changes });
    expect([error.field, error.message]).toEqual([field, expect.stringMatching(message)]);
  });
});

test('an answer that is too large is refused with its size, and nothing is written', async () => {
  const input = { data: new Uint8Array(4 * 64 * 4096).fill(9), shape: [4, 64, 4096] };
  const preview = newPath('slice.png');
  const large = await refusal('reconstruct', { input, center: 2048, preview });
  expect(large.message).toMatch(/would take 4\.0 GiB of memory, and the limit is 2\.0 GiB/);
  expect(existsSync(preview)).toBe(false);
  const search = await refusal('slime', { size: '1', seed: '1', world: true });
  expect(search.message).toMatch(/would take about \d+\.\d TiB.*--out\.$/);
});

describe('a sweep', () => {
  const shape = { height: 40, width: 48 };
  const isSpot = (frame, row, column) => row % 13 < 2 && (column + frame) % 11 < 2;
  const data = framesOf(Int32Array, 3, shape, (...at) => (isSpot(...at) ? 900 : 5 + at[0]) + at[1]);
  const params = { input: { data, shape: [3, 40, 48] }, poni: writePoni(shape) };

  test.each([
    [{}, [3, 20]],
    [{ sum: true }, [20]],
    [{ azimuthBins: 4, frames: '1:3' }, [2, 4, 20]],
  ])('gives the profiles of its NeXus file with %o', async (options, expected) => {
    const out = newPath('profiles.h5');
    const input = writeTiff(newPath('frames.tif'), data, params.input.shape);
    await session.run('integrate', { ...params, ...options, bins: 20, input, out });
    const { arrays } = await session.run('integrate', { ...params, ...options, bins: 20 });
    expect(arrays.intensity.shape).toEqual(expected);
    withHdf5(out, (file) => {
      const group = file.get('entry/data');
      expect(Object.keys(arrays)).toHaveLength(group.keys().length);
      for (const name of group.keys()) {
        const { value, shape } = group.get(name);
        expect(arrays[name.replace('intensity_errors', 'sigma')]).toEqual({ data: value, shape });
      }
    });
  });

  test('may be several arrays and files, with an array for its mask', async () => {
    const frame = (at) => data.subarray(at * 1920, (at + 1) * 1920);
    const file = writeTiff(newPath('frame.tif'), frame(1), [1, 40, 48]);
    const input = [{ data: frame(0), shape: [40, 48] }, file, { data: frame(2), shape: [40, 48] }];
    const mask = { data: new Uint8Array(1920).fill(1, 960), shape: [40, 48] };
    const { arrays } = await session.run('integrate', { ...params, input, mask, bins: 20 });
    const whole = await session.run('integrate', { ...params, mask, bins: 20 });
    expect(arrays).toEqual(whole.arrays);
    expect(arrays.count.data.reduce((sum, count) => sum + count)).toBe(3 * 960);
  });

  test('gives the columns of its spots', () =>
    expectSameTable('spots', { ...params, threshold: 500 }, 30));

  test('without spots gives empty columns', async () => {
    const { arrays } = await session.run('spots', { ...params, threshold: 5000 });
    expect(arrays.x).toEqual({ data: new Float64Array(0), shape: [0] });
  });
});

describe('images', () => {
  const size = { width: 96, height: 80 };
  const frames = [0, 2].map((dx) => view(size, { move: [1, 0, dx, 0, 1, 0, 0, 0, 1] }));
  const [a, b] = frames.map((data) => ({ data, shape: [80, 96] }));

  test('give the columns of their features and matches', async () => {
    const { arrays, out } = await expectSameTable('features', { input: a }, 10);
    expect(arrays.descriptor.shape).toEqual([arrays.x.shape[0], 128]);
    const written = readCells(out).map((row) => row.descriptor);
    expect(Buffer.from(arrays.descriptor.data).toString('hex')).toBe(written.join(''));
    await expectSameTable('match', { a, b, model: 'shift' }, 8);
  });

  test('are aligned into the volume of their file', async () => {
    const out = newPath('aligned.tif');
    await session.run('align', { input: writeStack(frames, size), out });
    const input = { data: joined(frames), shape: [2, 80, 96] };
    const { arrays, result } = await session.run('align', { input });
    expect(result.unaligned).toEqual([]);
    expect(arrays.volume).toEqual({ data: (await readTiff(out)).values, shape: input.shape });
  });
});

test.each([{}, { order: 'nearest' }, { order: 'nearest', limit: 7 }])(
  'a slime search gives its rows with %o, and seeds with all their bits',
  async (options) => {
    const area = { x0: -40, z0: -40, width: 80, height: 80 };
    const params = { size: '1', seed: '9007199254740993', ...area, ...options };
    const { arrays } = await expectSameTable('slime', params, 7);
    expect(new Set(arrays.seed.data)).toEqual(new Set([9007199254740993n]));
  },
);
