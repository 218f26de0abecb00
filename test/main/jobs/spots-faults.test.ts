// Spots in frames that are not clean photon counts, and the hits for CrystFEL.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { writeFrames, writePoni } from '../../support/diffraction.js';
import { findSpots, normal, poisson, saying } from '../../support/faulty-frames.js';
import { newPath, withHdf5 } from '../../support/files.js';
import { refusal } from '../../support/jobs.js';

const SHAPE = { height: 160, width: 200 };
const poni = writePoni(SHAPE, { distance: 0.3, rot1: 0.05, rot2: -0.02, rot3: 0.4 });
const countsOf = ({ result }) => result.perFrame.map(({ spots }) => spots);
/** Twelve spots, moved sideways by some pixels. */
const spotsAt = (row, column, shift = 0) =>
  80 * Math.exp(-((((row + 10) % 50) - 30) ** 2 + (((column + shift) % 50) - 25) ** 2) / 2.5);
const blankThenHit = (Type, background, valueOf) =>
  writeFrames(Type, 2, SHAPE, (frame, row, column) =>
    valueOf(poisson(background + frame * spotsAt(row, column))),
  );

test.each([
  ['photons', Int32Array, 2, (photons) => photons, []],
  ['keV', Float32Array, 0.08, (photons) => 9 * photons + 0.3 * normal(), [/gain of (9|8\.9)/]],
  [
    'ADU over a pedestal',
    Uint16Array,
    2,
    (photons) => Math.round(100 + 30 * photons + 3 * normal()),
    [/gain/],
  ],
  [
    'sparse ADU',
    Int16Array,
    0.02,
    (photons) => Math.round(9 * photons + 2 * normal()),
    [/below 0/, /gain of/],
  ],
  ['scaled counts', Float32Array, 2, (photons) => photons / 3000, [/gain of 0.0003/]],
])('%s give the same spots', async (_, Type, background, valueOf, notices) => {
  const found = await findSpots({ poni, input: blankThenHit(Type, background, valueOf) });
  expect([countsOf(found), found.notices]).toEqual([[0, 12], saying(...notices)]);
});

test('a gain that is given is used', async () => {
  const input = blankThenHit(Float32Array, 2, (photons) => photons / 3000);
  expect(countsOf(await findSpots({ poni, input, gain: 1 }))).toEqual([0, 0]);
});

test.each([
  ['row', (row) => row === 70],
  ['pair of columns', (_, column) => column === 75 || column === 76],
])('a spot across a dead %s is one', async (_, isDead) => {
  const input = writeFrames(Int32Array, 1, SHAPE, (__, row, column) =>
    isDead(row, column) ? -1 : poisson(1 + 5 * spotsAt(row, column)),
  );
  expect(countsOf(await findSpots({ poni, input }))).toEqual([12]);
});

describe('what is strong in every frame', () => {
  const isHot = (row, column) => row % 40 < 2 && column % 50 > 47;
  test('is masked if it is hot', async () => {
    const input = writeFrames(Int32Array, 5, SHAPE, (frame, row, column) =>
      poisson(isHot(row, column) ? 300 : 2 + (frame === 3) * spotsAt(row, column)),
    );
    const found = await findSpots({ poni, input });
    expect([countsOf(found), found.notices]).toEqual([
      [0, 0, 0, 12, 0],
      saying(/64 pixels in 16 clusters/),
    ]);
    expect(countsOf(await findSpots({ poni, input, hotPixels: 'keep' }))).toEqual([
      16, 16, 16, 28, 16,
    ]);
  });

  test('stays if it is the background, above a threshold that is too low', async () => {
    const input = writeFrames(Int32Array, 3, SHAPE, () => poisson(50));
    const found = await findSpots({ input, threshold: 1 });
    expect([countsOf(found), found.notices]).toEqual([
      [1, 1, 1],
      saying(/background counts as spots/),
    ]);
  });

  test('cannot be told in two frames, which a notice says if masking is asked for', async () => {
    const input = writeFrames(Int32Array, 2, SHAPE, () => poisson(2));
    expect((await findSpots({ poni, input })).notices).toEqual([]);
    expect((await findSpots({ poni, input, hotPixels: 'mask' })).notices).toEqual(
      saying(/has no effect: it takes 3 frames.*--mask/),
    );
  });

  test('stays if it is a crystal that does not move', async () => {
    const input = writeFrames(Int32Array, 3, SHAPE, (_, row, column) =>
      poisson(2 + spotsAt(row, column)),
    );
    const found = await findSpots({ poni, input });
    expect([countsOf(found), found.notices]).toEqual([[12, 12, 12], []]);
    expect(countsOf(await findSpots({ poni, input, hotPixels: 'mask' }))).toEqual([0, 0, 0]);
  });
});

describe('a CXI file', () => {
  const over = (pedestal) =>
    writeFrames(
      Uint16Array,
      3,
      SHAPE,
      (frame, row, column) =>
        pedestal + poisson(2 + (frame !== 1) * spotsAt(row, column, 3 * frame)),
    );
  const input = over(50);
  const dark = writeFrames(Uint16Array, 1, SHAPE, () => 50);
  test.each([{ input: over(0) }, { dark }])(
    'has the hits and their peaks, and reads back with its geometry',
    async (more) => {
      const cxi = newPath('hits.cxi');
      const found = await findSpots({ poni, input, cxi, ...more });
      const peaks = withHdf5(cxi, (file) =>
        ['frame', 'nPeaks', 'peakXPosRaw'].map((name) => [
          ...file.get(`entry_1/result_1/${name}`).value,
        ]),
      );
      expect(peaks).toEqual([[0, 2], [12, 12], found.x.map((x) => expect.closeTo(x - 0.5, 2))]);
      const geom = cxi.replace('.cxi', '.geom');
      expect(readFileSync(geom, 'utf8')).toMatch(/^peak_list = \/entry_1\/result_1$/m);
      const again = await findSpots({ poni: geom, input: cxi });
      expect(again.resolution.toSorted()).toEqual(
        found.resolution.toSorted().map((d) => expect.closeTo(d, 1)),
      );
    },
  );

  test('without hits is empty, and without a wavelength is refused', async () => {
    const { notices } = await findSpots({
      poni,
      input,
      dark,
      cxi: newPath('hits.cxi'),
      hitSpots: 99,
    });
    expect(notices.at(-1)).toMatch(/No frame is a hit/);
    expect(await refusal({ input, threshold: 70, cxi: newPath('hits.cxi') }, 'spots')).toMatch(
      /--cxi needs a geometry/,
    );
  });
});
