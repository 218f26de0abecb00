import { expect, test } from 'vitest';
import { detectionFor } from '../../../main/jobs/features/detect.js';
import { features } from '../../../main/jobs/features/features/schema.js';
import { parseParams } from '../../../main/jobs/kind.js';

const limits = { maxBufferSize: 2 ** 28, maxStorageBufferBindingSize: 2 ** 27 };
const gpu = { info: { name: 'a small card', limits } };

function plan(width, height, method) {
  const notices = [];
  const params = parseParams(features, { input: 'in.tif', out: 'out.csv', method });
  const image = { name: 'in.tif', width, height, type: 'uint8' };
  const { bin, doubled } = detectionFor(
    { notice: (text) => notices.push(text) },
    gpu,
    params,
    image,
    false,
  );
  return [bin, doubled, notices.join().replace(/.* are found /, '')];
}

test.each([
  [1000, 1000, 'sift', [1, true, '']],
  [2000, 2000, 'sift', [1, false, 'without doubling.']],
  [6000, 6000, 'sift', [3, false, 'binned by 3.']],
  [3000, 3000, 'orb', [1, false, '']],
  [20_000, 100, 'orb', [2, false, 'binned by 2.']],
])(
  '%i x %i pixels are searched by %s as finely as the device allows',
  (width, height, method, how) => {
    expect(plan(width, height, method)).toEqual(how);
  },
);

test('an image that no buffer holds is refused', () => {
  expect(() => plan(12_000, 12_000, 'orb')).toThrow(/larger than a buffer of a small card/);
});
