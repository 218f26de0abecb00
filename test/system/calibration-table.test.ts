// Calibrations without a hint, across all the geometries that are promised.
import { expect, test } from 'vitest';
import { calibrateSeed } from '../support/calibrations.js';

const FIRST = Number(process.env.BEAMBENCH_TEST_SEED ?? 1000);
const CASES = 200;

test('97% of 200 geometries are found within 0.1 pixel, and none is confidently wrong', async () => {
  const rows = [];
  for (let seed = FIRST; seed < FIRST + CASES; seed++) rows.push(await calibrateSeed(seed));
  const missed = rows.filter(({ error }) => !(error <= 0.1));
  console.log(`${CASES - missed.length} of ${CASES} within 0.1 pixel`, missed);
  expect(missed.length).toBeLessThanOrEqual(0.03 * CASES);
  expect(missed.filter(({ error, precision }) => error > Math.max(0.3, 4 * precision))).toEqual([]);
}, 1_800_000);
