// Floats whose markers, or whose large measurements, are only in frames that the plan does not read.
import { describe, expect, test } from 'vitest';
import { sumOf } from '../../../main/common/numbers.js';
import { writeFrames, writePoni } from '../../support/diffraction.js';
import { findSpots, integrate, saying } from '../../support/faulty-frames.js';

const SHAPE = { height: 40, width: 50 };
const PIXELS = SHAPE.height * SHAPE.width;
/** The plan reads 1, 4, 7 and 10. */
const FRAMES = 12;
const plain = { poni: writePoni(SHAPE), solidAngle: false, bins: 1, errors: 'poisson' };

/** 100 everywhere, but for some values side by side in some frames. */
function framesWith(odd: Record<number, number[]>, level = 100): string {
  return writeFrames(Float32Array, FRAMES, SHAPE, (frame, row, column) =>
    row === 20 ? (odd[frame]?.[column - 10] ?? level) : level,
  );
}

function lostIn({ count }: { count: number[] }): number[] {
  return count.map((pixels) => PIXELS - pixels);
}

describe.each([2 ** 31 - 1, 2 ** 32 - 1])('the marker %d', (marker) => {
  const input = framesWith({ 5: [marker] });

  test('is left out of its profile, with a notice', async () => {
    const found = await integrate({ ...plain, input });
    expect(new Set(found.intensity)).toEqual(new Set([100]));
    expect(lostIn(found)).toEqual([0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0]);
    expect(found.notices).toEqual(saying(/is in 1 pixel, .* frame 5.*--saturation overrides/));
    expect(found.result.leftOut.saturated).toBe(1);
  });

  test('counts below a --saturation that is given', async () => {
    const found = await integrate({ ...plain, input, saturation: 1e38 });
    expect([sumOf(lostIn(found)), found.notices]).toEqual([0, []]);
    expect(found.intensity[5] / (marker / PIXELS + 100)).toBeCloseTo(1, 3);
  });

  test('is no spot', async () => {
    const found = await findSpots({ input, threshold: 500, minPixels: 1 });
    expect([found.result.spots, found.notices]).toEqual([0, saying(/is in 1 pixel/)]);
  });
});

test('a marker is left out of a merge', async () => {
  const input = [framesWith({}), framesWith({ 2: [2 ** 32] })];
  const { poni, ...options } = plain;
  const found = await integrate({ ...options, input, ponis: [poni, writePoni(SHAPE)] });
  expect(found.intensity[0]).toBeCloseTo(100, 3);
  expect(found.notices).toEqual(saying(/^With .* is in 1 pixel/));
});

test.each([
  ['background', 60],
  ['dark', 60],
  ['flat', 2.5],
])('a marker is left out of a %s', async (role, expected) => {
  const companion = framesWith({ 6: [2 ** 31] }, 40);
  const found = await integrate({ ...plain, input: framesWith({}), [role]: companion });
  expect(found.intensity[0]).toBeCloseTo(expected, 3);
  expect(found.notices).toEqual(saying(/Some frames of .* hold 2³¹ or 2³²/));
});

describe('large measurements', () => {
  test('count without a notice, bit for bit as with no limit', async () => {
    const input = framesWith({ 2: [3e9], 6: [2 ** 31, 7e12] });
    const found = await integrate({ ...plain, input });
    const unlimited = await integrate({ ...plain, input, saturation: 1e38 });
    expect([sumOf(lostIn(found)), found.notices]).toEqual([0, []]);
    expect(found.intensity).toEqual(unlimited.intensity);
  });

  test('are told from markers frame by frame', async () => {
    const input = framesWith({ 0: [2 ** 31], 2: [5e9], 5: [3e9, 2 ** 32], 9: [2 ** 31, 2 ** 32] });
    const found = await integrate({ ...plain, input });
    expect(found.frame).toEqual([...Array(FRAMES).keys()]);
    expect(lostIn(found)).toEqual([1, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0]);
    expect(found.notices).toEqual(saying(/is in 4 pixels, 2 of them in frame 9/));
  });

  test('are spots, each listed once', async () => {
    const input = framesWith({ 1: [900], 2: [3e9], 5: [2 ** 32], 10: [900] });
    const found = await findSpots({ input, threshold: 500, minPixels: 1 });
    expect([found.frame, found.intensity]).toEqual([
      [1, 2, 10],
      [900, 3e9, 900],
    ]);
  });

  test('in every frame leave a marker above them out', async () => {
    const found = await integrate({ ...plain, input: framesWith({ 6: [2 ** 32] }, 3e9) });
    expect(lostIn(found)).toEqual([0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0]);
  });
});
