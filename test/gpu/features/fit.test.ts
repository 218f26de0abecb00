import { expect, test } from 'vitest';
import {
  chained,
  IDENTITY,
  inverse,
  mapPoint,
  motionOfMiddle,
  translation,
  turnedAbout,
} from '../../../gpu/features/fit/matrix.js';
import { fitModel } from '../../../gpu/features/fit/models.js';
import { fitPairs } from '../../../gpu/features/fit/ransac.js';
import { seededRandom } from '../../../main/common/random.js';
import { cornerError } from '../../support/features.js';

const SIZE = { width: 801, height: 601 };
const RULE = { tolerance: 3, minInliers: 8, seed: 0 };
const TRUTHS = {
  shift: translation(12.34, -5.67),
  rigid: chained(turnedAbout(400, 300, 2.5), translation(3, 4)),
  similarity: turnedAbout(100, 50, -0.3, 1.4),
  affine: [1.1, 0.2, -30, -0.05, 0.8, 12, 0, 0, 1],
  homography: [0.8, -0.3, 220, 0.33, 1, -77, 3e-4, -2e-5, 1],
};

function pairsUnder(matrix, count, { noise = 0, wrong = 0, seed = 1 } = {}) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, (_, index) => {
    const [xa, ya] = [800 * random(), 600 * random()];
    const [x, y] = index < wrong ? [800 * random(), 600 * random()] : mapPoint(matrix, xa, ya);
    const jitter = () => noise * (2 * random() - 1);
    return { xa, ya, xb: x + jitter(), yb: y + jitter(), weight: 1 };
  });
}

test.each(Object.entries(TRUTHS))('%s is exact from clean pairs', (model, truth) => {
  expect(cornerError(fitModel(model, pairsUnder(truth, 5)), truth, SIZE)).toBeLessThan(1e-7);
});

test.each(Object.entries(TRUTHS))('%s is found among 60%% of wrong matches', (model, truth) => {
  const pairs = pairsUnder(truth, 1000, { noise: 0.8, wrong: 600 });
  const fit = fitPairs(pairs, { ...RULE, model });
  // No sample of noisy pairs would come this close: it takes the refit.
  expect(cornerError(fit.matrix, truth, SIZE)).toBeLessThan(model === 'homography' ? 0.25 : 0.15);
  expect(fit.isInlier.slice(600).every(Boolean)).toBe(true);
  expect(fit.inliers).toBeLessThan(403);
  expect(fit.residual).toBeCloseTo(0.8 * Math.sqrt(2 / 3), 1);
  expect(fitPairs(pairs, { ...RULE, model })).toEqual(fit);
});

test('a rigid fit does not scale, whatever the pairs say', () => {
  const matrix = fitModel('rigid', pairsUnder(turnedAbout(0, 0, 0.1, 1.01), 50));
  expect(motionOfMiddle(matrix, SIZE).scale).toBeCloseTo(1, 12);
});

test('exact pairs count for more than loose ones', () => {
  const loose = pairsUnder(translation(1, 0), 50).map((pair) => ({ ...pair, weight: 1e-3 }));
  const pairs = [...loose, ...pairsUnder(IDENTITY, 50, { seed: 2 })];
  expect(fitPairs(pairs, { ...RULE, model: 'shift' }).matrix[2]).toBeCloseTo(0, 2);
});

test('rounded positions do not draw the fit to a whole pixel', () => {
  const pairs = pairsUnder(translation(0.2, 0), 4000).map(({ xa, ya, xb, yb }) => {
    return { xa: Math.round(xa), ya, xb: Math.round(xb), yb, weight: 1, grain: Math.SQRT2 };
  });
  expect(fitPairs(pairs, { ...RULE, model: 'shift' }).matrix[2]).toBeCloseTo(0.2, 1);
});

const onePoint = pairsUnder(IDENTITY, 40).map((pair) => ({ ...pair, xb: 5, yb: 5 }));
const oneBlob = pairsUnder(IDENTITY, 40).map((pair) => ({ ...pair, xa: 1, ya: 1, xb: 5, yb: 5 }));
const oneLine = pairsUnder(IDENTITY, 40).map((pair) => ({ ...pair, ya: 7, yb: 7 }));

test.each([
  ['no matches', 'shift', []],
  ['seven matches', 'shift', pairsUnder(IDENTITY, 7)],
  ['chance', 'homography', pairsUnder(IDENTITY, 300, { wrong: 300 })],
  ['matches that all end at one point', 'similarity', onePoint],
  ['one blob many times', 'shift', oneBlob],
  ['matches on one line', 'affine', oneLine],
  ['a mirror image', 'affine', pairsUnder([-1, 0, 800, 0, 1, 0, 0, 0, 1], 40)],
  ['a turn taken for a shift', 'shift', pairsUnder(turnedAbout(400, 300, 0.05), 3000)],
])('%s gives no transform', (_, model, pairs) => {
  const fit = fitPairs(pairs, { ...RULE, model });
  expect(fit.matrix).toBeUndefined();
  expect(fit.isInlier).toEqual(pairs.map(() => false));
});

test('transforms chain in order, invert, and tell what they do to the middle', () => {
  const { homography } = TRUTHS;
  expect(cornerError(chained(homography, inverse(homography)), IDENTITY, SIZE)).toBeLessThan(1e-9);
  const motion = motionOfMiddle(
    chained(turnedAbout(400, 300, Math.PI / 6, 2), translation(3, -4)),
    SIZE,
  );
  for (const [name, value] of Object.entries({ dx: 3, dy: -4, rotation: 30, scale: 2 })) {
    expect(motion[name]).toBeCloseTo(value, 9);
  }
});
