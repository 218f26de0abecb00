// The whole table, whose rates docs/tomography.md gives.
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { centerOf } from '../support/planned.js';
import { TABLE_LENGTH, tableScan } from '../support/scan-table.js';

test('97% of the centres are within half a pixel, and no sure one is over a pixel off', async () => {
  const found = [];
  for (let seed = 0; seed < TABLE_LENGTH; seed++) {
    const { center, faults, write } = tableScan(seed);
    const input = write();
    const result = await centerOf(input);
    found.push({ seed, faults, sure: result.sure, error: Math.abs(result.center - center) });
    rmSync(input);
  }
  const near = found.filter(({ error }) => error <= 0.5).length;
  console.log(
    `${near} of ${TABLE_LENGTH} within half a pixel, ${found.filter(({ sure }) => sure).length} sure`,
  );
  expect(found.filter(({ sure, error }) => sure && error > 1)).toEqual([]);
  expect(near / TABLE_LENGTH).toBeGreaterThanOrEqual(0.97);
}, 1_200_000);
