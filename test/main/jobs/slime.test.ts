import { once } from 'node:events';
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../../main/common/random.js';
import { parseParams } from '../../../main/jobs/kind.js';
import { JOB_KINDS } from '../../../main/jobs/kinds.js';
import { report } from '../../../main/jobs/slime/slime/report.js';
import { rankedOf, Shortlist, sortedRows, textOf } from '../../../main/jobs/slime/sort-rows.js';
import { beambench, beambenchJson } from '../../support/command.js';
import { newPath } from '../../support/files.js';
import { history, queue, refusal } from '../../support/jobs.js';
import { hasData } from '../../support/measured-data.js';
import { besidesParts } from '../../support/parts.js';
import { cells, javaIsSlime, referenceSearches, vectors } from '../../support/slime.js';
import { search } from '../../support/slime-jobs.js';

const AREA = { x0: -40, z0: -30, width: 90, height: 70 };

describe.skipIf(!hasData)("Java's vectors", () => {
  // The larger ones are in test/system.
  const small = hasData ? referenceSearches().filter(({ candidates }) => candidates < 2e6) : [];
  test.each(small)('$name', async ({ params, expected, candidates }) => {
    const { rows, result } = await search('slime', params);
    expect(cells(rows)).toEqual(expected);
    expect(result).toMatchObject({ hits: expected.length, seed: params.seed, candidates });
  });

  test('afk.csv', async () => {
    const all = vectors('afk');
    for (const { seed, x0, z0, width, height, threshold } of all.filter(
      (row, index) => row.seed !== all[index - 1]?.seed,
    )) {
      const { rows } = await search('slime-afk', { seed, x0, z0, width, height, threshold });
      const expected = all.filter((row) => row.seed === seed);
      expect(cells(rows, 'seed,x,z,count')).toEqual(cells(expected, 'seed,x,z,count'));
    }
  });
});

test('the command takes negative values, and keeps every digit of a seed', async () => {
  const out = newPath('hits.csv');
  const seed = '-9223372036854775807';
  const area = ['--x0', -40, '--z0=-30', '--width', 90, '--height', 70];
  const answer = await beambenchJson(
    'slime',
    '--size',
    '1x2',
    '--seed',
    seed,
    ...area,
    '--out',
    out,
  );
  const expected = [];
  for (let x = -40; x < 50; x++) {
    for (let z = -30; z < 40; z++) {
      if (javaIsSlime(seed, x, z) && javaIsSlime(seed, x, z + 1))
        expected.push(`${seed},${x},${z},${16 * x},${16 * z}\n`);
    }
  }
  expect(readFileSync(out, 'utf8')).toBe(`seed,x,z,block_x,block_z\n${expected.join('')}`);
  expect(answer).toMatchObject({ seed, hits: expected.length, shape: { width: 1, height: 2 } });
  expect(answer.first[0].seed).toBe(seed);
  expect((await history.find(answer.run)).parameters.seed).toBe(seed);
});

test('text is a seed as in the game', async () => {
  const typed = await search('slime', { size: 1, seed: 'Glacier', ...AREA });
  expect(typed.rows[0].seed).toBe('1772835215');
  expect(typed.notices).toEqual(['The text "Glacier" gives the seed 1772835215.']);
  const long = await search('slime', { size: 1, seedText: '9223372036854775808', ...AREA });
  expect(long.result.seed).toBe('-1773151197');
});

test('hits can be listed nearest first, and cut off', async () => {
  const params = { size: 1, seed: -1, seeds: 3, ...AREA };
  const { rows } = await search('slime', params);
  const squared = ({ x, z }) => (x - 7) ** 2 + (Number(z) + 5) ** 2;
  const expected = rows.toSorted((a, b) => squared(a) - squared(b));
  const near = { ...params, order: 'nearest', nearX: 7, nearZ: -5 };
  const nearest = await search('slime', near);
  expect(cells(nearest.rows)).toEqual(cells(expected));
  expect(nearest.rows.at(-1).distance).toBe(Math.sqrt(squared(expected.at(-1))).toFixed(1));
  expect(cells(nearest.result.first)).toEqual(cells(expected).slice(0, 1000));
  expect(readdirSync(dirname(nearest.out))).toEqual(['hits.csv']);

  const few = await search('slime', { ...near, limit: 25 });
  expect(few.rows).toEqual(nearest.rows.slice(0, 25));
  expect(report(few.result, few).join('\n')).toMatch(
    new RegExp(
      `^${rows.length} squares of 1 x 1 in 90 x 70 chunks of 3 seeds from -1\n.*first 25 `,
      's',
    ),
  );
  expect((await search('slime', { ...params, limit: 9 })).rows).toEqual(rows.slice(0, 9));
});

test('standing places come with their blocks, and without a threshold the best do', async () => {
  const params = { seed: 11, seeds: 4, ...AREA };
  const { rows, result } = await search('slime-afk', { ...params, order: 'count' });
  expect(rows.length).toBeGreaterThan(10);
  expect(rows.length).toBeLessThan(1000);
  expect(rows).toEqual(rows.toSorted((a, b) => b.count - a.count));
  expect(Number(rows.at(-1).count)).toBe(result.threshold);
  const bySeed = await search('slime-afk', params);
  expect(bySeed.rows).toEqual(rows.toSorted((a, b) => a.seed - b.seed));

  const { seed, block_x, block_z, slime_blocks } = rows[0];
  let blocks = 0;
  for (let dx = -128; dx <= 128; dx++) {
    for (let dz = -128; dz <= 128; dz++) {
      const squared = dx * dx + dz * dz;
      if (squared <= 24 ** 2 || squared > 128 ** 2) continue;
      blocks += Number(javaIsSlime(seed, (Number(block_x) + dx) >> 4, (Number(block_z) + dz) >> 4));
    }
  }
  expect(Number(slime_blocks)).toBe(blocks);
});

test('a place that no seed can fill gives an empty list', async () => {
  const { out, result } = await search('slime-seeds', { size: 8, x: -5, z: 9 });
  expect(readFileSync(out, 'utf8')).toBe('seed,x,z,block_x,block_z\n');
  expect(result.hits).toBe(0);
});

test('a long search streams its first hits, and can be cancelled', async () => {
  const out = newPath('hits.csv');
  const job = queue.submit('slime', { size: 1, seed: 0, seeds: 2 ** 40, ...AREA, out });
  const [[row]] = await once(job, 'found');
  job.cancel();
  const [seed, x, z] = row.split(',');
  expect([seed, x, javaIsSlime(seed, x, z)]).toEqual(['0', '-40', true]);
  expect(await job.outcome).toMatchObject({
    status: 'cancelled',
    notices: expect.arrayContaining([expect.stringMatching(/^The hits will take about/)]),
  });
  expect(besidesParts(out)).toEqual([]);
});

describe('bad input', () => {
  const good = { size: 3, seed: 1, ...AREA, out: 'hits.csv' };
  test.each([
    [{ seed: '9223372036854775808' }, 'from -9223372036854775808 to 9223372036854775807'],
    [{ seed: '-9223372036854775809' }, 'from -9223372036854775808 to 9223372036854775807'],
    [{ seed: 2 ** 53 + 2 }, 'must be given as text'],
    [{ seed: ' ' }, '--seed must not be empty'],
    [{ seed: undefined }, '--seed is required'],
    [{ seedText: 'a' }, 'exclude each other'],
    [{ seed: '9223372036854775806', seeds: 3 }, '9223372036854775807: --seeds can be at most 2'],
    [{ seeds: 0 }, 'from 1 to 281474976710656'],
    [{ x0: -1875001 }, '--x0 must be a whole number from -1875000 to 1875000'],
    [{ z0: 1874990, height: 12 }, 'chunk 1875000: --height can be at most 11'],
    [{ width: undefined }, 'either all of --x0'],
    [{ world: true }, 'either all of --x0'],
    [{ size: 9 }, 'sides from 1 to 8'],
    [{ size: '3x0' }, 'sides from 1 to 8'],
    [{ size: undefined }, '--size is required'],
  ])('%o is refused', (change, words) => {
    expect(() => parseParams(JOB_KINDS.slime, { ...good, ...change })).toThrow(words);
  });

  test('ends the command with status 2', async () => {
    const place = ['--x', -1875001, '--z', 0, '--out', newPath('seeds.csv')];
    const { status, stderr } = await beambench('slime-seeds', '--size', 4, ...place);
    expect([status, stderr]).toEqual([2, expect.stringContaining('from -1875000 to 1875000')]);
  });

  test('that only a job can tell leaves nothing', async () => {
    const { out, ...params } = good;
    expect(await refusal({ ...params, variant: 'tiles' }, 'slime', out)).toContain('lattice');
    const endless = { size: 1, seed: 0, seeds: 2 ** 48, world: true };
    expect(await refusal(endless, 'slime', out)).toContain('would never end');
    expect(() => queue.submit('slime-seeds', { size: '3x1', x: 0, z: 0, out })).toThrow(
      'at least 4',
    );
  });
});

describe('rows beyond memory', () => {
  const random = seededRandom(3);
  const rows = Array.from({ length: 20_000 }, (_, index) =>
    rankedOf(Math.floor(300 * random()) - 100, `row,${index}`),
  );
  const expected = rows.toSorted((a, b) => a.rank - b.rank);

  test.each([
    { rows: 700, files: 3 },
    { rows: 10_000, files: 8 },
  ])('are sorted through files: %o', async (limits) => {
    const path = newPath('unsorted');
    appendFileSync(path, textOf(rows));
    const { signal } = new AbortController();
    let sorted = [];
    for await (const batch of sortedRows(path, `${path}-runs`, signal, limits))
      sorted = sorted.concat(batch);
    expect(textOf(sorted)).toBe(textOf(expected));
  });

  test('are cut to the first few as they come', () => {
    const shortlist = new Shortlist(150);
    for (const ranked of rows) if (shortlist.wants(ranked.rank)) shortlist.add(ranked);
    expect(shortlist.sorted()).toEqual(expected.slice(0, 150));
  });
});
