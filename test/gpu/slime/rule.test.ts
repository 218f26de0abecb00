import { describe, expect, test } from 'vitest';
import { redrawnSums } from '../../../gpu/slime/redraws.js';
import { blocksInRing, overlapsFrom, RING_CHUNKS } from '../../../gpu/slime/ring.js';
import { firstDraw, isSlime, isSolid, lowBitsOf, rollOf, termOf } from '../../../gpu/slime/rule.js';
import { sumOf } from '../../../main/common/numbers.js';
import { seedOfText } from '../../../main/jobs/slime/fields.js';
import { hasData } from '../../support/measured-data.js';
import { javaIsSlime, vectors } from '../../support/slime.js';

const sumAt = ({ seed, x, z }) => lowBitsOf(BigInt(seed)) + termOf(Number(x), Number(z));

describe.skipIf(!hasData)("Java's vectors", () => {
  test.each(['chunks', 'rejection'])('%s.csv', (name) => {
    for (const row of vectors(name)) {
      expect(String(rollOf(sumAt(row)))).toBe(row.next_int);
      expect(javaIsSlime(row.seed, row.x, row.z)).toBe(row.slime === '1');
      if (row.first_draw) expect(String(firstDraw(sumAt(row)))).toBe(row.first_draw);
    }
  });

  test('rejection_squares.csv', () => {
    for (const { seed, x, z, is_square } of vectors('rejection_squares')) {
      const shape = { width: 3, height: 3 };
      expect(isSolid(lowBitsOf(BigInt(seed)), +x, +z, shape)).toBe(is_square === '1');
    }
  });

  test('text_seeds.csv', () => {
    for (const { text, seed } of vectors('text_seeds')) expect(String(seedOfText(text))).toBe(seed);
  });
});

test('digits of other scripts are a number, and only what Java trims is trimmed', () => {
  expect(seedOfText('-１２９')).toBe(-129n);
  expect(seedOfText('٤٢')).toBe(42n);
  expect(seedOfText('\u00a01')).toBe(160n * 31n + 49n);
});

test('the sums that are slime chunks by their second draw are all known', () => {
  const sums = redrawnSums();
  expect(new Set(sums).size).toBe(104_848);
  expect(sums.every((sum) => firstDraw(sum) >= 2147483640)).toBe(true);
  expect(sums.filter((_, index) => index % 97 === 0).every((sum) => javaIsSlime(sum, 0, 0))).toBe(
    true,
  );
});

test("the ring has slimy's chunks, and slimefinder's blocks", () => {
  expect(RING_CHUNKS).toHaveLength(192);
  const overlaps = overlapsFrom(0, 0);
  expect(overlaps).toHaveLength(222);
  expect(sumOf(overlaps.map(({ blocks }) => blocks))).toBe(49640);
  expect(overlaps.filter(({ dx, dz }) => isSlime(0, dx, dz))).toHaveLength(18);
  expect(blocksInRing(0, 0, 0, overlaps)).toBe(4005);
});
