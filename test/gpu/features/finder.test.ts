// Whole detections, among them each of the failures that users of other libraries have met.
import { describe, expect, test } from 'vitest';
import { withExecutor } from '../../../gpu/core/executor.js';
import { DEFAULT_SETTINGS, planDetection } from '../../../gpu/features/detection.js';
import { FeatureFinder } from '../../../gpu/features/finder.js';
import { keypointsOf } from '../../../gpu/features/keypoints.js';
import { linksOf, runReference } from '../../../gpu/features/pipeline.js';
import { median, sumOf } from '../../../main/common/numbers.js';
import { asBytes, view } from '../../support/features.js';
import { gpu } from '../../support/gpu.js';

const SIZES = { sift: { width: 88, height: 56 }, orb: { width: 170, height: 96 } };

function plan(values, size, settings, mask = undefined) {
  const type = values.constructor.name.replace('Array', '').toLowerCase();
  const all = { ...DEFAULT_SETTINGS, maxFeatures: 5000, ...settings };
  return planDetection({ ...size, type }, mask !== undefined, all);
}

function withFinder(detection, use, mask = undefined) {
  return withExecutor(gpu, undefined, async (executor) =>
    use(await FeatureFinder.create(executor, detection, mask)),
  );
}

function find(values, size, settings, mask = undefined) {
  return withFinder(plan(values, size, settings, mask), (finder) => finder.find(values), mask);
}

function findByReferences(values, size, settings) {
  const detection = plan(values, size, settings);
  const arrays = { image: values };
  for (const link of linksOf(detection)) runReference(link, arrays);
  return { keypoints: keypointsOf(detection, arrays.keypoints), descriptors: arrays.descriptors };
}

function nearest(keypoints, x, y) {
  const distance = (keypoint) => Math.hypot(keypoint.x - x, keypoint.y - y);
  const keypoint = keypoints.reduce((best, next) =>
    distance(next) < distance(best) ? next : best,
  );
  return { ...keypoint, distance: distance(keypoint) };
}

function blobs({ width, height }, list) {
  return new Float32Array(width * height).map((_, pixel) => {
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    return sumOf(
      list.map(([x0, y0, sigma]) => Math.exp(-((x - x0) ** 2 + (y - y0) ** 2) / (2 * sigma ** 2))),
    );
  });
}

describe.each(['sift', 'orb'])('%s', (method) => {
  const size = SIZES[method];
  const image = view(size);
  const { width, height } = size;

  test.each([
    [0, new Uint16Array(image.length).fill(900), 100],
    [1, image, 1],
    [37, image, 37],
  ])('%i features equal those of the references', async (count, values, maxFeatures) => {
    const { keypoints, descriptors } = await find(values, size, { method, maxFeatures });
    const expected = findByReferences(values, size, { method, maxFeatures });
    expect([keypoints.length, expected.keypoints.length]).toEqual([count, count]);
    keypoints.forEach((keypoint, index) => {
      for (const [name, value] of Object.entries(expected.keypoints[index])) {
        expect(keypoint[name], name).toBeCloseTo(value, 1);
      }
    });
    expect(descriptors).toHaveLength(count * (method === 'sift' ? 128 : 32));
    const differences = descriptors.map((byte, at) => Math.abs(byte - expected.descriptors[at]));
    expect(Math.max(0, ...differences)).toBeLessThanOrEqual(method === 'sift' ? 1 : 0);
  });

  test('one image gives identical output, whatever came between', async () => {
    const first = await withFinder(plan(image, size, { method }), async (finder) => {
      const before = await finder.find(image);
      expect(await finder.find(view(size, { scene: 2 }))).not.toEqual(before);
      expect(await finder.find(image)).toEqual(before);
      return before;
    });
    expect(first.keypoints.length).toBeGreaterThan(50);

    // While the lab watches, the kernels go through the executor one by one.
    gpu.observer = {};
    const watched = await find(image, size, { method }).finally(() => (gpu.observer = undefined));
    expect(watched).toEqual(first);
  });

  test('a wide image and its transpose have the same corners', async () => {
    const transposed = image.map((_, at) => image[(at % height) * width + Math.floor(at / height)]);
    const wide = await find(image, size, { method });
    const tall = await find(transposed, { width: height, height: width }, { method });
    expect(tall.keypoints).toHaveLength(wide.keypoints.length);
    for (const { x, y } of wide.keypoints) {
      expect(nearest(tall.keypoints, y, x).distance).toBeLessThan(method === 'sift' ? 0.01 : 1e-9);
    }
  });

  test('an image and its half-turn show no bias', async () => {
    const upright = await find(image, size, { method });
    const turned = await find(image.toReversed(), size, { method });
    const pairs = upright.keypoints
      .map((own) => ({
        own,
        other: nearest(turned.keypoints, width - 1 - own.x, height - 1 - own.y),
      }))
      .filter(({ other }) => other.distance < 1);
    expect(pairs.length).toBeGreaterThan(0.9 * upright.keypoints.length);
    const bias = (axis, side) =>
      sumOf(pairs.map(({ own, other }) => own[axis] + other[axis] - (side - 1))) / pairs.length / 2;
    expect(Math.hypot(bias('x', width), bias('y', height))).toBeLessThan(0.01);
    const turns = pairs.map(({ own, other }) => Math.abs(own.degrees - other.degrees));
    expect(median(turns)).toBeCloseTo(180, 0);
  });

  test('with more extrema than the cap, the strongest are kept', async () => {
    const all = await find(image, size, { method });
    const capped = await find(image, size, { method, maxFeatures: 20 });
    expect(capped.keypoints).toHaveLength(20);
    expect(capped.found).toBe(all.found);
    // ORB shares the cap out among its levels.
    const groupOf = ({ level }) => (method === 'orb' ? level : 0);
    for (const group of new Set(capped.keypoints.map(groupOf))) {
      const [kept, there] = [capped, all].map(({ keypoints }) =>
        keypoints.filter((keypoint) => groupOf(keypoint) === group),
      );
      expect(kept).toEqual(there.toSorted((a, b) => b.response - a.response).slice(0, kept.length));
    }
  });

  test('an image too small for the upper levels has fewer', async () => {
    const small = method === 'sift' ? { width: 120, height: 15 } : { width: 120, height: 50 };
    const values = view(small);
    const { keypoints } = await find(values, small, { method });
    expect(plan(values, small, { method }).levels).toHaveLength(method === 'sift' ? 6 : 2);
    expect(keypoints.length).toBeGreaterThan(0);
    expect(keypoints).toHaveLength(findByReferences(values, small, { method }).keypoints.length);
  });

  test('NaN is a mask: its edges give no features, and dead pixels cost few', async () => {
    const isGap = (at) => (at % width >= 0.6 * width && at % width < 0.7 * width) || at % 499 === 0;
    const mask = new Uint8Array(image.length).map((_, at) => Number(isGap(at)));
    const spoilt = (value) => Float32Array.from(image, (own, at) => (isGap(at) ? value : own));
    const settings = { method, window: [0, 4000] };
    const masked = await find(spoilt(1e30), size, settings, mask);
    expect(await find(spoilt(NaN), size, settings)).toEqual(masked);

    const clean = await find(Float32Array.from(image), size, settings);
    const isAway = ({ x }) => x < 0.5 * width;
    expect(masked.keypoints.filter(({ x }) => x > 0.58 * width && x < 0.71 * width)).toEqual([]);
    expect(masked.keypoints.filter(isAway).length).toBeGreaterThan(
      0.8 * clean.keypoints.filter(isAway).length,
    );
  });
});

test.each([
  [{ doubled: true }, 0.02],
  [{ doubled: false }, 0.03],
  [{ doubled: true, bin: 2 }, 0.04],
])('SIFT puts a blob where it is, at its own scale, with %o', async (settings, tolerance) => {
  const size = { width: 96, height: 48 };
  const list = [
    [20.3, 22.8, 3],
    [47, 24, 2.6],
    [74.5, 23.5, 3.4],
  ];
  const { keypoints } = await find(blobs(size, list), size, { method: 'sift', ...settings });
  for (const [x, y, sigma] of list) {
    const found = nearest(keypoints, x, y);
    expect(found.distance).toBeLessThan(tolerance * sigma);
    // The difference of two Gaussians is named after the smaller.
    expect(found.size / 2 / (sigma / 2 ** (1 / 6))).toBeCloseTo(1, 1);
  }
});

test('the automatic window makes the type, the gain and a hot pixel not matter', async () => {
  const size = SIZES.orb;
  const bytes = asBytes(view(size));
  const expected = await find(bytes, size, { method: 'orb' });
  const brightest = bytes.indexOf(Math.max(...bytes));
  const forms = [
    Int16Array.from(bytes, (byte) => 64 * byte - 9000),
    Uint32Array.from(bytes, (byte, at) => (at === brightest ? 4e9 : 70_000 + byte)),
    Float32Array.from(bytes, (byte) => (byte - 100) / 2 ** 30),
  ];
  for (const values of forms) expect(await find(values, size, { method: 'orb' })).toEqual(expected);
});

test('a few beads on an even ground are not lost outside the window', async () => {
  const size = { width: 170, height: 96 };
  const values = new Float32Array(size.width * size.height).fill(5);
  values[40 * size.width + 60] = 90;
  const { keypoints } = await find(values, size, { method: 'orb' });
  expect(keypoints[0]).toMatchObject({ x: 60, y: 40 });
});

test('an image with nothing but NaN has no features', async () => {
  const values = new Float32Array(170 * 96).fill(NaN);
  expect((await find(values, SIZES.orb, { method: 'orb' })).keypoints).toEqual([]);
});

test('extrema that do not fit their list are reported, and not dropped', async () => {
  const values = view(SIZES.sift);
  const detection = { ...plan(values, SIZES.sift, { method: 'sift' }), candidates: 10 };
  await expect(withFinder(detection, (finder) => finder.find(values))).rejects.toThrow(
    /room for 10/,
  );
});

test('the densest lattices of blobs fit the list of extrema', () => {
  const size = { width: 48, height: 48 };
  for (const period of [3, 4, 5, 6, 8]) {
    const wave = (at) => Math.cos((2 * Math.PI * at) / period + 0.3);
    const image = new Float32Array(48 * 48).map(
      (_, at) => wave(at % 48) * wave(Math.floor(at / 48)),
    );
    const detection = plan(image, size, { method: 'sift', contrast: 0.001 });
    const arrays = { image };
    for (const link of linksOf(detection).slice(0, 5)) runReference(link, arrays);
    expect(arrays.list[0]).toBeLessThan(detection.candidates / 2);
  }
});
