// What is said of a sample that a cone beam's detector does not see whole.
import { describe, expect, test } from 'vitest';
import { reconstruct } from '../../support/jobs.js';
import { optionsFor, simulateRays, sphere } from '../../support/rays.js';
import { evenDegrees } from '../../support/scans.js';

async function noticesOf(changes, options) {
  const scan = simulateRays({
    width: 32,
    rows: 24,
    source: 64,
    degrees: evenDegrees(40, 360),
    ...changes,
  });
  const made = await reconstruct({
    ...optionsFor(scan),
    center: scan.center,
    sense: 'listed',
    ...options,
  });
  return made.notices.join();
}

describe('slices that are not fully measured', () => {
  const rod = { middle: [1, 0, 0], radii: [11, 11, 9999], turn: 0, attenuation: 0.02 };

  // The nearest voxels are magnified by 64 / 48, so the 12 rows to each side see 9 slices.
  test.each([
    [
      [rod],
      { method: 'cgls', iterations: 1 },
      /top and bottom, so the slices 0:3 and 21:24,.*far off/,
    ],
    [[rod], { bin: 2, rows: '0:12' }, /the slices 0:2,.*outermost rows stand in/],
    [[sphere([0, 0, 8], 9, 0.03)], {}, /detector's bottom, so the slices 21:24,/],
  ])('are named (%#)', async (bodies, options, notice) => {
    expect(await noticesOf({ bodies }, options)).toMatch(notice);
  });

  test.each([
    [[rod], { rows: '3:21' }],
    [[sphere([0, 0, 0], 9, 0.03)], {}],
  ])('get no notice if there are none (%#)', async (bodies, options) => {
    expect(await noticesOf({ bodies }, options)).not.toMatch(/reaches past/);
  });
});

describe('a sample that is cut off beside an offset axis', () => {
  const short = evenDegrees(40, 230);
  const withBall = (radius, changes, options = {}) =>
    noticesOf(
      { bodies: [sphere([1, 0, 0], radius, 0.03)], ...changes },
      { rows: '11:13', ...options },
    );

  test.each([
    [{ center: 7, degrees: short }, /left side, which is only 7 voxels.*A short scan cannot/],
    [{ center: 22 }, /right side, which is only 9 voxels.*--half-acquisition takes/],
  ])('gets a notice (%#)', async (changes, notice) => {
    expect(await withBall(11, changes)).toMatch(notice);
  });

  test('gets none if it fits, or in a half acquisition', async () => {
    expect(await withBall(4, { center: 7, degrees: short })).not.toMatch(/reaches past/);
    expect(await withBall(11, { center: 7 }, { halfAcquisition: true })).not.toMatch(/side/);
  });
});
