// The centre, the tilt and the jitter.
import { describe, expect, test } from 'vitest';
import { relativeError } from '../../main/common/numbers.js';
import { noise } from '../../main/common/random.js';
import { discs, discScan, exchangeOf, randomOf, times } from '../support/faulty-scans.js';
import { reconstruct, refusal } from '../support/jobs.js';
import { against, centerOf } from '../support/planned.js';
import { tableScan } from '../support/scan-table.js';
import { evenDegrees, writeExchange } from '../support/scans.js';

test.each(times(12, 0).map((_, seed) => seed))(
  'scan %i of the table has its centre found',
  async (seed) => {
    const { center, write } = tableScan(seed);
    expect(Math.abs((await centerOf(write())).center - center)).toBeLessThan(0.5);
  },
);

test('a blemish that is stronger than the sample does not capture the centre', async () => {
  const random = randomOf(1);
  const gains = times(192, 0).map(
    (_, column) => (1 + 0.02 * random.normal()) * (column >= 40 && column < 52 ? 1.1 : 1),
  );
  const sample = discs(192, { radius: 300, count: 300 });
  const scan = discScan({
    width: 192,
    rows: 8,
    degrees: evenDegrees(360),
    sample,
    gain: (_, column) => gains[column],
  });
  expect(Math.abs((await centerOf(exchangeOf(scan))).center - scan.center)).toBeLessThan(0.5);
});

test('a scan of nothing, or one whose centre is outside the search, is unsure', async () => {
  expect((await centerOf(exchangeOf(discScan({ sample: [] })))).sure).toBe(false);
  const input = exchangeOf(discScan());
  expect(await centerOf(input, { search: '45:55' })).toMatchObject({
    sure: true,
    center: expect.closeTo(50.3, 1),
  });
  const { center, sure } = await centerOf(input, { search: '30:40' });
  expect([sure, center < 42]).toEqual([false, true]);
});

test.each([3, 5, 7])('white noise %i has no sure centre', async (seed) => {
  const shape = [96, 64, 128];
  const counts = Uint16Array.from(noise(96 * 64 * 128, 1000, 30000, seed));
  const input = writeExchange({ shape, counts, degrees: evenDegrees(96) });
  expect((await centerOf(input)).sure).toBe(false);
});

test.each([
  ['on the axis', 0],
  ['before the axis', 9],
])('a plain cylinder %s has a sure centre, and is half a turn', async (_, offset) => {
  const scan = discScan({
    width: 128,
    rows: 16,
    degrees: evenDegrees(180),
    sample: [[0, offset, 30, 0.02]],
  });
  for (const [theta, notices] of [
    [{}, []],
    [{ theta: undefined }, [expect.stringContaining('0:180')]],
  ]) {
    const found = await centerOf(exchangeOf(scan, theta));
    expect(found).toMatchObject({ sure: true, notices, center: expect.closeTo(scan.center, 0) });
  }
});

test('a sample that slips gets a notice, and is put back on request', async () => {
  const shape = { width: 128, degrees: evenDegrees(180) };
  const input = exchangeOf(
    discScan({ ...shape, shift: (frame) => (frame > 60 && frame < 100 ? 4 : 0) }),
  );
  const found = await centerOf(input);
  expect([found.sure, found.notices[0]]).toEqual([
    false,
    expect.stringMatching(/strays sideways.*--jitter correct/),
  ]);
  expect(await centerOf(input, { jitter: 'correct' })).toMatchObject({ sure: true, notices: [] });
});

test.each([
  [evenDegrees(200, 270), /neither half a turn|about 2[67]\d degrees/],
  [times(144, 0).map((_, frame) => (frame * 111.2461) % 180), /not in their order/],
])('a scan without angles that is no even half turn is refused', async (degrees, message) => {
  expect(await refusal({ input: exchangeOf(discScan({ degrees }), { theta: undefined }) })).toMatch(
    message,
  );
});

test('a scan that stops short has its centre from the centre of mass', async () => {
  const scan = discScan({ degrees: evenDegrees(80, 160) });
  expect(await centerOf(exchangeOf(scan))).toMatchObject({
    sure: false,
    center: expect.closeTo(scan.center, 0),
  });
});

test('a centre that is given is used, with a notice if the scan has another', async () => {
  const { result, notices } = await reconstruct({ input: exchangeOf(discScan()), center: 47 });
  expect([result.center, notices]).toEqual([
    47,
    [expect.stringMatching(/found at 50.[23]\d?, and not at the 47/)],
  ]);
});

test('jitter is measured and taken out', async () => {
  const random = randomOf(2);
  const degrees = evenDegrees(240);
  const jumps = degrees.map(() => 1.5 * random.normal());
  const clean = await reconstruct({ input: exchangeOf(discScan({ degrees })) });
  const input = exchangeOf(discScan({ degrees, shift: (frame) => jumps[frame] }));
  const mended = await against(clean, { input });
  expect(mended.notices).toEqual([expect.stringMatching(/jumps sideways by 1\.[456].*taken out/)]);
  expect(mended.error).toBeLessThan((await against(clean, { input, jitter: 'ignore' })).error / 2);
});

describe('an axis that leans', () => {
  const shape = { width: 64, rows: 96, degrees: evenDegrees(60) };
  const leaning = (tilt) => exchangeOf(discScan({ ...shape, tilt }));

  test.each([3, -1.5, 0])('by %f degrees is measured', async (tilt) => {
    const found = await centerOf(leaning(tilt));
    expect(found).toMatchObject({
      sure: true,
      center: expect.closeTo(34.3, 1),
      tilt: expect.closeTo(tilt, 1),
    });
  });

  test('is set upright, with the same slice whichever rows are asked for', async () => {
    const [input, rows] = [leaning(3), '4:6'];
    const upright = await reconstruct({ input: leaning(0), rows });
    const mended = await against(upright, { input, rows });
    expect(mended.notices).toEqual([
      expect.stringMatching(/leans by 3(\.0\d)? degrees.*corrected/),
    ]);
    expect(mended.error).toBeLessThan(0.08);
    expect((await against(upright, { input, rows, tilt: 0 })).error).toBeGreaterThan(0.25);
    expect((await against(upright, { input, rows, tilt: 3 })).error).toBeLessThan(0.08);
    const more = {
      input,
      bin: 2,
      outliers: 0.5,
      paganin: 50,
      energy: 20,
      distance: 10,
      pixelSize: 1,
    };
    const whole = await reconstruct({ ...more, gpuMemory: 1 });
    expect((await reconstruct({ ...more, rows: '42:44' })).slice(0)).toEqual(whole.slice(21));
  });

  test('is left so about the centre of another row', async () => {
    const [input, rows] = [leaning(3), '0:2'];
    const own = await reconstruct({ input, rows, center: 31.8 });
    expect(own.notices.at(-1)).toMatch(/--tilt auto corrects/);
    expect(
      relativeError(own.values, (await reconstruct({ input, rows, center: 31.8, tilt: 0 })).values),
    ).toBe(0);
  });
});
