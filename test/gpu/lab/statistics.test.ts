import { describe, expect, test } from 'vitest';
import { evaluate } from '../../../gpu/lab/expression.js';
import { sampleBlocks } from '../../../gpu/lab/sampling.js';
import {
  blockRatios,
  driftOf,
  estimateRatio,
  precisionOf,
  summarize,
  verdictOf,
} from '../../../gpu/lab/statistics.js';
import { seededRandom } from '../../../main/common/random.js';

/** A device on which a block takes a second, with noise, a drift for each sample, stalls, and `cold` slow blocks at first. */
function simulate(
  seed,
  { ratio = 1, noise = 0.02, drift = 0, stalls = 0, precision = 0, blocks = 30, cold = 0 },
) {
  const random = seededRandom(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  let position = 0;
  const time = (side) => {
    const stall = random() < stalls ? 1 + 4 * random() : 1;
    const warmth = position < 4 * cold ? 1.1 : 1;
    return (
      (side === 'A' ? ratio : 1) * warmth * stall * Math.exp(noise * normal() + drift * position++)
    );
  };
  const measure = async (order) => order.map((side) => ({ launches: 1, milliseconds: time(side) }));
  return sampleBlocks(
    { measure, random, seconds: () => position / 4 },
    { precision, seconds: blocks },
  );
}

async function estimates(count, device) {
  const all = [];
  for (let seed = 0; seed < count; seed++) {
    all.push(estimateRatio(blockRatios((await simulate(7919 * seed, device)).samples)));
  }
  return all;
}

const shareOf = (all, test) => all.filter(test).length / all.length;
const TROUBLED = { drift: 0.002, stalls: 0.04 };

test.each([
  ['8 quiet blocks', { blocks: 8 }],
  ['19 blocks with drift and outliers', { ...TROUBLED, blocks: 19 }],
  ['a cold start', { stalls: 0.04, noise: 0.004, precision: 0.01, cold: 8, blocks: 99 }],
  ['drift and outliers, stopped on width', { ...TROUBLED, precision: 0.01, blocks: 34 }],
])('the interval covers the true ratio about 95%% of the time: %s', async (_, device) => {
  const all = await estimates(250, { ...device, ratio: 1.2 });
  const coverage = shareOf(all, ({ interval }) => interval[0] <= 1.2 && 1.2 <= interval[1]);
  expect(coverage).toBeGreaterThan(0.92);
  expect(coverage).toBeLessThan(0.985);
});

test('equal sides are seldom told apart, and 3% is found', async () => {
  const device = { ...TROUBLED, noise: 0.01, precision: 0.005, blocks: 100 };
  const isCalled = (estimate) => ['faster', 'slower'].includes(verdictOf(estimate, 0.01));
  expect(shareOf(await estimates(40, device), isCalled)).toBeLessThanOrEqual(0.05);
  const slowed = await estimates(40, { ...device, ratio: 1 / 1.03 });
  expect(shareOf(slowed, (estimate) => verdictOf(estimate, 0.01) === 'slower')).toBeGreaterThan(
    0.95,
  );
});

describe('sampling', () => {
  test('is in blocks of ABBA and BAAB, in random order', async () => {
    const { samples } = await simulate(1, {});
    const blocks = samples
      .map(({ side }) => side)
      .join('')
      .match(/..../g);
    expect(new Set(blocks)).toEqual(new Set(['ABBA', 'BAAB']));
    expect(samples.map(({ position, block }) => [position, block])).toEqual(
      samples.map((_, index) => [index, index >> 2]),
    );
  });

  test('stops at the same block whether or not the sides differ', async () => {
    const [equal, unequal] = await Promise.all(
      [1, 3].map((ratio) => simulate(1, { ratio, precision: 0.005, blocks: 999 })),
    );
    expect([unequal.stoppedBy, unequal.samples.length]).toEqual([
      'precision',
      equal.samples.length,
    ]);
    expect(equal.samples.length).toBeGreaterThan(4 * 20);
    expect(precisionOf(estimateRatio(blockRatios(equal.samples)))).toBeLessThanOrEqual(0.005);
  });

  test('begins again if the device had not settled, whatever the ratio', async () => {
    for (const ratio of [1, 3]) {
      const device = { ratio, noise: 0.002, precision: 0.005, cold: 8, blocks: 99 };
      const { samples, unsettledBlocks } = await simulate(1, device);
      expect([unsettledBlocks, samples.length, driftOf(samples)]).toEqual([20, 4 * 20, null]);
      expect(summarize(samples, 'B').upperQuartile).toBeCloseTo(1, 2);
      expect(samples[0]).toMatchObject({ position: 0, block: 0 });
    }
  });

  test('keeps a series that drifts if there is no time for another', async () => {
    const device = { noise: 0.002, precision: 0.005, drift: 0.002, blocks: 90 };
    const { samples, unsettledBlocks, stoppedBy } = await simulate(1, device);
    expect([unsettledBlocks, stoppedBy]).toEqual([40, 'precision']);
    expect(driftOf(samples)).toBeGreaterThan(0.1);
  });

  test('stops on time, and gives no verdict on too few blocks', async () => {
    const { samples, stoppedBy } = await simulate(1, { ratio: 3, blocks: 1 });
    expect([stoppedBy, verdictOf(estimateRatio(blockRatios(samples)), 0.01)]).toEqual([
      'time',
      'inconclusive',
    ]);
  });
});

test.each([
  [1.05, 1.03, 1.07, 'faster'],
  [0.97, 0.95, 0.999, 'slower'],
  [1.004, 1.002, 1.006, 'same'],
  [1.008, 1.002, 1.014, 'inconclusive'],
  [1.05, 0.99, 1.1, 'inconclusive'],
])('a ratio of %d in %d to %d is %s', (ratio, low, high, verdict) => {
  expect(verdictOf({ ratio, interval: [low, high] }, 0.01)).toBe(verdict);
});

test('drift is flagged with its size, and noise and stalls are not', async () => {
  expect(driftOf((await simulate(1, { drift: 0.002 })).samples)).toBeCloseTo(
    Math.expm1(0.002 * 80),
    1,
  );
  const steady = await Promise.all(
    Array.from({ length: 40 }, (_, seed) =>
      simulate(seed, { noise: 0.05, stalls: 0.04, blocks: 19 }),
    ),
  );
  expect(shareOf(steady, ({ samples }) => driftOf(samples) !== null)).toBeLessThan(0.11);
});

test("a summary is of one side's samples", () => {
  const samples = [5, 1, 99, 3, 2, 4].map((milliseconds) => ({
    side: milliseconds === 99 ? 'B' : 'A',
    milliseconds,
  }));
  expect(summarize(samples, 'A')).toEqual({
    minimum: 1,
    lowerQuartile: 2,
    median: 3,
    upperQuartile: 4,
  });
});

test("a manifest's arithmetic", () => {
  expect(evaluate('2 + size * (size - -1) / 4 - 1e1', { size: 8 })).toBe(10);
  for (const bad of ['size +', '(1', '1 2', 'constructor', '1 / 0', '2 ** 3']) {
    expect(() => evaluate(bad, { size: 8 }), bad).toThrow(/Cannot work out/);
  }
});
