import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from 'fast-png';
import { fromFile } from 'geotiff';
import { beforeAll, describe, expect, test } from 'vitest';
import { phantom } from '../../../gpu/tomo/phantom.js';
import { relativeError } from '../../../main/common/numbers.js';
import { newPath, readTiff, withHdf5 } from '../../support/files.js';
import { crop, ring } from '../../support/images.js';
import { reconstruct, refusal, succeed } from '../../support/jobs.js';
import { asTiff, evenDegrees, simulate } from '../../support/scans.js';

const scan = simulate({ width: 33, rows: 7, degrees: evenDegrees(40), noise: 0.01 });
let params;
let whole;
beforeAll(async () => {
  params = { ...asTiff(scan), pixelSize: 0.65 };
  whole = await reconstruct(params);
});

/** Through another library than our own reader. */
async function tiffPage(path, page) {
  const tiff = await fromFile(path);
  const image = await tiff.getImage(page);
  const [values] = await image.readRasters();
  const description = await image.fileDirectory.loadValue('ImageDescription');
  const [pixels, units] = await image.fileDirectory.loadValue('XResolution');
  await tiff.close();
  return { values, description, resolution: pixels / units };
}

test('a TIFF stack records its parameters and voxel size', async () => {
  const { description, resolution } = await tiffPage(whole.out, 0);
  expect(description).toContain('images=7\nslices=7\nunit=micron\nspacing=0.65\n');
  expect(resolution).toBeCloseTo(1 / 0.65, 6);
  expect(JSON.parse(/^beambench=(.*)$/m.exec(description)[1])).toMatchObject({
    ...params,
    filter: 'ramlak',
  });
  expect((await tiffPage(whole.out, 6)).values).toEqual(whole.slice(6));
});

test('a folder names slices by detector row', async () => {
  const out = newPath('slices/');
  await succeed('reconstruct', { ...params, out, rows: '3:6' });
  expect(readdirSync(out)).toEqual(['slice_00003.tif', 'slice_00004.tif', 'slice_00005.tif']);
  expect((await tiffPage(join(out, 'slice_00004.tif'), 0)).values).toEqual(whole.slice(4));
});

test('NeXus holds the volume, its axes and its parameters', async () => {
  const out = newPath('volume.h5');
  await succeed('reconstruct', { ...params, out, rows: '5:' });
  withHdf5(out, (file) => {
    expect(file.get('entry/data').attrs.signal.value).toBe('data');
    expect(file.get('entry/data/data').shape).toEqual([2, 33, 33]);
    expect(file.get('entry/data/data').value).toEqual(whole.values.subarray(5 * 33 * 33));
    expect([...file.get('entry/data/z').value]).toEqual([5 * 0.65, 6 * 0.65]);
    expect(JSON.parse(file.get('entry/reconstruction/parameters/json').value)).toMatchObject(
      params,
    );
  });
});

test.each([
  ['uint8', 255],
  ['uint16', 65535],
])('%s spans the percentiles, on one scale for all slices', async (type, highest) => {
  const { values, result } = await reconstruct({ ...params, type, percentiles: '5:95' });
  const { low, high } = result.window;
  const share = (level) => values.filter((value) => value === level).length / values.length;
  expect(share(0)).toBeCloseTo(0.05, 1);
  expect(share(highest)).toBeCloseTo(0.05, 1);
  const restored = Array.from(values, (value) => low + (value / highest) * (high - low));
  const worst = Math.max(
    ...restored.map((value, at) =>
      Math.abs(value - Math.min(Math.max(whole.values[at], low), high)),
    ),
  );
  expect(worst).toBeLessThan((0.52 * (high - low)) / highest);
});

test('a given window is used as it is, and recorded', async () => {
  const { out, values } = await reconstruct({ ...params, type: 'uint8', window: '-1:1.55' });
  expect(values[0]).toBe(Math.round(100 * (whole.values[0] + 1)));
  expect((await tiffPage(out, 0)).description).toMatch(/c0=-1\nc1=0\.0(1|0999)/);
});

test('the mask zeroes what lies outside its circle, and nothing else', async () => {
  const masked = (await reconstruct({ ...params, mask: 0.8 })).slice(3);
  expect(new Set(ring(masked, 13.21, 99))).toEqual(new Set([0]));
  expect(ring(masked, 0, 13.2)).toEqual(ring(whole.slice(3), 0, 13.2));
});

test('the preview shows the middle slice', async () => {
  const preview = newPath('preview.png');
  await reconstruct({ ...params, preview });
  const { width, data } = decode(readFileSync(preview));
  const middle = whole.slice(3);
  expect([
    width,
    data[middle.indexOf(Math.max(...middle))],
    data[middle.indexOf(Math.min(...middle))],
  ]).toEqual([33, 255, 0]);
});

describe('a centre sweep', () => {
  const offMiddle = simulate({ width: 64, rows: 3, center: 38.25 });

  test('labels each slice with the centre that made it', async () => {
    const { center: _, ...options } = asTiff(offMiddle);
    const out = newPath('sweep/');
    const { result } = await succeed('center', { ...options, out, sweep: '37:39.6', step: 1.25 });
    expect(result.center).toBeCloseTo(38.25, 0);
    expect(result.sweep).toEqual([37, 38.25, 39.5]);
    expect(readdirSync(out)).toEqual([
      'center_0037.00.tif',
      'center_0038.25.tif',
      'center_0039.50.tif',
    ]);
    for (const [index, name] of readdirSync(out).entries()) {
      const trial = (await readTiff(join(out, name))).values;
      const direct = await reconstruct({ ...options, center: result.sweep[index], rows: '1:2' });
      expect(trial.subarray(7 * 64)).toEqual(direct.values.subarray(7 * 64));
      // The corner holds the number, in two levels only.
      expect(new Set(trial.subarray(64, 64 + 21)).size).toBe(2);
    }
  });

  test('of a half acquisition has slices of one size', async () => {
    const wide = simulate({ center: 9, degrees: evenDegrees(100, 360), bodies: phantom(76, 8) });
    const { center: _, ...options } = { ...asTiff(wide), halfAcquisition: true };
    const out = newPath('sweep.tif');
    await succeed('center', { ...options, out, sweep: '8:10', step: 1, row: 0 });
    const { shape, slice } = await readTiff(out);
    expect(shape).toEqual([3, 75, 75]);
    const direct = await reconstruct({ ...options, center: 9 });
    expect(relativeError(crop(slice(1), 51), crop(direct.slice(0), 51))).toBeLessThan(1e-5);
  });

  test('may not leave the detector', async () => {
    const { center: _, ...options } = asTiff(offMiddle);
    expect(await refusal({ ...options, sweep: '60:70' }, 'center')).toContain('columns 0 to 63');
  });
});
