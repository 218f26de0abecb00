// Sessions by a scripted clock, so that neither their length nor their verdict depends on the machine.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Database } from '../../../main/history/database.js';
import { writeText } from '../../support/diffraction.js';
import { newPath } from '../../support/files.js';
import { history, refusal, succeed } from '../../support/jobs.js';
import { BRIEF, HISTOGRAM, manifest, SCRIPTED_CLOCK, slowed } from '../../support/lab.js';

Object.assign(process.env, SCRIPTED_CLOCK);

const INTEGRATE = { kernel: 'integrate', a: 'per-pixel-atomics', size: 33 };
const session = (params) => succeed('ab', { ...BRIEF, ...params });
const shader = (code) => writeText('mine.wgsl', code);

test('a session is verified, timed, stored sample by sample, and exported', async () => {
  const out = newPath('session.csv');
  const { result, run, device } = await session({
    ...INTEGRATE,
    b: 'ring-runs',
    timeLimit: 0.5,
    out,
  });
  const { a, b, ratio, interval, blocks, ceilings } = result;
  expect(result).toMatchObject({
    between: 0,
    a: { fault: null, error: 0, rerun: 0 },
    b: { fault: null },
  });
  expect([interval[0], ratio, interval[1]]).toEqual([...interval, ratio].sort((x, y) => x - y));
  expect(a.speed.rate).toBeCloseTo((1000 * 33 * 33) / a.speed.median, 3);
  expect(b.speed.bandwidthShare).toBeCloseTo(
    (1000 * (4 * 8192 + 2 * 33 * 33)) / b.speed.median / ceilings.bytesPerSecond,
    9,
  );

  const database = await Database.open(history.file);
  const rows = await database.query(
    'SELECT * FROM timings WHERE run_id = ? ORDER BY position',
    run,
  );
  await database.close();
  expect(rows).toHaveLength(4 * blocks);
  const ofB = rows.filter(({ side }) => side === 'B');
  expect(ofB[0]).toMatchObject({
    label: 'ring-runs',
    source_hash: b.sourceHash,
    adapter: device.name,
    driver: device.driver,
  });
  expect(JSON.parse(ofB[0].parameters)).toMatchObject(INTEGRATE);
  expect(Math.min(...ofB.map(({ milliseconds }) => milliseconds))).toBeCloseTo(b.speed.minimum, 12);
  expect(a.sourceHash).not.toBe(b.sourceHash);
  expect(readFileSync(out, 'utf8').trim().split('\n')).toHaveLength(1 + 4 * blocks);
});

test('a session is compared with a stored session, relative to A if that is the same', async () => {
  const a = shader(HISTOGRAM);
  const params = { kernel: manifest(), a, timeLimit: 0.5, clock: 'wall' };
  const earlier = await session({ ...params, b: a });
  expect(earlier.result.verdict).toBe('same');
  const { result } = await session({
    ...params,
    b: shader(slowed(HISTOGRAM)),
    against: earlier.run,
  });
  expect(result).toMatchObject({
    verdict: 'slower',
    ratio: expect.closeTo(0.25, 2),
    against: { run: earlier.run, basis: 'ratios', verdict: 'slower' },
  });
  const other = await session({
    ...params,
    timeLimit: 0.05,
    a: `${a}:THREADS=32`,
    b: a,
    against: earlier.run,
  });
  expect(other.result.against.basis).toBe('times');
  expect(
    await refusal(
      { ...BRIEF, ...params, b: a, size: 500, against: earlier.run },
      'ab',
      'session.csv',
    ),
  ).toMatch(/had size 1000.* has size 500/);
  expect(
    await refusal(
      { ...BRIEF, ...INTEGRATE, b: 'ring-runs', against: earlier.run },
      'ab',
      'session.csv',
    ),
  ).toMatch(/timed histogram on .*, not integrate/);
});
