import { readFileSync } from 'node:fs';
import { decode } from 'fast-png';
import { expect, test } from 'vitest';
import { formatPoni, parsePoni } from '../../../main/formats/poni/poni.js';
import { calibrant } from '../../../main/formats/phases/calibrants.js';
import { angleError } from '../../support/calibrant-frames.js';
import { calibrate, calibrationOf, errorOf, PLAIN, refused } from '../../support/calibrations.js';
import { writeText } from '../../support/diffraction.js';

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
