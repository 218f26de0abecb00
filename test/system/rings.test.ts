import { expect, test } from 'vitest';
import { discScan, exchangeOf, randomOf, times } from '../support/faulty-scans.js';
import { reconstruct } from '../support/jobs.js';
import { against } from '../support/planned.js';
import { evenDegrees } from '../support/scans.js';

const shape = { width: 192, rows: 1, degrees: evenDegrees(180), center: 98.3 };
const random = randomOf(3);
const thin = times(192, 0).map(() => 1 + 0.02 * random.normal());
const isIn = (place, start, end) => place >= start && place < end;

/** How far the slice is from that without stripes, before and after. */
async function errors(options, gain, more = {}) {
  const params = { center: options.center, mask: 0.9, ...more };
  const clean = await reconstruct({ input: exchangeOf(discScan(options)), ...params });
  const input = exchangeOf(discScan({ ...options, gain }));
  const [before, after] = [
    await against(clean, { input, ...params }),
    await against(clean, { input, ...params, rings: true }),
  ];
  return [before.error, after.error];
}

test.each([
  ['dense thin', (_, column) => thin[column]],
  ['wide', (_, column) => (isIn(column, 120, 132) ? 0.88 : 1)],
  ['partial', (frame, column) => (isIn(frame, 40, 110) && isIn(column, 115, 117) ? 0.8 : 1)],
  ['wide partial', (frame, column) => (frame < 120 && isIn(column, 60, 70) ? 1.25 : 1)],
])('%s stripes go', async (_, gain) => {
  const [before, after] = await errors(shape, gain);
  expect(after).toBeLessThan(0.4 * before);
});

test.each([0, 2])('a capillary %i pixels from the axis is not harmed', async (offset) => {
  const sample = [
    [offset, 0, 50, 0.02],
    [offset, 0, 47, -0.018],
    [20, 10, 8, 0.01],
  ];
  const scan = discScan({ ...shape, sample });
  const data = { data: scan.attenuation, shape: scan.shape };
  const { center } = shape;
  const exact = await reconstruct({ input: exchangeOf(scan, { data }), center, log: false });
  const input = exchangeOf(scan);
  const errorWith = async (options) => (await against(exact, { input, center, ...options })).error;
  const plain = await errorWith({});
  expect(await errorWith({ rings: true })).toBeLessThan(plain + 0.002);
  expect(await errorWith({ ringWidth: 11 })).toBeGreaterThan(plain + 0.1);
});

test('a half acquisition of a dense plate loses its rings and gains no mirror image', async () => {
  const plate = times(40, 0).map((_, place) => [3 * place - 60, 25, 2.5, 0.02]);
  const options = {
    width: 96,
    rows: 1,
    degrees: evenDegrees(360, 360),
    center: 82.3,
    sample: [...plate, [0, 0, 75, 0.002]],
  };
  const [before, after] = await errors(options, (_, column) => thin[column], {
    halfAcquisition: true,
  });
  expect(after).toBeLessThan(0.5 * before);
});
