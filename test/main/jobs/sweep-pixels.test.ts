// Which pixels count, and what their errors are.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { meanOf, relativeError, sumOf } from '../../../main/common/numbers.js';
import { detectorModel, gapsOf } from '../../../main/formats/poni/detectors.js';
import { fixture, writeFrames, writePoni } from '../../support/diffraction.js';
import {
  integrate,
  namedPoni,
  normal,
  poisson,
  ringOn,
  saying,
} from '../../support/faulty-frames.js';
import { newPath } from '../../support/files.js';
import { succeed } from '../../support/jobs.js';

const SHAPE = { height: 120, width: 150 };
const plain = { poni: writePoni(SHAPE), solidAngle: false, bins: 40 };
const pyfai = JSON.parse(readFileSync(fixture('../statistics/pyfai.json'), 'utf8'));
const meanIntensity = ({ intensity, count }) =>
  sumOf(intensity.map((value, bin) => value * count[bin])) / sumOf(count);
/** 1 if the errors are right. */
const scatterAbout = (truth, { intensity, sigma }) =>
  Math.sqrt(meanOf(intensity.map((value, bin) => ((value - truth) / sigma[bin]) ** 2)));

test('clean counts with markers raise no notice, and the markers are counted', async () => {
  const ring = ringOn(SHAPE);
  const input = writeFrames(Int32Array, 3, SHAPE, (frame, row, column) =>
    row === 50 ? -1 : column + row === 0 ? -2 : ring(frame, row, column),
  );
  const { notices, result } = await integrate({ ...plain, input });
  expect([notices, result.leftOut]).toEqual([
    [],
    { masked: [], low: 3 * 151, saturated: 0, marked: 0 },
  ]);
});

describe('negative integers', () => {
  test.each([
    [Int16Array, 3, 12],
    [Int32Array, 0.4, 0.6],
  ])('count where they are noise', async (Type, mean, noise) => {
    const input = writeFrames(Type, 1, SHAPE, () => Math.round(mean + noise * normal()));
    const found = await integrate({ ...plain, input });
    expect(found.notices[0]).toMatch(/are below 0.*--lowest 0/);
    expect(Math.abs(meanIntensity(found) - mean)).toBeLessThan(noise / 40);
    expect(scatterAbout(mean, found)).toBeCloseTo(1, 0);
    expect(meanIntensity(await integrate({ ...plain, input, lowest: 0 }))).toBeGreaterThan(
      1.1 * mean,
    );
  });

  test.each([-1, -99999])('but not a gap of %i amid them', async (marker) => {
    const input = writeFrames(Int32Array, 1, SHAPE, (_, row) =>
      row > 30 && row < 50 ? marker : Math.round(30 + 20 * normal()),
    );
    expect(meanIntensity(await integrate({ ...plain, input }))).toBeCloseTo(30, 0);
  });
});

describe('gaps that hold values', () => {
  test.each([0, -1, 65535, 2 ** 32 - 1])('of %d are found without a name', async (marker) => {
    const input = writeFrames(Float32Array, 1, SHAPE, (_, row, column) =>
      (row > 60 && row < 70) || column === 20 ? marker : 100,
    );
    const found = await integrate({ ...plain, input });
    expect([new Set(found.intensity), found.notices.length]).toEqual([new Set([100]), 1]);
  });

  test.each([
    ['at the edge', (row) => row < 9],
    ['of half the width', (row, column) => row > 40 && row < 50 && column > 70],
  ])('of zeros are found %s', async (_, isGap) => {
    const input = writeFrames(Uint16Array, 1, SHAPE, (__, row, column) =>
      isGap(row, column) ? 0 : poisson(40),
    );
    expect(meanIntensity(await integrate({ ...plain, input }))).toBeCloseTo(40, 0);
  });

  test('include bad pixels of -2 that have become unsigned', async () => {
    const input = writeFrames(Uint32Array, 1, SHAPE, (_, row, column) =>
      row === 7 && column === 9 ? -2 : 100,
    );
    expect(new Set((await integrate({ ...plain, input })).intensity)).toEqual(new Set([100]));
  });

  test('are those of the detector that is named, and go into a saved mask', async () => {
    const shape = { height: 407, width: 487 };
    const input = writeFrames(Float32Array, 1, shape, (_, row, column) =>
      row >= 195 && row < 212 ? 7 + (column % 3) : 100,
    );
    const params = { ...plain, input, poni: namedPoni('Pilatus200k', {}, [0.07, 0.08]) };
    const saveMask = newPath('mask.npy');
    const found = await integrate({ ...params, saveMask });
    expect([new Set(found.intensity), found.notices]).toEqual([
      new Set([100]),
      saying(/Pilatus200k.* 8279 pixels.*--keep-gaps/),
    ]);
    expect(sumOf(readFileSync(saveMask).subarray(-407 * 487))).toBe(8279);
    expect(meanIntensity(await integrate({ ...params, keepGaps: true }))).toBeLessThan(97);
  });

  test.each(Object.entries(pyfai.gaps))(
    "of %s are pyFAI's",
    (name, [height, width, ...expected]) => {
      const gaps = gapsOf(detectorModel(name, { height, width }), { height, width });
      const sums = [0, 0];
      for (let pixel = 0; pixel < gaps.length; pixel++)
        if (gaps[pixel]) [sums[0], sums[1]] = [sums[0] + 1, sums[1] + pixel];
      expect(sums).toEqual(expected);
    },
  );
});

describe('saturated pixels are told of', () => {
  const ring = ringOn(SHAPE);
  test('in whichever frame they are', async () => {
    const input = writeFrames(Int32Array, 20, SHAPE, (frame, row, column) =>
      frame === 13 && row === 9 && column < 30 ? 5000 : 10,
    );
    const { notices, result } = await integrate({ ...plain, input, saturation: 4000 });
    expect([notices, result.leftOut.saturated]).toEqual([
      saying(/30 pixels are saturated.*frame 13/),
      30,
    ]);
  });

  test.each([
    [65535, /pixels are saturated/],
    [20000, /may be saturated. --saturation 19999/],
  ])('at %i, without a header', async (limit, notice) => {
    const input = writeFrames(Uint16Array, 1, SHAPE, (...pixel) =>
      Math.min(200 * ring(...pixel), limit),
    );
    expect((await integrate({ ...plain, input, errors: 'poisson' })).notices).toEqual(
      saying(notice),
    );
  });
});

describe('errors', () => {
  test('over a dark offset are those of the signal and the read noise', async () => {
    const input = writeFrames(Uint16Array, 1, SHAPE, () =>
      Math.round(3000 + poisson(30) + 4 * normal()),
    );
    const params = {
      ...plain,
      input,
      bins: 90,
      dark: writeFrames(Uint16Array, 1, SHAPE, () => 3000),
    };
    const found = await integrate(params);
    expect(found.notices).toEqual(saying(/gain of 1 and a read noise of [34]/));
    expect(Math.abs(scatterAbout(30, found) - 1)).toBeLessThan(0.25);
    expect(scatterAbout(30, await integrate({ ...params, errors: 'poisson' }))).toBeLessThan(0.2);
  });

  test.each([0.04, 0.004])('of %d photons in keV, which clipping keeps', async (photons) => {
    const input = writeFrames(
      Float32Array,
      4,
      SHAPE,
      () => 9.3 * poisson(photons) + 0.35 * normal(),
    );
    const found = await integrate({ ...plain, input, sigmaClip: 5, bins: 8, range: '20:55' });
    expect(found.notices).toEqual(saying(/gain of 9\.[234]/));
    expect(meanIntensity(found) / (9.3 * photons)).toBeGreaterThan(0.85);
    expect(Math.abs(scatterAbout(9.3 * photons, found) - 1)).toBeLessThan(0.45);
  });

  test('are measured between sharp rings', async () => {
    const rings = (row, column) =>
      poisson(20 + 5000 * Math.cos(Math.hypot(row - 60, column - 75) / 7) ** 60);
    const counts = writeFrames(Int32Array, 1, SHAPE, (_, row, column) => rings(row, column));
    expect((await integrate({ ...plain, input: counts })).notices).toEqual([]);
    const input = writeFrames(
      Int32Array,
      1,
      SHAPE,
      (_, row, column) => 900 + 8 * rings(row, column),
    );
    const dark = writeFrames(Int32Array, 1, SHAPE, () => 900);
    expect((await integrate({ ...plain, input, dark })).notices).toEqual(saying(/gain of [789]\b/));
  });

  test('of scaled counts get a notice, and are right with the gain', async () => {
    const params = {
      ...plain,
      bins: 90,
      input: writeFrames(Float32Array, 1, SHAPE, () => poisson(20) / 500),
    };
    expect((await integrate(params)).notices).toEqual(
      saying(/too large. Add --gain auto, which measures 0\.00(19|2)/),
    );
    for (const more of [
      { gain: 'auto' },
      { gain: 0.002 },
      { errors: 'azimuthal', range: '5:55' },
    ]) {
      const found = await integrate({ ...params, ...more });
      expect([found.notices, Math.abs(scatterAbout(0.04, found) - 1) < 0.25]).toEqual([[], true]);
    }
  });
});

describe("pyFAI's statistics", () => {
  const place = { pixel2: 1.1e-3, poni1: 0.0213, poni2: 0.0187, rot1: 0.1, rot2: -0.07, rot3: 0.3 };
  const tilted = {
    input: fixture('tilted-counts.npy'),
    poni: writePoni({ height: 41, width: 47 }, place),
    bins: 12,
    range: '0:25',
    errors: 'poisson',
  };
  const [dark, flat] = ['dark', 'flat'].map((name) => fixture(`tilted-${name}.npy`));
  test.each([
    ['median', { percentile: 50 }],
    ['median of equal weights', { percentile: '50', solidAngle: false }],
    ['corrected quartile', { percentile: 25, dark, flat }],
    ['trimmed mean', { percentile: '10:80' }],
    ['trimmed mean of equal weights', { percentile: '25:100', solidAngle: false }],
    ['azimuthal', { errors: 'azimuthal', flat }],
    ['azimuthal of equal weights', { errors: 'azimuthal', solidAngle: false }],
  ])('%s', async (name, params) => {
    for (const variant of ['four-lanes', 'workgroup-per-bin']) {
      const found = await integrate({ ...tilted, ...params, variant });
      for (const part of ['intensity', 'sigma', 'count']) {
        expect(relativeError(found[part], pyfai.profiles[name][part]), part).toBeLessThan(2e-6);
      }
    }
  });

  test('the median of nearly empty frames is 0 in every bin that has pixels', async () => {
    const found = await integrate({
      poni: plain.poni,
      bins: 20,
      percentile: 50,
      input: writeFrames(Uint8Array, 1, SHAPE, () => poisson(0.05)),
    });
    expect([new Set(found.intensity), found.count.includes(0)]).toEqual([new Set([0]), false]);
  });
});

test('inspect gives the plan', async () => {
  const input = writeFrames(Float32Array, 1, SHAPE, (_, row) => (row === 60 ? 0 : 5 * poisson(40)));
  const { result, notices } = await succeed('inspect', { input, poni: plain.poni });
  expect(notices).toEqual(saying(/Whole rows or columns hold one value/));
  expect(result.facts).toContainEqual(
    expect.objectContaining({ name: 'masked', value: '150 pixels', origin: 'inferred' }),
  );
  expect(parseFloat(result.facts.find(({ name }) => name === 'gain').value)).toBeCloseTo(5, 0);
});
