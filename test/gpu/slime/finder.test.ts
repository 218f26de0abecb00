import { describe, expect, test } from 'vitest';
import { withExecutor } from '../../../gpu/core/executor.js';
import { offsetsAt, volumeOf } from '../../../gpu/slime/box.js';
import { Finder, partsOf } from '../../../gpu/slime/finder.js';
import { SQUARES_VARIANTS } from '../../../gpu/slime/kernels/square-variants.js';
import { redrawnSums } from '../../../gpu/slime/redraws.js';
import { countInRing } from '../../../gpu/slime/ring.js';
import { isSolid, lowBitsOf, SEED_PERIOD, termOf } from '../../../gpu/slime/rule.js';
import { ringSearch, squaresSearch } from '../../../gpu/slime/searches.js';
import { SeedSieve } from '../../../gpu/slime/seed-sieve.js';
import { gpu } from '../../support/gpu.js';
import { hasData } from '../../support/measured-data.js';
import { javaIsSlime, referenceRecords, vectors } from '../../support/slime.js';

const VARIANTS = SQUARES_VARIANTS.map(({ name }) => name);
const SQUARE = { width: 3, height: 3 };

/** The hits of some boxes, one after the other. */
function hitsOf(
  search,
  options = {},
  boxes = [search.box],
  find = (box, finder) => finder.find(box),
) {
  return withExecutor(gpu, undefined, async (executor) => {
    const finder = new Finder(executor, search, options);
    const hits = [];
    for (const box of boxes) {
      for await (const batch of find(box, finder)) for (const hit of batch) hits.push(hit);
    }
    return hits;
  });
}

function tryingAll({ start, extent }, isHit) {
  const hits = [];
  for (let index = 0; index < volumeOf(extent); index++) {
    const [seed, x, z] = offsetsAt(index, extent);
    const place = [start[0] + seed, start[1] + x, start[2] + z];
    if (isHit(...place)) hits.push(place);
  }
  return hits;
}

/** A seed under which a chunk is a slime chunk by its second draw. */
function redrawing(index, x, z) {
  return (redrawnSums()[index] - termOf(x, z) + 2 * SEED_PERIOD) % SEED_PERIOD;
}

describe.each(VARIANTS)('%s', (variant) => {
  const shape = { width: 2, height: 1 };
  // So many corners pass the sieves that their queues run over. The second box is taller
  // than the strided grid, and the others hold a chunk that is drawn again.
  const boxes = [
    { start: [SEED_PERIOD - 20, -46400, 46300], extent: [35, 99, 35] },
    { start: [5, 1874998, -1875000], extent: [1, 2, 1101] },
    ...[0, 104_847].flatMap((index) => [
      { start: [redrawing(index, 700, -9) - 1, 690, -12], extent: [3, 40, 5] },
      { start: [redrawing(index, -1e6, 1e6) - 70, -1e6 - 1, 1e6], extent: [150, 2, 1] },
    ]),
  ];

  test('finds what trying every corner does', async () => {
    const expected = boxes.flatMap((box) => tryingAll(box, (...place) => isSolid(...place, shape)));
    expect(expected.length).toBeGreaterThan(1000);
    const hits = await hitsOf(squaresSearch(boxes[1], shape), { variant }, boxes);
    expect(hits.join(' ')).toBe(expected.join(' '));
  });

  test.skipIf(!hasData)('decides the squares that hang on a second draw', async () => {
    const rows = vectors('rejection_squares').map((row) => ({
      place: [lowBitsOf(BigInt(row.seed)), Number(row.x), Number(row.z)],
      isSquare: row.is_square === '1',
    }));
    const around = rows.map(({ place: [seed, x, z] }, index) =>
      index % 2
        ? { start: [seed, x, z], extent: [1, 1, 1] }
        : { start: [seed - 9, x - 1, z - 1], extent: [12, 2, 3] },
    );
    expect(await hitsOf(squaresSearch(around[0], SQUARE), { variant }, around)).toEqual(
      rows.filter(({ isSquare }) => isSquare).map(({ place }) => place),
    );
  });
});

test.each([
  ['parity-rows', [1, 2 ** 18 + 500, 1], 1],
  ['parity-rows', [1, 1, 2 ** 18 + 500], 2],
  ['parity-seeds', [2 ** 19 + 500, 1, 1], 0],
])('%s finds a square in a later period of its box', async (variant, extent, axis) => {
  const corner = [61692151016558, 51069, 419124];
  const start = corner.with(axis, corner[axis] - extent[axis] + 1);
  expect(await hitsOf(squaresSearch({ start, extent }, SQUARE), { variant })).toEqual([corner]);
});

test('a full list loses nothing', async () => {
  const box = { start: [7, -20, -20], extent: [3, 30, 50] };
  const search = squaresSearch(box, { width: 2, height: 1 });
  const expected = tryingAll(
    box,
    (seed, x, z) => javaIsSlime(seed, x, z) && javaIsSlime(seed, x + 1, z),
  );
  expect(expected.length).toBeGreaterThan(30);
  expect(await hitsOf(search, { capacity: 2, variant: 'lattice' })).toEqual(expected);
});

test.skipIf(!hasData)('single chunks are as in Java, also where they are drawn again', async () => {
  const rows = [
    ...vectors('chunks').filter((_, index) => index % 9 === 0),
    ...vectors('rejection'),
  ];
  const placeOf = ({ seed, x, z }) => [lowBitsOf(BigInt(seed)), Number(x), Number(z)];
  const boxes = rows.map((row) => ({ start: placeOf(row), extent: [1, 1, 1] }));
  expect(await hitsOf(squaresSearch(boxes[0], { width: 1, height: 1 }), {}, boxes)).toEqual(
    rows.filter(({ slime }) => slime === '1').map(placeOf),
  );
});

test('a ring counts a chunk that is drawn again, across tiles and seeds', async () => {
  const box = { start: [redrawing(9, 3, 4) - 1, -238, -3], extent: [2, 250, 14] };
  const expected = tryingAll(box, (...place) => countInRing(...place) >= 20);
  expect(await hitsOf(ringSearch(box, 20))).toEqual(expected);
});

describe('the seed sieve', () => {
  const seedsIn = (sieve, boxes) =>
    hitsOf(sieve.search, {}, boxes, (box, finder) => sieve.seedsIn(box, finder));

  test('gives a seed that needs a second draw in its place among the others', async () => {
    const shape = { width: 2, height: 2 };
    const index = redrawnSums().findIndex((_, at) => isSolid(redrawing(at, 11, -7), 10, -7, shape));
    const seed = redrawing(index, 11, -7);
    const sieve = new SeedSieve(10, -7, shape);
    const [top, middle] = [Math.floor(seed / 2 ** 35), Math.floor(seed / 2 ** 18) % 2 ** 17];
    const box = { start: [top, middle - 1, 0], extent: [1, 3, sieve.search.box.extent[2]] };
    const all = {
      start: [(top * 2 ** 17 + middle - 1) * 2 ** 18, 10, -7],
      extent: [3 * 2 ** 18, 1, 1],
    };
    const expected = tryingAll(all, (...place) => isSolid(...place, shape)).map(([found]) => found);
    expect(expected).toContain(seed);
    expect(await seedsIn(sieve, [box])).toEqual(expected);
  });

  // All their middles take a software device minutes, and are in test/system.
  test.skipIf(!hasData)("finds the records' seeds among their middles", async () => {
    for (const { params, expected } of referenceRecords()) {
      const [width, height] = params.size.split('x').map(Number);
      const sieve = new SeedSieve(Number(params.x), Number(params.z), { width, height });
      const seeds = expected.map((row) => Number(row.split(',')[0]));
      const [tops, , lows] = sieve.search.box.extent;
      const middles = [...new Set(seeds.map((seed) => Math.floor(seed / 2 ** 18) % 2 ** 17))];
      const boxes = middles.map((middle) => ({ start: [0, middle, 0], extent: [tops, 1, lows] }));
      expect((await seedsIn(sieve, boxes)).sort((a, b) => a - b)).toEqual(seeds);
    }
  });
});

test('parts follow each other, and hold a bounded number of hits', () => {
  const box = { start: [0, -1875000, -1875000], extent: [3, 3750000, 3750000] };
  const parts = partsOf(squaresSearch(box, { width: 1, height: 1 }));
  expect(volumeOf(parts.at(0).extent)).toBeLessThan(4e6);
  expect(parts.at(1).start).toEqual([0, -1875000, -1875000 + parts.at(0).extent[2]]);
  const last = parts.at(parts.count - 1);
  expect(last.start.map((start, axis) => start + last.extent[axis])).toEqual([3, 1875000, 1875000]);
});

test('a whole world is not cut where that would lose its repeats', () => {
  const box = { start: [0, -1875000, -1875000], extent: [1, 3749998, 3749998] };
  expect(partsOf(squaresSearch(box, SQUARE)).count).toBeLessThanOrEqual(4);
});
