import { expect, test } from 'vitest';
import { race } from '../../../gpu/lab/race.js';
import { seededRandom } from '../../../main/common/random.js';

/** Contenders that are so many times as fast as the baseline, on a device where a block takes 10 ms. */
function simulate(seed, speeds, noise, seconds = 2) {
  const random = seededRandom(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  let blocks = 0;
  const samplers = speeds.map((speed) => ({
    random,
    seconds: () => blocks / 100,
    async measure(order) {
      blocks++;
      const time = (side) =>
        Math.exp(noise * normal() + blocks / 1000) / (side === 'B' ? speed : 1);
      return order.map((side) => ({ launches: 1, milliseconds: time(side) }));
    },
  }));
  return race(samplers, { precision: 0.005, margin: 0.01, seconds });
}

test('clear losers get six blocks, and equals stay until their intervals are narrow', async () => {
  const placings = await simulate(1, [0.5, 1.3, 1, 1.3], 0.01);
  expect(placings.map(({ isDropped }) => isDropped)).toEqual([true, false, true, false]);
  expect(placings.map(({ ratio }) => ratio)).toEqual(
    [0.5, 1.3, 1, 1.3].map((speed) => expect.closeTo(speed, 1)),
  );
  expect(placings[0].samples).toHaveLength(4 * 6);
  expect(placings[1].samples.length).toBeGreaterThanOrEqual(4 * 20);
});

test('the time limit ends a race, but not before all have an interval', async () => {
  const placings = await simulate(2, [1, 1, 1], 0.2, 0.01);
  expect(placings.map(({ interval }) => interval)).not.toContain(null);
  expect(Math.max(...placings.map(({ samples }) => samples.length))).toBe(4 * 7);
});

test('one that is 3% ahead of 15 others, in 3% of noise, is found', async () => {
  const speeds = Array.from({ length: 16 }, (_, place) => (place === 5 ? 1.03 : 1));
  let found = 0;
  for (let seed = 1; seed <= 20; seed++) {
    const placings = await simulate(seed, speeds, 0.03);
    const ratios = placings.map(({ ratio, isDropped }) => (isDropped ? 0 : ratio));
    found += Number(ratios.indexOf(Math.max(...ratios)) === 5);
  }
  expect(found).toBeGreaterThanOrEqual(19);
});
