// ORB's orientations and steered descriptors.
import { modulo } from '../../../main/common/numbers.js';
import type { Samples } from '../../../main/common/samples.js';
import { keepingLatest, onlyVariant } from '../../core/kernel.js';
import { ORB } from '../detection.js';
import { placeOf, type Level } from '../levels.js';
import { ORB_PATTERN } from '../orb-pattern.js';
import {
  featureList,
  keypointAt,
  levelTables,
  overList,
  pointAt,
  workOf,
  type LevelKeypoint,
  type Stage,
} from './stage.js';

/** As in describe.wgsl. */
const TAPS = [18, 34, 49, 54, 49, 34, 18];
const TAP_SUM = 256;
const SIDE = 2 * ORB.patchRadius + 3;
const HEADING_ONE = 2 ** 12;
const POINT_ONE = 2 ** 5;
const DIRECTIONS = 1024;
const PATCH_PIXELS = (2 * ORB.border + 1) ** 2;

const PATTERN = Int32Array.from(ORB_PATTERN);

/** The middle of each range of directions. */
const HEADINGS = Int32Array.from({ length: 2 * DIRECTIONS }, (_, index) => {
  const angle = (2 * Math.PI * ((index >> 1) + 0.5)) / DIRECTIONS;
  return Math.round(HEADING_ONE * (index % 2 === 0 ? Math.cos(angle) : Math.sin(angle)));
});

export const orbOrientStage: Stage = {
  name: 'orb-orient',
  unit: 'points',

  variants: onlyVariant('thread-per-column', 1e-6, (detection) => ({
    cleared: ['angles'],
    tables: levelTables(detection),
    passes: [
      {
        shader: 'features/orb/orient.wgsl',
        ...overList(featureList(detection), { threads: 32, entries: 1, operationsEach: 10_000 }),
      },
    ],
  })),

  output: ({ maxFeatures }) => ({ name: 'angles', type: 'float32', length: maxFeatures }),
  inputTypes: () => ({ pyramid: 'float32', points: 'float32' }),
  work: ({ maxFeatures }) => workOf(maxFeatures, 4 * 749, 4 * 749),

  twin({ levels }, { pyramid, points }) {
    const radius = ORB.patchRadius;
    return (index) => {
      if (index >= points[0]) return 0;
      const point = pointAt(points, index);
      let [momentX, momentY] = [0, 0];
      for (let y = -radius; y <= radius; y++) {
        for (let x = -radius; x <= radius; x++) {
          if (x * x + y * y > radius * (radius + 1)) continue;
          const pixel = pyramid[placeOf(levels[point.level], point.x + x, point.y + y)];
          momentX += x * pixel;
          momentY += y * pixel;
        }
      }
      return modulo(Math.atan2(momentY, momentX) / (2 * Math.PI), 1);
    };
  },
};

/** The smoothed brightness at a point of the pattern, turned with the keypoint. */
export function steeredPatch(
  levels: readonly Level[],
  pyramid: Samples,
  keypoint: LevelKeypoint,
): (x: number, y: number) => number {
  const level = levels[keypoint.level];
  const corner = placeOf(level, keypoint.x - ORB.border, keypoint.y - ORB.border);
  const convolved = (values: Samples, first: number, step: number): number =>
    TAPS.reduce((sum, weight, tap) => sum + weight * values[first + tap * step], 0);
  const across = new Int32Array(SIDE * (SIDE + TAPS.length - 1)).map((_, index) =>
    convolved(pyramid, corner + Math.floor(index / SIDE) * level.pitch + (index % SIDE), 1),
  );
  const smoothed = new Int32Array(SIDE * SIDE).map(
    (_, index) => convolved(across, index, SIDE) / TAP_SUM,
  );

  const direction = Math.floor(keypoint.turns * DIRECTIONS) % DIRECTIONS;
  const [cos, sin] = HEADINGS.subarray(2 * direction);
  const inPatch = (turned: number): number =>
    Math.round((turned * POINT_ONE) / HEADING_ONE) / POINT_ONE + (SIDE - 1) / 2;
  return (x, y): number => {
    const [column, row] = [inPatch(x * cos - y * sin), inPatch(x * sin + y * cos)];
    const top = Math.floor(row) * SIDE + Math.floor(column);
    const rowAt = (at: number): number =>
      smoothed[at] + (column % 1) * (smoothed[at + 1] - smoothed[at]);
    return rowAt(top) + (row % 1) * (rowAt(top + SIDE) - rowAt(top));
  };
}

export const orbDescribeStage: Stage = {
  name: 'orb-descriptor',
  unit: 'keypoints',

  variants: onlyVariant('thread-per-bit', 0, (detection) => ({
    cleared: ['descriptors'],
    tables: { ...levelTables(detection), pattern: PATTERN, headings: HEADINGS },
    passes: [
      {
        shader: 'features/orb/describe.wgsl',
        ...overList(featureList(detection), { threads: 256, entries: 1, operationsEach: 60_000 }),
      },
    ],
  })),

  output: ({ maxFeatures }) => ({
    name: 'descriptors',
    type: 'uint8',
    length: ORB.bytes * maxFeatures,
  }),
  inputTypes: () => ({ pyramid: 'float32', keypoints: 'float32' }),
  work: ({ maxFeatures }) => workOf(maxFeatures, 4 * PATCH_PIXELS, 28 * PATCH_PIXELS),

  twin({ levels }, { pyramid, keypoints }) {
    const patchOf = keepingLatest((index) =>
      steeredPatch(levels, pyramid, keypointAt(keypoints, index)),
    );
    return (byte) => {
      const index = Math.floor(byte / ORB.bytes);
      if (index >= keypoints[0]) return 0;
      const brightnessAt = patchOf(index);
      let bits = 0;
      for (let bit = 0; bit < 8; bit++) {
        const [x0, y0, x1, y1] = PATTERN.subarray(4 * (8 * (byte % ORB.bytes) + bit));
        if (brightnessAt(x0, y0) < brightnessAt(x1, y1)) bits |= 1 << bit;
      }
      return bits;
    };
  },
};
