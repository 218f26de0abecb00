// Scale, grid and angles, against the phantom's known attenuation.
import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { phantom } from '../../../gpu/tomo/phantom.js';
import { relativeError } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import { newPath } from '../../support/files.js';
import { crop, errorInCircle, meanOf, ring, smoothedError } from '../../support/images.js';
import { reconstruct } from '../../support/jobs.js';
import { asTiff, evenDegrees, simulate } from '../../support/scans.js';

function listFile(values) {
  const path = newPath('list.txt');
  writeFileSync(path, Array.from(values).join('\n'));
  return path;
}

const disc = (radius) => [
  { middle: [0, 0, 0], radii: [radius, radius, 1e6], turn: 0, attenuation: 0.01 },
];

test('says that the centre of a wide sample rests on the ends of --axis-shifts', async () => {
  const shifts = noise(72, -2, 2, 1);
  const noticesOf = async (changes, options = {}) => {
    const scan = { ...asTiff(simulate({ shifts, ...changes })), center: 'auto' };
    return (
      await reconstruct({ ...scan, axisShifts: listFile(shifts), ...options })
    ).notices.join();
  };
  const wide = { bodies: [...disc(32), ...phantom(48, 8)] };
  expect(await noticesOf(wide)).toMatch(/only as good as the first and last of the --axis-shifts/);
  expect(await noticesOf(wide, { center: 23.5 })).not.toMatch(/--axis-shifts/);
  expect(await noticesOf({})).not.toMatch(/--axis-shifts/);
});

describe.each(['fbp', 'dfi'])('%s', (method) => {
  const sliceOf = async (scan, more = {}) =>
    (await reconstruct({ ...asTiff(scan), method, ...more })).slice(0);

  test.each([
    [47, 23],
    [48, 25.3],
  ])('at width %i about column %f gives the phantom', async (width, center) => {
    const scan = simulate({ width, center });
    expect(errorInCircle(await sliceOf(scan), scan.truth(0))).toBeLessThan(0.04);
  });

  test('does not wrap round when a power-of-two width is filled', async () => {
    const slice = await sliceOf(simulate({ width: 64, bodies: disc(31.9) }), { pad: 'zero' });
    for (const [inner, outer] of [
      [0, 10],
      [24, 28],
    ]) {
      expect(meanOf(ring(slice, inner, outer)) / 0.01).toBeCloseTo(1, 2);
    }
    expect(Math.abs(meanOf(ring(slice, 36, 46)))).toBeLessThan(2e-4);
  });

  const clean = evenDegrees(72);
  test.each([
    ['repeated', [...clean, ...clean.slice(10, 30), 180], 1e-4],
    ['descending', clean.toReversed(), 1e-4],
    ['unordered', clean.map((_, index) => clean[(index * 29) % 72]), 1e-4],
    ['many turns from zero', clean.map((angle) => angle - 3_600_000), 1e-4],
    ['a full turn of', evenDegrees(144, 360), 1e-4],
    ['uneven', [...evenDegrees(90, 60), ...clean.slice(24)], 0.01],
  ])('gives the same slice from %s angles', async (_, degrees, tolerance) => {
    const slice = await sliceOf(simulate({ degrees }), { angles: listFile(degrees) });
    expect(smoothedError(slice, await sliceOf(simulate()))).toBeLessThan(tolerance);
  });

  test.each([8.3, 38.7])('makes the wider slice of a half acquisition about %f', async (center) => {
    const scan = simulate({ center, degrees: evenDegrees(200, 360), bodies: phantom(80, 8) });
    const slice = await sliceOf(scan, { halfAcquisition: true });
    expect(slice).toHaveLength(79 * 79);
    expect(errorInCircle(slice, scan.truth(0, 79))).toBeLessThan(0.03);
    expect(meanOf(crop(slice, 41)) / meanOf(scan.truth(0, 41))).toBeCloseTo(1, 2);
  });

  test('takes out known movements of the axis', async () => {
    const shifts = noise(72, -2, 2, 1);
    const scan = simulate({ shifts });
    expect(errorInCircle(await sliceOf(scan, { jitter: 'ignore' }), scan.truth(0))).toBeGreaterThan(
      0.08,
    );
    expect(
      errorInCircle(await sliceOf(scan, { axisShifts: listFile(shifts) }), scan.truth(0)),
    ).toBeLessThan(0.04);
  });

  test('cuts a region of interest out of the same slice', async () => {
    const whole = await sliceOf(simulate());
    const part = await reconstruct({ ...asTiff(simulate()), method, roi: '5:22,30:' });
    expect(part.shape).toEqual([2, 18, 17]);
    const expected = whole.filter(
      (_, index) => index % 48 >= 5 && index % 48 < 22 && index >= 30 * 48,
    );
    expect(relativeError(part.slice(0), expected)).toBeLessThan(2e-4);
  });
});

test.each(['ramlak', 'hann'])(
  'both methods have the same grid and scale with %s',
  async (filter) => {
    const params = { ...asTiff(simulate({ center: 22.2 })), filter };
    const [fbp, dfi] = [await reconstruct(params), await reconstruct({ ...params, method: 'dfi' })];
    expect(dfi.shape).toEqual(fbp.shape);
    expect(smoothedError(dfi.slice(1), fbp.slice(1))).toBeLessThan(0.005);
    expect(meanOf(dfi.values) / meanOf(fbp.values)).toBeCloseTo(1, 3);
  },
);

test('row 0 is the top, and x points right at angle 0', async () => {
  const bodies = [{ middle: [10.5, 15.5, 0], radii: [1, 1, 99], turn: 0, attenuation: 0.1 }];
  const slice = (await reconstruct(asTiff(simulate({ bodies })))).slice(0);
  expect(slice.indexOf(Math.max(...slice))).toBe(8 * 48 + 34);
});

test('binning keeps the axis and gives attenuation per binned pixel', async () => {
  const bodies = phantom(97, 1e6);
  const scan = simulate({ width: 97, rows: 5, center: 50.1, bodies });
  const { shape, slice, result } = await reconstruct({ ...asTiff(scan), bin: 2, pixelSize: 0.65 });
  expect([shape, result.center, result.voxelMicrons]).toEqual([[2, 48, 48], 50.1, 1.3]);
  const truth = simulate({ degrees: [0], bodies: phantom(48.5, 1e6) }).truth(0);
  expect(errorInCircle(slice(1), truth)).toBeLessThan(0.04);
});

test('a missing wedge is reported', async () => {
  const { notices } = await reconstruct(asTiff(simulate({ degrees: evenDegrees(60, 120) })));
  expect(notices).toEqual([expect.stringContaining('wedge of 60 degrees')]);
});
