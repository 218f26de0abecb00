import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { relativeError, sumOf } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import { sinogramCacheFolder } from '../../../main/system/home.js';
import { newFolder, newPath, writeHdf5, writeTiff } from '../../support/files.js';
import { queue, reconstruct, refusal } from '../../support/jobs.js';
import {
  asTiff,
  DARK,
  evenDegrees,
  FLAT,
  levelFrames,
  simulate,
  writeExchange,
} from '../../support/scans.js';

const scan = simulate({ width: 32, degrees: evenDegrees(40) });
const { center } = scan;
const [, ROWS, WIDTH] = scan.shape;
const PIXELS = ROWS * WIDTH;
let expected;
beforeAll(async () => void (expected = await reconstruct(asTiff(scan))));

async function expectSame(params, reference = expected.values) {
  const volume = await reconstruct({ center, ...params });
  expect(volume.values).toHaveLength(reference.length);
  expect(relativeError(volume.values, reference)).toBeLessThan(1e-4);
  return volume;
}

const frameOf = (index) => [...scan.counts.subarray(index * PIXELS, (index + 1) * PIXELS)];
const level = (value) => new Array(PIXELS).fill(value);

/** As Diamond writes it: nested, float keys, no units, frames in another file. */
function writeNxTomo(frames) {
  const folder = newFolder();
  const data = Float32Array.from(frames.flatMap(({ counts }) => counts));
  writeHdf5(join(folder, 'frames.h5'), {
    'entry/data': { data, shape: [frames.length, ROWS, WIDTH] },
  });
  return writeHdf5(join(folder, 'scan.nxs'), {
    'entry1/camera': { link: '/entry', file: 'frames.h5' },
    'entry1/unrelated': { link: '/x', file: 'gone.h5' },
    'entry1/tomo_entry/definition': ['NXtomo'],
    'entry1/tomo_entry/instrument/detector/data': { link: '/entry1/camera/data' },
    'entry1/tomo_entry/instrument/detector/image_key': Float64Array.from(frames, ({ key }) => key),
    'entry1/tomo_entry/sample/rotation_angle': Float64Array.from(
      frames,
      ({ angle = NaN }) => angle,
    ),
  });
}

const projections = (gain = () => 1) =>
  scan.degrees.map((angle, index) => ({
    key: 0,
    angle,
    counts: frameOf(index).map((count) => DARK + (count - DARK) * gain(index)),
  }));
const dark = { key: 2, counts: level(DARK) };
const flat = (gain = 1) => ({ key: 1, counts: level(DARK + (FLAT - DARK) * gain) });

describe('Data Exchange', () => {
  test('plain', () => expectSame({ input: writeExchange(scan) }));

  test('with angles in radians', async () => {
    const radians = Float64Array.from(scan.degrees, (angle) => (angle * Math.PI) / 180);
    await expectSame({
      input: writeExchange(scan, { 'exchange/theta': { data: radians, attrs: { units: 'rad' } } }),
    });
    const { notices } = await expectSame({
      input: writeExchange(scan, { 'exchange/theta': radians }),
    });
    expect(notices[0]).toContain('taken as radians');
  });

  test('without angles takes 0 to 180 and says so', async () => {
    const input = writeExchange(scan, { 'exchange/theta': undefined });
    const inclusive = await reconstruct({ ...asTiff(scan), angles: '0:180' });
    expect((await expectSame({ input }, inclusive.values)).notices[0]).toContain('has no angles');
    await expectSame({ input, angles: `${writeExchange(scan)}::/exchange/theta` });
  });

  test('with flats and darks from other files', async () => {
    const input = writeExchange(scan, {
      'exchange/data_white': levelFrames(scan, 5000),
      'exchange/data_dark': undefined,
    });
    const other = writeExchange(scan, { 'exchange/data': undefined });
    await expectSame({ input, flats: other, darks: other });
    const darks = writeTiff(newPath('d.tif'), Uint8Array.from(level(DARK)), [1, ROWS, WIDTH]);
    await expectSame({ input, flats: `${other}::/exchange/data_white`, darks });
  });

  test('with flats before and after, told apart by theta_white', () => {
    const counts = Float32Array.from(
      projections((index) => 1 - (0.3 * (index + 0.5)) / 40).flatMap((frame) => frame.counts),
    );
    const flats = levelFrames(scan, FLAT, DARK + 0.7 * (FLAT - DARK));
    const changes = {
      'exchange/data_white': flats,
      'exchange/theta_white': Float64Array.of(0, 180),
    };
    return expectSame({ input: writeExchange({ ...scan, counts }, changes) });
  });
});

describe('NXtomo', () => {
  test('skips invalid frames and follows links', async () => {
    const frames = [dark, flat(), ...projections()].toSpliced(9, 0, {
      key: 3,
      angle: 5,
      counts: level(1),
    });
    const input = writeNxTomo(frames);
    expect((await expectSame({ input })).inputs).toEqual([
      input,
      join(dirname(input), 'frames.h5'),
    ]);
  });

  test('interpolates flats over a fading beam', async () => {
    const fading = projections((index) => 1 - (0.4 * (index + 0.5)) / 40).toSpliced(
      10,
      0,
      flat(0.9),
    );
    const input = writeNxTomo([flat(1.01), flat(0.99), ...fading, flat(0.6), dark]);
    await expectSame({ input });
    const averaged = await reconstruct({ input, center, flatMode: 'mean' });
    expect(relativeError(averaged.values, expected.values)).toBeGreaterThan(1e-3);
  });

  test('names the missing file of a dangling link', async () => {
    const input = writeNxTomo([dark, flat(), ...projections()]);
    rmSync(join(dirname(input), 'frames.h5'));
    expect(await refusal({ input })).toContain(
      `${join(dirname(input), 'frames.h5')}, which is missing`,
    );
  });

  test('never has a linked file replaced', async () => {
    const input = writeNxTomo([dark, flat(), ...projections()]);
    const out = join(dirname(input), 'frames.h5');
    const before = readFileSync(out);
    const outcome = await queue.submit('reconstruct', { input, out, force: true }).outcome;
    expect(outcome).toMatchObject({
      badInput: true,
      error: expect.stringContaining('part of the input'),
    });
    expect(readFileSync(out)).toEqual(before);
  });
});

describe('TIFF', () => {
  const angles = `0:${scan.degrees.at(-1)}`;

  test('a folder in natural order, with its darks and flats', () => {
    const input = newFolder();
    const write = (name, values) =>
      writeTiff(join(input, name), Float32Array.from(values), [1, ROWS, WIDTH]);
    scan.degrees.forEach((_, index) => write(`tomo_${index}.tif`, frameOf(index)));
    write('dark_0.tif', level(DARK));
    write('tomo_flat1.tif', level(FLAT));
    return expectSame({ input, angles });
  });

  const firstRows = (values) => values.filter((_, index) => index % PIXELS < WIDTH);
  const sinogram = (values) => writeTiff(newPath('s.tif'), firstRows(values), [1, 40, WIDTH]);

  test('one image is a sinogram', async () => {
    const flats = writeTiff(newPath('f.tif'), new Uint16Array(3 * WIDTH).fill(FLAT), [1, 3, WIDTH]);
    await expectSame(
      { input: sinogram(scan.counts), angles, flats, darks: DARK },
      expected.slice(0),
    );
    await expectSame({ input: sinogram(scan.attenuation), angles, log: false }, expected.slice(0));
  });

  test('without flats the open beam is estimated, and transmission is left as it is', async () => {
    const { notices } = await expectSame(
      { input: sinogram(scan.counts), angles, darks: DARK },
      expected.slice(0),
    );
    expect(notices).toEqual([expect.stringContaining(`${FLAT} counts`)]);
    const transmission = sinogram(scan.attenuation.map((value) => Math.exp(-value)));
    expect((await expectSame({ input: transmission, angles }, expected.slice(0))).notices).toEqual(
      [],
    );
  });
});

describe('a compressed scan that exceeds the memory budget', () => {
  const shape = [96, 64, 128];
  const counts = Uint16Array.from(noise(96 * 64 * 128, 1000, 30000, 3));
  const large = { shape, counts, degrees: evenDegrees(96) };
  const write = (chunks) =>
    writeExchange(large, { 'exchange/data': { data: counts, shape, chunks, compression: 'gzip' } });
  const small = { center: 60, roi: '60:68,60:68', memory: 1 };
  const cacheBytes = () =>
    existsSync(sinogramCacheFolder())
      ? readdirSync(sinogramCacheFolder()).map(
          (name) => statSync(join(sinogramCacheFolder(), name)).size,
        )
      : [];
  /** So low a detector is all within the bands that are checked. */
  const CHECKED = counts.byteLength;
  /** The bytes taken from the scan, as a share of its size. */
  const shareRead = ({ result }, input, fromCache) =>
    (result.bytesRead - fromCache) / statSync(input).size;

  let inMemory;
  beforeAll(async () => {
    inMemory = await reconstruct({ input: write([1, 64, 128]), ...small, memory: 100 });
    expect(cacheBytes()).toEqual([]);
  });

  test('is read once if it is chunked by frame, and not again by the next job', async () => {
    const input = write([1, 64, 128]);
    const first = await reconstruct({ input, ...small, gpuMemory: 2 });
    expect(first.values).toEqual(inMemory.values);
    expect(first.kernelTimes.find(({ kernel }) => kernel === 'filter').calls).toBeGreaterThan(4);
    expect(cacheBytes()).toEqual([counts.byteLength]);
    expect(shareRead(first, input, CHECKED + counts.byteLength)).toBeGreaterThan(0.95);
    expect(shareRead(first, input, CHECKED + counts.byteLength)).toBeLessThan(1.3);

    const again = await reconstruct({ input, ...small, rows: '8:12' });
    expect(again.slice(0)).toEqual(inMemory.slice(8));
    expect(shareRead(again, input, CHECKED + counts.byteLength / 16)).toBeLessThan(0.3);
  });

  test('is not taken from the cache once it has changed, and the cache keeps to its cap', async () => {
    const input = write([1, 64, 128]);
    await reconstruct({ input, ...small, rows: '0:32' });
    const halved = {
      data: counts.map((count) => count >> 1),
      shape,
      chunks: [1, 64, 128],
      compression: 'gzip',
    };
    writeExchange(large, { 'exchange/data': halved }, input);
    const changed = await reconstruct({ input, ...small, rows: '0:32', cacheSize: 2 ** -10 });
    expect(changed.slice(0)).not.toEqual(inMemory.slice(0));
    expect(cacheBytes()).toEqual([counts.byteLength / 2]);
  });

  test('goes through memory in bands if it is chunked by sinogram', async () => {
    const input = write([96, 1, 128]);
    const banded = await reconstruct({ input, ...small });
    expect(banded.values).toEqual(inMemory.values);
    expect(shareRead(banded, input, CHECKED)).toBeLessThan(3);
  });

  test('is decoded again and again without a cache, with a notice', async () => {
    const input = write([1, 64, 128]);
    const outcome = await reconstruct({ input, ...small, cacheSize: 0 });
    expect(outcome.values).toEqual(inMemory.values);
    expect(outcome.notices).toEqual([expect.stringContaining('decoded more than once')]);
    expect(shareRead(outcome, input, 0)).toBeGreaterThan(3);
  });

  test('goes through a cache that is too small in bands', async () => {
    const outcome = await reconstruct({
      input: write([1, 64, 128]),
      ...small,
      cacheSize: 2 ** -10,
    });
    expect(outcome.values).toEqual(inMemory.values);
    expect(sumOf(cacheBytes())).toBeLessThanOrEqual(2 ** 20);
  });

  test('is hardly read more for its centre', async () => {
    const input = write([1, 64, 128]);
    const automatic = await reconstruct({ input, ...small, center: 'auto' });
    expect(shareRead(automatic, input, CHECKED + counts.byteLength)).toBeLessThan(1.3);
  });
});
