import { describe, expect, test } from 'vitest';
import { angleCoverage } from '../../../gpu/tomo/angle-weights.js';
import { createGeometry, evenAngles } from '../../../gpu/tomo/geometry.js';
import { decayLength } from '../../../gpu/tomo/paganin-filter.js';
import { rampResponse } from '../../../gpu/tomo/ramp.js';
import { sumOf } from '../../../main/common/numbers.js';

const DEGREE = Math.PI / 180;
const inDegrees = (degrees, period = Math.PI) => {
  const { weights, missing } = angleCoverage(
    degrees.map((angle) => angle * DEGREE),
    period,
  );
  const rounded = (value) => Number((value / DEGREE).toFixed(6));
  return { weights: Array.from(weights, rounded), missing: rounded(missing) };
};

describe('angle weights', () => {
  test('are half the way to each neighbour', () => {
    expect(inDegrees([0, 30, 90, 140]).weights).toEqual([35, 45, 55, 45]);
  });
  test('are shared by repeats, also half a turn or many turns away', () => {
    expect(inDegrees([0, 60, 120, 180, 3660, 60]).weights).toEqual([30, 20, 60, 30, 20, 20]);
  });
  test('add up to pi on a full turn, with opposites apart or together', () => {
    for (const period of [Math.PI, 2 * Math.PI]) {
      expect(sumOf(angleCoverage(evenAngles(77, 2 * Math.PI), period).weights)).toBeCloseTo(
        Math.PI,
        12,
      );
    }
  });
  test('do not stretch over a missing wedge', () => {
    const degrees = Array.from({ length: 13 }, (_, index) => 10 * index);
    expect(inDegrees(degrees)).toEqual({ weights: new Array(13).fill(10), missing: 50 });
  });
});

test.each([
  ['ramlak', 1],
  ['shepp-logan', Math.SQRT1_2 / (Math.PI / 4)],
  ['cosine', Math.SQRT1_2],
  ['hamming', 0.54],
  ['hann', 0.5],
  ['parzen', 0.125],
])('%s at a quarter cycle a pixel', (name, window) => {
  const response = rampResponse(1024, name);
  expect(response[256]).toBeCloseTo(0.25 * window, 6);
  expect(response[768]).toBeCloseTo(response[256], 12);
  expect(response[0] * 1024).toBeCloseTo(2 / Math.PI ** 2, 4);
});

test.each([
  [64, 31.5, false, 64, 128],
  [640, 295.5, false, 640, 2048],
  [64, 2, false, 64, 256],
  [286, 245, true, 491, 1024],
  [298, 40, true, 515, 2048],
])(
  'width %i about %f: the padded row holds every bin',
  (width, center, halfAcquisition, size, padded) => {
    const geometry = createGeometry({ width, center, halfAcquisition, angles: [0, 1] });
    expect([geometry.size, geometry.paddedLength]).toEqual([size, padded]);
    expect(geometry.firstBin).toBeGreaterThanOrEqual(geometry.periodStart);
    expect(geometry.firstBin + geometry.bins).toBeLessThanOrEqual(geometry.periodStart + padded);
  },
);

test("Paganin's length follows from pi lambda D delta/beta", () => {
  const setup = { deltaBeta: 100, energyKeV: 12.39841984, distanceMetres: 0.1, pixelMetres: 1e-6 };
  expect((2 * Math.PI * decayLength(setup)) ** 2).toBeCloseTo(
    (Math.PI * 1e-10 * 0.1 * 100) / 1e-12,
    6,
  );
});
