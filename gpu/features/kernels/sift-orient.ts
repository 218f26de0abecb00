import { indicesOf, modulo, sumOf, upTo } from '../../../main/common/numbers.js';
import type { Samples } from '../../../main/common/samples.js';
import { keepingLatest, onlyVariant } from '../../core/kernel.js';
import { sigmaAt, type Detection } from '../detection.js';
import { gradientsAround } from './gradients.js';
import {
  featureList,
  levelTables,
  NO_ANGLE,
  overList,
  pointAt,
  workOf,
  type Point,
  type Stage,
} from './stage.js';
import { ANGLES_EACH } from './strongest.js';

/** As in orient.wgsl. */
const THREADS = 64;
const BINS = 36;
const PEAK_RATIO = 0.8;
const WEIGHT_SIGMAS = 1.5;
const REACH = 3;
const SMOOTHING = [1, 4, 6, 4, 1];
/** For a point of middling scale. */
const PIXELS = 500;

function isRepeat(point: Point, before: Point): boolean {
  const distance = Math.hypot(point.x - before.x, point.y - before.y);
  return point.strength === before.strength && distance < 0.01;
}

function anglesOf({ levels }: Detection, pyramid: Samples, point: Point): number[] {
  const sigma = WEIGHT_SIGMAS * sigmaAt(point.level);
  const votes = new Float64Array(BINS);
  for (const { x, y, length, turns } of gradientsAround(levels, pyramid, point, REACH * sigma)) {
    const bell = Math.exp(-(x * x + y * y) / (2 * sigma * sigma));
    const vote = length * Math.max(bell - Math.exp(-(REACH ** 2) / 2), 0);
    const position = (turns + 1) * BINS;
    votes[Math.floor(position) % BINS] += vote * (1 - (position % 1));
    votes[(Math.floor(position) + 1) % BINS] += vote * (position % 1);
  }
  const heightOf = (bin: number): number =>
    sumOf(SMOOTHING.map((weight, tap) => weight * votes[modulo(bin + tap - 2, BINS)]));
  const peaks = indicesOf(upTo(BINS))
    .map((bin) => ({ bin, left: heightOf(bin - 1), top: heightOf(bin), right: heightOf(bin + 1) }))
    .filter(({ left, top, right }) => top > left && top >= right)
    .sort((a, b) => b.top - a.top);
  return peaks
    .filter(({ top }) => top >= PEAK_RATIO * peaks[0].top)
    .map(({ bin, left, top, right }) => {
      const offset = (0.5 * (left - right)) / (left - 2 * top + right);
      return modulo((bin + offset) / BINS, 1);
    });
}

export const siftOrientStage: Stage = {
  name: 'sift-orient',
  unit: 'points',

  variants: onlyVariant('workgroup-atomics', 2e-5, (detection) => ({
    cleared: ['angles'],
    tables: levelTables(detection),
    passes: [
      {
        shader: 'features/sift/orient.wgsl',
        ...overList(featureList(detection), {
          threads: THREADS,
          entries: 1,
          operationsEach: 60 * PIXELS,
        }),
      },
    ],
  })),

  output: ({ maxFeatures }) => ({
    name: 'angles',
    type: 'float32',
    length: ANGLES_EACH.sift * maxFeatures,
  }),
  inputTypes: () => ({ pyramid: 'float32', points: 'float32' }),
  work: ({ maxFeatures }) => workOf(maxFeatures, 4 * PIXELS, 40 * PIXELS),

  twin(detection, { pyramid, points }) {
    const anglesAt = keepingLatest((index) => {
      const point = pointAt(points, index);
      if (index > 0 && isRepeat(point, pointAt(points, index - 1))) return [];
      return anglesOf(detection, pyramid, point);
    });
    return (slot) => {
      const index = Math.floor(slot / ANGLES_EACH.sift);
      return index < points[0] ? (anglesAt(index).at(slot % ANGLES_EACH.sift) ?? NO_ANGLE) : 0;
    };
  },
};
