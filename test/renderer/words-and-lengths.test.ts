import { expect, test } from 'vitest';
import { RADIAL_UNITS } from '../../gpu/diffraction/units.js';
import { tickLabel } from '../../renderer/format.js';
import { withLabels } from '../../renderer/forms/labels.js';
import { fitted } from '../../renderer/widgets/paint-image.js';
import { radialAxis } from '../../renderer/workspaces/diffraction/scattering.js';
import {
  pixelAlong,
  profileAlong,
  proportionsOf,
} from '../../renderer/workspaces/tomography/measure.js';

test.each([
  ['--center must be auto.', '“Centre” must be auto.'],
  ['--paganin works not with --no-log.', '“Paganin δ/β” works not with “Take logarithm” off.'],
  [
    'Try `beambench center --out` (or --gpu-memory).',
    'Try `beambench center --out` (or “GPU memory”).',
  ],
  ['/d/a--rows.h5 has no --poni.', '/d/a--rows.h5 has no --poni.'],
])('"%s" is "%s" in the window', (text, expected) => {
  expect(withLabels('reconstruct', text)).toBe(expected);
});

test.each([
  [20.1025, '20.1025'],
  [3 * 0.1, '0.3'],
  [-0.0005, '-0.0005'],
  [0.00002, '2e-5'],
  [250_000_000, '2.5e+8'],
  [1_000_001, '1000001'],
])('the tick at %d is labelled %s', (tick, label) => {
  expect(tickLabel(tick)).toBe(label);
});

const volume = { frames: 10, height: 20, width: 50, voxelSize: [10, 3, 2] };

test('a line is measured in the lengths of its own rows and columns', () => {
  const picture = { width: 50, height: 20, values: new Float32Array(1000) };
  const lengthTo = (x, y) =>
    profileAlong(
      picture,
      [
        { x: 0, y: 0 },
        { x, y },
      ],
      pixelAlong(volume, 0, 1),
    ).x.at(-1);
  expect([lengthTo(10, 0), lengthTo(0, 10)]).toEqual([20, 30]);
  expect(lengthTo(6, 8)).toBeCloseTo(Math.hypot(12, 24));
  expect(lengthTo(1, 1)).toBeCloseTo(Math.hypot(2, 3));
});

test('a line has no values past the edge', () => {
  const picture = { width: 3, height: 1, values: Float32Array.of(1, 2, 4) };
  const line = [-1.5, 4.5].map((x) => ({ x, y: 0.5 }));
  const { values } = profileAlong(picture, line, { size: 1 }).series[0];
  expect(values).toEqual([null, null, 1, 2, 4, null, null]);
});

test('a volume is drawn in its true proportions', () => {
  expect(proportionsOf(volume)).toEqual([50, 30, 50]);
  expect(proportionsOf({ ...volume, voxelSize: [null, 3, 2] })).toEqual([50, 30, 10]);
  expect(pixelAlong({ ...volume, voxelSize: undefined }, 0, 2)).toEqual({ size: 1, unit: 'px' });
  const screen = { width: 400, height: 100 };
  expect(fitted({ width: 50, height: 10 }, screen, false, 5).scale).toEqual({ x: 2, y: 10 });
});

test.each([
  ['q_nm^-1', 20 * Math.PI],
  ['q_A^-1', 2 * Math.PI],
  ['2th_deg', 60],
  ['2th_rad', Math.PI / 3],
  ['r_mm', 100 * Math.sqrt(3)],
  ['d_nm', 0.1],
  ['d_A', 1],
])('at 60 degrees, 1 Å and 100 mm, %s is %d', (name, value) => {
  const placement = {
    origin: [0, 0, 0.1],
    row: [1e-4, 0, 0],
    column: [0, 1e-4, 0],
    wavelength: 1e-10,
  };
  const axis = radialAxis(name, placement);
  expect(axis.of(Math.PI / 3)).toBeCloseTo(value, 9);
  expect(axis.twoTheta(value)).toBeCloseTo(Math.PI / 3, 9);
  expect(axis.unit).toBe(RADIAL_UNITS[name].unitSymbol);
});
