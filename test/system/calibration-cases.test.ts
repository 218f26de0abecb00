import { describe, expect, test } from 'vitest';
import { calibrant } from '../../main/formats/phases/calibrants.js';
import { KINDS, placed } from '../support/calibrant-frames.js';
import {
  calibrate,
  calibrateSeed,
  calibrationOf,
  PLAIN,
  refused,
} from '../support/calibrations.js';
import { writeText } from '../support/diffraction.js';

test.each(KINDS)('a geometry of the kind "%s" is found within 0.1 pixel', async (kind) => {
  expect((await calibrateSeed(KINDS.indexOf(kind))).error).toBeLessThan(0.1);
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
