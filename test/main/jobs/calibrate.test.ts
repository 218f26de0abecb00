import { readFileSync } from 'node:fs';
import { decode } from 'fast-png';
import { describe, expect, test } from 'vitest';
import { formatPoni, parsePoni } from '../../../main/formats/poni/poni.js';
import { calibrant } from '../../../main/formats/phases/calibrants.js';
import { angleError, KINDS, placed } from '../../support/calibrant-frames.js';
import { calibrateSeed, calibrationOf, errorOf } from '../../support/calibrations.js';
import { writeText } from '../../support/diffraction.js';
import { newPath } from '../../support/files.js';
import { refusal, succeed } from '../../support/jobs.js';

const PLAIN = {
  name: 'CeO2',
  shape: { height: 400, width: 440 },
  geometry: placed({ beam: [190.3, 215.6], range: 520, tilt: 0.1, towards: 1, wavelength: 0.5 }),
  width: 0.9,
  peak: 2000,
  background: 10,
};
const calibrate = (params) => succeed('calibrate', { out: newPath('found.poni'), ...params });
const refused = (params) => refusal(params, 'calibrate', 'found.poni');

test.each(KINDS)('a geometry of the kind "%s" is found within 0.1 pixel', async (kind) => {
  expect((await calibrateSeed(KINDS.indexOf(kind))).error).toBeLessThan(0.1);
});

test('the PONI file, the errors and the picture are those of the fit', async () => {
  const { result, outputs, notices } = await calibrate(calibrationOf(PLAIN));
  const [poni, picture] = ['found.poni', 'found_fit.png'].map((name) =>
    outputs.find((path) => path.endsWith(name)),
  );
  const written = parsePoni(readFileSync(poni, 'utf8'), poni, PLAIN.shape);
  expect(angleError(written, PLAIN.geometry, PLAIN.shape)).toBeLessThan(0.03);
  for (const [name, error] of Object.entries(result.errors))
    expect(Math.abs(result.geometry[name] - PLAIN.geometry[name]), name).toBeLessThan(6 * error);
  expect(result.beam).toEqual([expect.closeTo(190.3, 1), expect.closeTo(215.6, 1)]);
  expect(result.rings[0]).toMatchObject({ ring: 1, indices: [1, 1, 1] });
  expect(Math.max(...result.rings.map(({ residual }) => residual))).toBeLessThan(0.2);
  expect(decode(readFileSync(picture))).toMatchObject(PLAIN.shape);
  expect(notices).toEqual([]);
});

test('hints may be 20% off, and a file of spacings serves as the calibrant', async () => {
  const { geometry, shape } = PLAIN;
  const start = {
    ...geometry,
    distance: 0.8 * geometry.distance,
    poni1: 1.2 * geometry.poni1,
    rot1: 0,
  };
  const spacings = calibrant('CeO2')
    .lines(0.5)
    .map(({ spacing }) => `${spacing} # a line\r\n`);
  const hints = [
    { distance: 1200 * geometry.distance },
    {
      poni: writeText('start.poni', formatPoni(start, shape)),
      wavelength: undefined,
      pixelSize: undefined,
    },
    { calibrant: writeText('own.D', spacings.join('')) },
  ];
  for (const hint of hints) {
    const { result, notices } = await calibrate({ ...calibrationOf(PLAIN), ...hint });
    expect(errorOf(result, PLAIN)).toBeLessThan(0.03);
    expect(notices).toEqual([]);
  }
});

test('a figure is held where it is told, and the wavelength is fitted on request', async () => {
  const params = calibrationOf(PLAIN);
  const distance = 1000 * PLAIN.geometry.distance;
  const { result } = await calibrate({
    ...params,
    fix: 'distance',
    distance,
    wavelength: 0.53,
    refineWavelength: true,
  });
  expect(result.geometry.distance).toBeCloseTo(PLAIN.geometry.distance, 12);
  expect(result.errors.distance).toBeUndefined();
  expect(1e10 * result.geometry.wavelength).toBeCloseTo(0.5, 3);
  expect(await refused({ ...params, fix: 'tilt' })).toMatch(
    /With --fix rot1,rot2 the rings are missed/,
  );
});

test('the dense rings of total scattering are indexed from the innermost, also by a short list', async () => {
  const geometry = placed({ beam: [300.3, 295.6], range: 520, tilt: 0.01, wavelength: 0.18 });
  const own = { ...PLAIN, shape: { height: 600, width: 600 }, geometry, width: 0.7, peak: 50_000 };
  const five = calibrant('CeO2')
    .lines(1.5)
    .map(({ spacing }) => spacing);
  for (const name of ['CeO2', writeText('five.D', five.join('\n'))]) {
    const { result } = await calibrate({ ...calibrationOf(own), calibrant: name });
    expect(result.geometry.distance / geometry.distance).toBeCloseTo(1, 3);
  }
});

test("one broad ring is found beside the beamstop's arm, and two do not settle the wavelength", async () => {
  const geometry = placed({ beam: [210, 190], range: 5000, wavelength: 1 });
  const own = { ...PLAIN, name: 'AgBh', geometry, width: 5, peak: 130, background: 30, orders: 2 };
  const one = await calibrate({ ...calibrationOf({ ...own, orders: 1 }), distance: 900 });
  expect(one.result.geometry.distance / geometry.distance).toBeCloseTo(1, 2);
  const { result } = await calibrate({ ...calibrationOf(own), refineWavelength: true });
  expect(result.unsettled).toContain('wavelength');
  expect(result.geometry.distance / geometry.distance).toBeCloseTo(1, 2);
});

describe('no confident PONI comes of', () => {
  test.each([
    [{ calibrant: 'LaB6' }, /--calibrant CeO2/],
    [{ calibrant: 'Si' }, /--calibrant CeO2/],
    [{ wavelength: 0.55 }, /wavelength of about 0\.(5|499)/],
    [{ wavelength: 0.85 }, /wavelength of about 0\.(5|499)/],
    [{ wavelength: 0.85, calibrant: 'LaB6' }, /Check --calibrant and --wavelength/],
    [{ wavelength: 24.8 }, /Check --wavelength, which is in Å/],
    [{ wavelength: undefined }, /Add --wavelength/],
    [{ pixelSize: undefined }, /Add --pixel-size/],
  ])('%o', async (changes, message) => {
    expect(await refused({ ...calibrationOf(PLAIN), ...changes })).toMatch(message);
  });

  test.each(['CeO2', 'Al2O3', 'AgBh'])('a blank frame that is said to be of %s', async (name) => {
    expect(await refused(calibrationOf({ ...PLAIN, name, peak: 0 }))).toMatch(/shows no rings/);
  });

  test('one ring that may be any of several lines, until a hint says which', async () => {
    const geometry = placed({ beam: [210, 190], range: 7000, wavelength: 1 });
    const own = { ...PLAIN, name: 'AgBh', geometry, width: 3, orders: 1 };
    const params = calibrationOf(own);
    expect(await refused(params)).toMatch(/Several geometries .* --distance or --rings/);
    for (const hint of [{ distance: 1300 }, { rings: '330:190:1' }]) {
      const { result, notices } = await calibrate({ ...params, ...hint });
      expect(result.geometry.distance / geometry.distance).toBeCloseTo(1, 2);
      expect(result.unsettled).toEqual(['rot1', 'rot2']);
      expect(notices.join()).toMatch(/do not settle rot1 and rot2/);
    }
  });
});
