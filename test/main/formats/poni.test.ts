import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Ray } from '../../../gpu/diffraction/geometry.js';
import { RADIAL_UNITS } from '../../../gpu/diffraction/units.js';
import { formatPoni, parsePoni } from '../../../main/formats/poni/poni.js';
import { geometryFor } from '../../support/diffraction.js';
import { DATA, hasData } from '../../support/measured-data.js';

const EIGER2_4M = { height: 2162, width: 2068 };
const PLACE =
  'Distance: 0.2\nPoni1: 0.08\nPoni2: 0.07\nRot1: 0.01\nRot2: 0\nRot3: 0\nWavelength: 1e-10\n';
const named = (detector, config = {}) =>
  `poni_version: 2.1\nDetector: ${detector}\nDetector_config: ${JSON.stringify(config)}\n${PLACE}`;
const parse = (text, shape = EIGER2_4M) => parsePoni(text, 'a.poni', shape);

describe.skipIf(!hasData)("pixels are where pyFAI's are", () => {
  const read = (name) =>
    hasData ? readFileSync(join(DATA, 'diffraction/poni', name), 'utf8') : '';
  const rows = read('expected_pixels.txt')
    .split('\n')
    .filter((line) => /^[^#]/.test(line));

  test.each(rows)('%s', (line) => {
    const [name, ...numbers] = line.split(' ');
    const [height, width, row, column, twoTheta, q, r, chi, solidAngle] = numbers.map(Number);
    const geometry = parsePoni(read(name), name, { height, width });
    const ray = new Ray(geometry, { height, width }).aim(row + 0.5, column + 0.5);
    for (const [unit, expected] of Object.entries({ '2th_deg': twoTheta, 'q_nm^-1': q, r_mm: r })) {
      if (Number.isNaN(expected)) expect(geometry.wavelength).toBeUndefined();
      else
        expect(
          Math.abs(RADIAL_UNITS[unit].of(ray, geometry.wavelength) / expected - 1),
        ).toBeLessThan(1e-6);
    }
    expect(ray.azimuth).toBeCloseTo(chi, 4);
    expect(ray.solidAngle).toBeCloseTo(solidAngle, 6);
  });
});

test.each([
  [false, false],
  [true, false],
  [false, true],
  [true, true],
])('a written file reads back, with rows reversed %s and columns %s', (flipRows, flipColumns) => {
  const geometry = geometryFor(EIGER2_4M, { flipRows, flipColumns, rot2: 1e-9 });
  expect(parse(formatPoni(geometry, EIGER2_4M))).toEqual(geometry);
});

test('text as people save it reads like clean text', () => {
  const clean = named('Eiger2_4M');
  const untidy = `Calibration of LaB6\n\n${PLACE.toUpperCase().replace('0.2', '0,2 # moved').replaceAll(':', ' :\t')}`;
  expect(parse(`${untidy}detector: Eiger2 CdTe 4M\n`.replaceAll('\n', '\r\n'))).toEqual(
    parse(clean),
  );
});

test('quotes, equals signs and the signs of a word processor are understood', () => {
  const clean = named('Eiger2_4M', { orientation: 2 });
  const typed = clean.replace('Distance: 0.2', 'Distance = "0.2"').replace('e-10', 'e\u221210');
  expect(parse(typed.replace('"orientation":', '“Orientation”:\u00a0'))).toEqual(parse(clean));
});

test('the last calibration in a file counts, across versions too', () => {
  const first = `PixelSize1: 1e-4\nPixelSize2: 1e-4\n${PLACE.replace('0.2', '0.9')}`;
  expect(parse(first + named('Eiger2_4M'))).toMatchObject({ pixel1: 75e-6, distance: 0.2 });
});

test.each([
  ['Perkin', {}, 2048, 200e-6],
  ['Perkin', { pixel1: 200e-6, pixel2: 200e-6 }, 2048, 200e-6],
  ['Perkin', { pixel1: 400e-6, pixel2: 400e-6 }, 1024, 400e-6],
  ['Perkin', { pixel1: 100e-6, pixel2: 100e-6 }, 4096, 100e-6],
  ['Mar345', {}, 2300, 150e-6],
])('%s %j fits a frame %d wide', (detector, config, side, pixel) => {
  expect(parse(named(detector, config), { height: side, width: side }).pixel2).toBe(pixel);
});

const SIZE = { pixel1: 1e-4, pixel2: 1e-4 };
test.each([
  [named('Eiger4M'), /Eiger4M with 2167 x 2070 pixels .* 2162 x 2068/],
  [named('Detector', { ...SIZE, max_shape: [10, 20] }), /10 x 20 pixels .* 2162 x 2068/],
  [named('Frobnic'), /no pixel size.*"Frobnic"/],
  [named('ImXPadS140', SIZE), /ImXPadS140, whose pixels/],
  [named('FReLoN', { ...SIZE, splineFile: 'f.spline' }), /spline.*f\.spline/],
  [`${named('Eiger2_4M')}SplineFile: g.spline`, /spline.*g\.spline/],
  [
    `${named('Eiger2_4M', { sensor: { material: 'GaAs' } })}Parallax: True`,
    /parallax correction of GaAs/,
  ],
  [`${named('Eiger2_4M')}poni_version: 4`, /version 4/],
  [`${named('Eiger2_4M')}Detector_config: {"pixel1": `, /not JSON/],
  [named('Eiger2_4M', { orientation: 7 }), /bad orientation/],
  [`${named('Eiger2_4M')}Distance: -1`, /Distance must be above 0/],
  [`${named('Eiger2_4M')}Rot1: 1 deg`, /Rot1 must be a number, not "1 deg"/],
  [`${named('Eiger2_4M')}Wavelength: 0.4066`, /Wavelength must be in metres/],
  ['', /no Distance/],
])('a file that cannot be applied is refused by name: %#', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});
