import { expect, test } from 'vitest';
import { findCenter } from '../../../main/released/center/find-center.js';
import { phantom } from '../../../gpu/tomo/phantom.js';
import { arraySource, constantSource } from '../../../main/common/frame-source.js';
import { noise } from '../../../main/common/random.js';
import { DARK, evenDegrees, FLAT, simulate } from '../../support/scans.js';

function estimate(options, spoil = (counts) => counts) {
  const { shape, counts, degrees } = simulate({ width: 200, rows: 1, ...options });
  const [frames, height, width] = shape;
  const scan = {
    projections: arraySource({ frames, height, width, type: 'float32' }, spoil(counts)),
    darks: constantSource(DARK, height, width),
    flats: [constantSource(FLAT, height, width)],
    flatPositions: new Float32Array(frames),
  };
  const angles = degrees.map((angle) => (angle * Math.PI) / 180);
  const { halfAcquisition = false, shifts } = options;
  return findCenter(scan, { angles, shifts, takeLog: true, halfAcquisition });
}

const half = evenDegrees(180);
const full = evenDegrees(240, 360);
/** A sample far from the axis, which moves a pixel between the two ends of the scan. */
const offAxis = [{ middle: [5, 60, 0], radii: [14, 20, 9], turn: 0.5, attenuation: 0.03 }];

test.each([
  ['half a turn that stops a step short', { degrees: half, center: 104.3 }],
  ['the same with the sample off the axis', { degrees: half, center: 96.8, bodies: offAxis }],
  ['half a turn with both ends', { degrees: [...half, 180], center: 91.65 }],
  [
    'descending angles far from zero',
    { degrees: half.map((angle) => 7000 - angle), center: 104.3 },
  ],
  ['shuffled angles', { degrees: half.map((_, index) => (index * 77) % 180), center: 104.3 }],
  ['a full turn', { degrees: full, center: 88.4 }],
  ['a full turn without exact opposites', { degrees: evenDegrees(241, 360), center: 88.4 }],
  ['a sample wider than the detector', { degrees: half, center: 110.2, bodies: phantom(420, 4) }],
  ['noise', { degrees: half, rows: 6, center: 104.3, noise: 0.05 }],
  ['a moving axis', { degrees: half, center: 104.3, shifts: half.map((angle) => angle / 50) }],
  [
    'a half acquisition, axis left',
    { degrees: full, center: 21.7, halfAcquisition: true, bodies: phantom(340, 4), noise: 0.01 },
  ],
  [
    'a half acquisition, axis right',
    { degrees: full, center: 183.2, halfAcquisition: true, bodies: phantom(340, 4), noise: 0.01 },
  ],
])('is found within a quarter pixel on %s', async (_, options) => {
  const { center, doubt } = await estimate(options);
  expect(Math.abs(center - options.center)).toBeLessThan(0.25);
  expect(doubt).toBeUndefined();
});

test('is not drawn to a dead column', async () => {
  const spoil = (counts) => counts.map((count, index) => (index % 200 === 70 ? 0 : count));
  expect((await estimate({ degrees: half, center: 104.3 }, spoil)).center).toBeCloseTo(104.3, 0);
});

test.each([
  ['an empty beam', { bodies: [] }, undefined, 'no structure'],
  ['pure noise', {}, (counts) => noise(counts.length, 1000, 2000, 9), /hardly mirror|no structure/],
  ['a scan of 120 degrees', { degrees: evenDegrees(120, 120) }, undefined, '61 degrees short'],
])('is doubted on %s', async (_, options, spoil, reason) => {
  expect((await estimate({ degrees: half, ...options }, spoil)).doubt).toMatch(reason);
});
