// The reference searches at full length, and searches in parts. Over 1e8 candidates need a GPU.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { partsOf } from '../../gpu/slime/finder.js';
import { SQUARES_VARIANTS } from '../../gpu/slime/kernels/square-variants.js';
import { squaresSearch } from '../../gpu/slime/searches.js';
import { keptParts } from '../../main/outputs/stores.js';
import { newPath } from '../support/files.js';
import { queue, succeed } from '../support/jobs.js';
import { hasData } from '../support/measured-data.js';
import { cells, referenceRecords, referenceSearches } from '../support/slime.js';
import { search } from '../support/slime-jobs.js';

const isSoftware = (await succeed('devices', {})).result.devices[0].software;

describe.skipIf(!hasData)("Java's vectors", () => {
  const searches = hasData ? referenceSearches() : [];
  const variants = isSoftware ? [undefined] : SQUARES_VARIANTS.map(({ name }) => name);

  test.each(searches.filter(({ candidates }) => !isSoftware || candidates <= 1e8))(
    '$name',
    async ({ params, expected }) => {
      for (const variant of variants) {
        const { rows } = await search('slime', { ...params, variant });
        expect(cells(rows), variant).toEqual(expected);
      }
    },
  );

  test.each(hasData ? referenceRecords() : [])(
    'all seeds for $place',
    async ({ params, expected }) => {
      expect(cells((await search('slime-seeds', params)).rows)).toEqual(expected);
    },
  );
});

test.each([{}, { order: 'nearest', limit: 300 }])(
  'a search that is cancelled and resumed gives the same bytes: %o',
  async (more) => {
    const side = isSoftware ? 1500 : 60_000;
    const params = {
      size: 2,
      seed: -3,
      seeds: 8,
      x0: -900,
      z0: -9,
      width: side,
      height: side,
      ...more,
    };
    const whole = await search('slime', params);
    const out = newPath('hits.csv');
    const job = queue.submit('slime', { ...params, out });
    job.on('progress', ({ done, total }) => done > total / 4 && job.cancel());
    expect((await job.outcome).status).toBe('cancelled');
    const { finished, total } = keptParts(out);
    expect(finished).toBeLessThan(total);
    const resumed = await succeed('slime', { ...params, out, resume: true });
    expect(readFileSync(out).equals(readFileSync(whole.out))).toBe(true);
    expect(resumed.result).toEqual(whole.result);
  },
);

test('a search that is shared among devices gives the same bytes', async () => {
  const params = { size: 2, seed: -1, seeds: 2, x0: -900, z0: -9, width: 1000, height: 1000 };
  const box = { start: [0, 0, 0], extent: [2, 1000, 1000] };
  expect(partsOf(squaresSearch(box, { width: 2, height: 2 })).count).toBeGreaterThan(1);
  const whole = await search('slime', params);
  const shared = await search('slime', { ...params, devices: '0,0' });
  expect(readFileSync(shared.out, 'utf8')).toBe(readFileSync(whole.out, 'utf8'));
  expect(shared.result).toEqual(whole.result);
});
