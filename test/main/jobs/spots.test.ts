import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { poissonSampler } from '../../../gpu/diffraction/poisson.js';
import { reflectionsOf } from '../../../gpu/diffraction/simulate.js';
import { seededRandom } from '../../../main/common/random.js';
import { readCsv, writeFrames, writePoni } from '../../support/diffraction.js';
import { newPath } from '../../support/files.js';
import { refusal, succeed, toCsv } from '../../support/jobs.js';

const findSpots = (params) => toCsv('spots', params);

describe('a fixed threshold', () => {
  const SHAPE = { height: 30, width: 31 };
  const PIXELS = {
    '2,3': 10,
    '3,4': 20,
    '4,5': 10,
    '10,30': 50,
    '11,0': 50,
    '12,0': 50,
    '20,20': 65535,
    '20,21': 50,
    '20,22': 50,
  };
  const input = writeFrames(
    Uint16Array,
    2,
    SHAPE,
    (frame, row, column) => (frame === 1 && PIXELS[[row, column]]) || 9,
  );

  test('joins diagonals, but neither the ends of rows nor invalid pixels, and needs no geometry', async () => {
    const hits = newPath('hits.csv');
    const { out } = await findSpots({ input, threshold: 10, hits, hitSpots: 1 });
    expect(readFileSync(out, 'utf8')).toBe(
      'frame,x,y,intensity,pixels,resolution\n1,4.500,3.500,40,3,\n',
    );
    expect(readFileSync(hits, 'utf8')).toBe('frame,spots,hit\n0,0,0\n1,1,1\n');
  });

  test('has limits of size and resolution, and respects a mask', async () => {
    const params = { input, threshold: 10, minPixels: 1 };
    expect((await findSpots({ ...params, maxPixels: 2 })).pixels).toEqual([2, 2, 1]);
    expect((await findSpots({ ...params, poni: writePoni(SHAPE), resolution: '5:99' })).x).toEqual([
      22,
    ]);
    const mask = writeFrames(Uint8Array, 1, SHAPE, (_, row) => Number(row >= 4));
    expect((await findSpots({ ...params, mask })).intensity).toEqual([30]);
  });

  test('with --snr passes over a bright plateau', async () => {
    const plateau = writeFrames(
      Uint16Array,
      1,
      SHAPE,
      (_, row, column) => (row > 15 || (row === 5 && column > 27) ? 100 : 0) + (column % 2),
    );
    expect((await findSpots({ input: plateau, threshold: 50 })).pixels).toEqual([14 * 31, 3]);
    expect(
      (await findSpots({ input: plateau, threshold: 50, snr: 3, snrRadius: 5 })).pixels,
    ).toEqual([3]);
  });

  test('refuses what needs a geometry', async () => {
    expect(await refusal({ input }, 'spots')).toMatch(/--poni, or a fixed --threshold/);
    expect(await refusal({ input, threshold: 5, resolution: '1:9' }, 'spots')).toMatch(
      /--resolution needs/,
    );
  });
});

test.each([
  [0.01, 1],
  [1, 1],
  [300, 1],
  [5, 20],
])('a blank frame of mean %d and gain %d has almost no spots', async (mean, gain) => {
  const shape = { height: 300, width: 301 };
  const poisson = poissonSampler(seededRandom(9));
  const input = writeFrames(Uint16Array, 1, shape, () => gain * poisson(mean));
  const { result } = await findSpots({ input, poni: writePoni(shape, { distance: 0.3 }) });
  expect(result.spots).toBeLessThanOrEqual(1);
  expect(result.hits).toBe(0);
});

test("a simulated crystal's spots are found where they were put, with its profiles from the same pass", async () => {
  const input = newPath('crystal.h5');
  await succeed('sample', { kind: 'crystal', out: input, size: 320, frames: 4 });
  const profiles = newPath('profiles.csv');
  const found = await findSpots({ input, profiles, bins: 50, hotPixels: 'keep' });
  expect(found.result.perFrame.map(({ hit }) => hit)).toEqual([true, true, true, false]);
  expect(found.kernelTimes.filter(({ kernel }) => /gather|integrate/.test(kernel))).toMatchObject([
    { calls: 1 },
  ]);

  const truth = reflectionsOf({ kind: 'crystal', height: 320, width: 320, background: 2 }, 0);
  const spots = found.x
    .map((x, spot) => ({ x, y: found.y[spot] }))
    .filter((_, spot) => found.frame[spot] === 0);
  const distance = (spot, others) =>
    Math.min(...others.map(({ x, y }) => Math.hypot(x - spot.x, y - spot.y)));
  const clear = truth.filter(
    ({ x, y, counts }) => counts > 300 && Math.min(x, y) > 3 && Math.max(x, y) < 317,
  );
  expect(clear.length).toBeGreaterThan(10);
  expect(Math.max(...clear.map((spot) => distance(spot, spots)))).toBeLessThan(0.35);
  expect(Math.max(...spots.map((spot) => distance(spot, truth)))).toBeLessThan(2);

  const separate = await toCsv('integrate', {
    input,
    poni: input.replace('.h5', '.poni'),
    bins: 50,
  });
  const fused = readCsv(profiles);
  expect(fused.count).toEqual(separate.count);
  expect(fused.intensity).toEqual(separate.intensity.map((value) => expect.closeTo(value, 4)));
});
