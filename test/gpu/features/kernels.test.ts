// The cases that the kernels' own examples do not reach.
import { describe, expect, test } from 'vitest';
import { IDENTITY, translation, turnedAbout } from '../../../gpu/features/fit/matrix.js';
import { countOnly, matchKernel } from '../../../gpu/features/kernels/match.js';
import { warpKernel } from '../../../gpu/features/kernels/warp.js';
import { kernelNamed } from '../../../gpu/kernels.js';
import { sumOf } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import { SAMPLE_ARRAYS } from '../../../main/common/samples.js';
import { expectReference, gpu, withTrial } from '../../support/gpu.js';

function outputOf(kernel, example) {
  return withTrial(kernel, example, (trial) => trial.output(kernel.variants[0]));
}

describe('matching', () => {
  /** Descriptors that are zero but for their first byte. */
  function exampleOf(method, firsts, otherFirsts, rule) {
    const bytes = method === 'sift' ? 128 : 32;
    const listOf = (values) =>
      new Uint8Array(Math.max(values.length, 1) * bytes).map((_, at) =>
        at % bytes === 0 ? values[at / bytes] : 0,
      );
    return {
      problem: { method, queries: 3, others: 4, ratio: 0.8, crossCheck: false, ...rule },
      inputs: {
        keypoints: countOnly(firsts.length),
        descriptors: listOf(firsts),
        otherKeypoints: countOnly(otherFirsts.length),
        otherDescriptors: listOf(otherFirsts),
      },
    };
  }

  test.each([
    ['L2 is squared', 'sift', [10], [100, 13, 200], {}, [2, 9]],
    ['Hamming counts bits', 'orb', [0b1111], [0b11110000, 0b0111], {}, [2, 1]],
    ['7 against 10 passes the ratio', 'sift', [50], [60, 57], {}, [2, 49]],
    ['9 against 10 does not', 'sift', [50], [60, 59], {}, []],
    ['twins are ambiguous', 'sift', [50], [50, 50], {}, []],
    ['a ratio of 1 keeps the first of twins', 'sift', [50], [50, 50], { ratio: 1 }, [1, 0]],
    ['a single other has no second to beat', 'orb', [1], [1], {}, []],
    ['no others give no match', 'orb', [1], [], { ratio: 1 }, []],
    ['two may share a partner', 'sift', [12, 11], [10, 200], {}, [1, 4, 1, 1]],
    [
      'but not after a cross-check',
      'sift',
      [12, 11],
      [10, 200],
      { crossCheck: true },
      [0, 0, 1, 1],
    ],
  ])('%s', async (_, method, firsts, others, rule, words) => {
    const output = await outputOf(matchKernel, exampleOf(method, firsts, others, rule));
    expect([...output]).toEqual([...words, 0, 0, 0, 0, 0, 0].slice(0, 6));
  });

  test.each([false, true])(
    'Hamming equals its reference, with cross-check %s',
    async (crossCheck) => {
      const bytes = (count, seed) => Uint8Array.from(noise(32 * count, 0, 256, seed));
      await expectReference(matchKernel, {
        problem: { method: 'orb', queries: 300, others: 400, ratio: 0.97, crossCheck },
        inputs: {
          keypoints: countOnly(259),
          descriptors: bytes(259, 1),
          otherKeypoints: countOnly(333),
          otherDescriptors: bytes(333, 2),
        },
      });
    },
  );

  test('20,000 features a side take no matrix of distances', () => {
    const problem = {
      method: 'sift',
      queries: 20_000,
      others: 20_000,
      ratio: 0.8,
      crossCheck: true,
    };
    const { scratch } = matchKernel.variants[0].plan(problem, gpu.info);
    expect(sumOf(Object.values(scratch))).toBeLessThan(8e6);
  });
});

describe('warping', () => {
  const size = { width: 13, height: 7 };
  const exampleOf = (image, matrix, style = {}) => ({
    problem: {
      image: { ...size, type: image.constructor.name.replace('Array', '').toLowerCase() },
      matrix,
      interpolation: 'cubic',
      toFloat: false,
      fill: 0,
      ...style,
    },
    inputs: { image },
  });
  const imageOf = (Type, valueAt) =>
    Type.from({ length: 13 * 7 }, (_, at) => valueAt(at % 13, Math.floor(at / 13)));

  test.each(Object.entries(SAMPLE_ARRAYS))('whole steps keep every bit of %s', async (_, Type) => {
    const image = new Type(
      Uint32Array.from(noise(91, 0, 1, 1), (chance) => 1e9 * chance + 1).buffer,
      0,
      91,
    );
    const moved = await outputOf(warpKernel, exampleOf(image, translation(2, -1), { fill: 3 }));
    expect(moved).toEqual(imageOf(Type, (x, y) => (x < 11 && y > 0 ? image[13 * y + x - 11] : 3)));
  });

  test('cubic interpolation is exact for a parabola', async () => {
    const height = (x, y) => 3 * x * x - 2 * x * y + y;
    const example = exampleOf(imageOf(Int16Array, height), translation(0.3, 0.6), {
      toFloat: true,
    });
    expect((await outputOf(warpKernel, example))[3 * 13 + 5]).toBeCloseTo(height(5.3, 3.6), 3);
  });

  test('overshoot is clamped, and does not wrap around', async () => {
    const step = imageOf(Uint8Array, (x) => (x < 6 ? 0 : 255));
    const moved = await outputOf(warpKernel, exampleOf(step, translation(0.25, 0)));
    expect([...moved.subarray(3, 8)]).toEqual([0, 0, 52, 255, 255]);
  });

  test('a NaN stays one pixel', async () => {
    const image = imageOf(Float32Array, (x, y) => (x === 6 && y === 3 ? NaN : 5));
    const moved = await outputOf(warpKernel, exampleOf(image, translation(0.3, -0.4)));
    expect(moved.map((value) => Math.round(1e4 * value) / 1e4)).toEqual(image);
  });

  test.each(['nearest', 'linear'])('%s equals its reference', async (interpolation) => {
    const image = Int32Array.from(noise(91, -1e6, 1e6, 2));
    await expectReference(warpKernel, exampleOf(image, turnedAbout(6, 3, 0.4), { interpolation }));
  });

  test('what lies beyond the horizon is fill', async () => {
    const image = imageOf(Uint8Array, () => 9);
    const matrix = IDENTITY.with(6, -0.25).with(0, -1).with(4, -1);
    const moved = await outputOf(warpKernel, exampleOf(image, matrix));
    expect([...moved].filter((_, at) => at % 13 >= 4)).toEqual(Array(63).fill(0));
  });
});

test.each(['harris', 'sift-descriptor'])('%s has two variants that agree', async (name) => {
  const kernel = kernelNamed(name);
  const [one, other] = await withTrial(kernel, kernel.example(53), async (trial) => [
    await trial.output(kernel.variants[0]),
    await trial.output(kernel.variants[1]),
  ]);
  const largest = Math.max(...one);
  expect(largest).toBeGreaterThan(0);
  one.forEach((value, at) => expect(Math.abs(value - other[at])).toBeLessThan(1e-4 * largest));
});
