// Oblique planes, regions, curves and neighbours, as the viewer process answers them.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { VIEWS } from '../../../main/viewer/views.js';
import { placesOn } from '../../../renderer/workspaces/diffraction/scattering.js';
import { obliqueThrough } from '../../../renderer/workspaces/tomography/measure.js';
import { framesOf, writeText } from '../../support/diffraction.js';
import { FIXTURES, newFolder, newPath, writeTiff } from '../../support/files.js';

const size = { height: 9, width: 12 };
const ramp = (slice, row, column) => 100 * slice + 10 * row + column;
const sourceOf = (values) => ({
  role: 'volume',
  paths: [writeTiff(newPath('v.tif'), values, [7, 9, 12])],
});

describe('an oblique plane', () => {
  const source = sourceOf(framesOf(Float32Array, 7, size, ramp));
  const info = { ...size, frames: 7, voxelSize: [3, 1, 1] };
  const cut = async (tilt, turn, own = info) => {
    const { pitch, ...plane } = obliqueThrough(own, [5, 4, 3], tilt, turn);
    return { ...plane, ...(await VIEWS.oblique({ source, ...plane })) };
  };

  test.each([
    [0, 0, 0, 3],
    [90, 0, 1, 4],
    [90, 90, 2, 5],
  ])('tilted by %i° and turned by %i° is a slice', async (tilt, turn, axis, index) => {
    const slice = await VIEWS.plane({ source, axis, index, view: 'a' });
    expect(await cut(tilt, turn, { ...info, voxelSize: undefined })).toMatchObject(slice);
  });

  test('of a ramp is that ramp in true lengths, and empty outside', async () => {
    const { values, width, origin, across, down } = await cut(30, 20);
    const [sine, cosine] = [Math.sin, Math.cos].map(
      (f) => (degrees) => f((degrees * Math.PI) / 180),
    );
    const cursor = values.findIndex((value) => Math.abs(value - ramp(3, 4, 5)) < 1e-3);
    expect(values[cursor + 1] - values[cursor]).toBeCloseTo(cosine(20) + 10 * sine(20), 3);
    expect(values[cursor + width] - values[cursor]).toBeCloseTo(
      cosine(30) * (10 * cosine(20) - sine(20)) + (100 * sine(30)) / 3,
      3,
    );
    const isOutside = (pixel) =>
      [12, 9, 7].some((side, axis) => {
        const place =
          origin[axis] + (pixel % width) * across[axis] + Math.floor(pixel / width) * down[axis];
        return place < -0.5 || place > side - 0.5;
      });
    expect([...values].map(Number.isNaN)).toEqual([...values.keys()].map(isOutside));
  });
});

describe('a region', () => {
  const box = [
    { start: 2, end: 4 },
    { start: 1, end: 2 },
    { start: 5, end: 7 },
  ];

  test('has the statistics of its finite values', async () => {
    const values = framesOf(Float32Array, 7, size, (...at) =>
      ramp(...at) === 613 ? NaN : ramp(...at),
    );
    const { histogram, ...figures } = await VIEWS.region({ source: sourceOf(values), box });
    expect(figures).toEqual({
      count: 3,
      invalid: 1,
      least: 512,
      most: 612,
      mean: expect.closeTo(1637 / 3),
      deviation: expect.closeTo(57.4485, 3),
    });
    expect([0, 1, 127].map((bin) => histogram.counts[bin])).toEqual([1, 1, 1]);
  });

  test('of integers has whole bins, and may not leave the volume', async () => {
    const source = sourceOf(framesOf(Uint16Array, 7, size, (_, __, column) => column));
    expect((await VIEWS.region({ source, box })).histogram).toEqual({
      edges: [2, 3, 4],
      counts: [2, 2],
    });
    await expect(VIEWS.region({ source, box: box.with(2, { start: 5, end: 8 }) })).rejects.toThrow(
      /leaves/,
    );
  });
});

test('a kept curve has its gaps, and a pattern only the unit that it states', async () => {
  const kept = { radial: [1, 2, 3], intensity: [0.1, null, 7], unit: 'd_A', wavelength: 1e-10 };
  expect(await VIEWS.curve(await VIEWS.keepCurve(kept))).toEqual(kept);
  expect(await VIEWS.curve({ path: writeText('a.xye', '1 5 0.1\r\n2 6 0.2\r\n') })).toEqual({
    radial: [1, 2],
    intensity: [5, 6],
  });
});

test('a curve goes to another axis with its spacings', () => {
  const placement = {
    origin: [0, 0, 0.1],
    row: [1e-4, 0, 0],
    column: [0, 1e-4, 0],
    wavelength: 0.5e-10,
  };
  const copper = { radial: [30], intensity: [1], unit: '2th_deg', wavelength: 1.54e-10 };
  const spacing = 1.54 / (2 * Math.sin(Math.PI / 12));
  expect(placesOn('d_A', placement, copper)[0]).toBeCloseTo(spacing, 9);
  expect(placesOn('2th_rad', placement, copper)[0]).toBeCloseTo(2 * Math.asin(0.25 / spacing), 9);
  expect(placesOn('q_A^-1', placement, { ...copper, unit: 'q_nm^-1' })[0]).toBeCloseTo(3, 9);
  expect(placesOn('q_A^-1', placement, { ...copper, unit: 'r_mm' })).toBeUndefined();
});

test('the next file is the next of its sort, and never a result or a data file', async () => {
  const folder = newFolder();
  const names =
    's2.tif s2_volume.tif s10.tif s10_volume.tif s3.poni a_master.h5 a_data_000001.h5 b_master.h5';
  for (const name of names.split(' ')) writeFileSync(join(folder, name), '');
  mkdirSync(join(folder, 's3.tif'));
  const around = async (name) => {
    const { previous = '', next = '' } = await VIEWS.neighbours({ path: join(folder, name) });
    return [previous, next].map((path) => basename(path));
  };
  expect(await around('s2.tif')).toEqual(['', 's10.tif']);
  expect(await around('s10_volume.tif')).toEqual(['s2_volume.tif', '']);
  expect(await around('a_master.h5')).toEqual(['', 'b_master.h5']);
});

test('a bare TIFF may be anything, and one in colour is a picture', async () => {
  const [path] = sourceOf(new Uint16Array(7 * 9 * 12)).paths;
  expect((await VIEWS.identify({ path })).isSure).toBe(false);
  expect(await VIEWS.identify({ path: join(FIXTURES, 'colour-lzw.tif') })).toMatchObject({
    isSure: true,
    isPicture: true,
  });
});

test.each([
  ['colour-lzw.tif', 1, 0.51],
  ['colour-16.tif', 200, 0.51],
  ['colour-jpeg.tif', 1, 3],
])('%s is grey as an image, and no frame of a detector', async (name, gain, tolerance) => {
  const paths = [join(FIXTURES, name)];
  const { values } = await VIEWS.plane({
    source: { role: 'images', paths },
    axis: 0,
    index: 0,
    view: 'a',
  });
  const luma = (_, row, column) => gain * (2.99 * column + 7.044 * row + 0.57 * (row + column));
  const expected = framesOf(Float32Array, 1, { height: 20, width: 24 }, luma);
  expect(Math.max(...expected.map((value, pixel) => Math.abs(value - values[pixel])))).toBeLessThan(
    tolerance,
  );
  await expect(VIEWS.stack({ source: { role: 'frames', paths } })).rejects.toThrow(
    /colour channels/,
  );
});
