// The tilt of a cone beam's detector, where opposite views are few.
import { expect, test } from 'vitest';
import { succeed } from '../../support/jobs.js';
import { grains, optionsFor, simulateRays, sphere } from '../../support/rays.js';
import { evenDegrees } from '../../support/scans.js';

const ballWithGrains = (radius) => [sphere([1, -1, 0], radius, 0.012), ...grains(8, radius, 14, 2)];
const SHORT = {
  source: 100,
  center: 24.6,
  degrees: evenDegrees(54, 216),
  bodies: ballWithGrains(17),
};
const OFFSET = {
  source: 100,
  center: 8.3,
  degrees: evenDegrees(72, 360),
  bodies: ballWithGrains(30),
};
const rod = { middle: [2, 0, 0], radii: [15, 15, 9999], turn: 0, attenuation: 0.02 };

async function centerOf(scan, options = {}) {
  const { result, notices } = await succeed('center', {
    ...optionsFor(simulateRays({ rows: 40, noise: 0.003, ...scan })),
    ...options,
  });
  return { ...result, said: notices.join() };
}

test.each([
  ['a short scan', 2.5, SHORT, {}],
  ['a short scan that turns the other way', -3, { ...SHORT, sense: -1 }, { sense: 'reversed' }],
  ['an offset detector', 2.5, OFFSET, { halfAcquisition: true }],
])('of %s is found and corrected', async (_, tilt, scan, options) => {
  const found = await centerOf({ ...scan, tilt }, options);
  expect(Math.abs(found.tilt - tilt)).toBeLessThan(0.3);
  expect(Math.abs(found.center - scan.center)).toBeLessThan(0.15);
  expect(found.said).toMatch(/leans by .* which is corrected/);
  expect(found.said).not.toMatch(/unsure/);
});

test('is not made up from a middle row that is wrong', async () => {
  const found = await centerOf({ ...SHORT, middleRow: 22.5 });
  expect(found.tilt).toBe(0);
});

test('that nothing shows gets a notice, unless it is given', async () => {
  const scan = { ...SHORT, source: 60, bodies: [rod], tilt: 2, noise: 0.05 };
  expect((await centerOf(scan)).said).toMatch(/The tilt of .* is unsure.*--tilt DEG/);
  expect((await centerOf(scan, { tilt: 2 })).said).not.toMatch(/The tilt of/);
});
