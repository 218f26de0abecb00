import { modulo } from '../../../main/common/numbers.js';
import type { Samples } from '../../../main/common/samples.js';
import { ITEM_THREADS, keepingLatest, onlyVariant, type Variant } from '../../core/kernel.js';
import type { ShaderName } from '../../core/shader-source.js';
import { SIFT, sigmaAt, type Detection } from '../detection.js';
import { gradientsAround } from './gradients.js';
import {
  featureList,
  keypointAt,
  levelTables,
  overList,
  workOf,
  type LevelKeypoint,
  type Stage,
  type Team,
} from './stage.js';

/** As in cells.wgsl. */
const SIDE = 4;
const DIRECTIONS = 8;
const CELL_SIGMAS = 3;
const CLAMP = 0.2;
const SCALE = 512;
/** For a keypoint of middling scale. */
const PIXELS = 1500;

function variant(name: string, shader: ShaderName, team: Team): Variant<Detection> {
  return {
    name,
    tolerance: 2e-5,
    supports: () => true,
    plan: (detection) => ({
      cleared: ['histograms'],
      tables: levelTables(detection),
      passes: [{ shader, ...overList(featureList(detection), team) }],
    }),
  };
}

function scaledTo(length: number, vector: Float64Array): Float64Array {
  const scale = length / (Math.hypot(...vector) || 1);
  return vector.map((entry) => entry * scale);
}

function descriptorOf(
  { levels }: Detection,
  pyramid: Samples,
  keypoint: LevelKeypoint,
): Float64Array {
  const cellWidth = CELL_SIGMAS * sigmaAt(keypoint.level);
  const angle = 2 * Math.PI * keypoint.turns;
  const [cos, sin] = [Math.cos(angle) / cellWidth, Math.sin(angle) / cellWidth];
  const radius = Math.SQRT1_2 * (SIDE + 1) * cellWidth;
  const votes = new Float64Array(SIFT.bytes);
  for (const { x, y, length, turns } of gradientsAround(levels, pyramid, keypoint, radius)) {
    const [along, across] = [x * cos + y * sin, y * cos - x * sin];
    const weight = length * Math.exp(-(along * along + across * across) / (0.5 * SIDE * SIDE));
    const direction = DIRECTIONS * modulo(turns - keypoint.turns, 1);
    for (let cell = 0; cell < SIDE * SIDE; cell++) {
      const nearX = 1 - Math.abs(along + (SIDE - 1) / 2 - (cell % SIDE));
      const nearY = 1 - Math.abs(across + (SIDE - 1) / 2 - Math.floor(cell / SIDE));
      if (nearX <= 0 || nearY <= 0) continue;
      const [vote, first] = [weight * nearX * nearY, Math.floor(direction)];
      votes[cell * DIRECTIONS + (first % DIRECTIONS)] += vote * (1 - (direction - first));
      votes[cell * DIRECTIONS + ((first + 1) % DIRECTIONS)] += vote * (direction - first);
    }
  }
  const clamped = scaledTo(1, votes).map((entry) => Math.min(entry, CLAMP));
  return scaledTo(SCALE, clamped);
}

/** Descriptors before they are rounded, so that the lab can hold variants to a close tolerance. */
export const siftDescribeStage: Stage = {
  name: 'sift-descriptor',
  unit: 'keypoints',

  variants: [
    variant('workgroup-atomics', 'features/sift/describe_atomics.wgsl', {
      threads: 128,
      entries: 1,
      operationsEach: 120 * PIXELS,
    }),
    variant('thread-per-cell', 'features/sift/describe_cells.wgsl', {
      threads: 64,
      entries: 4,
      operationsEach: 240 * PIXELS,
    }),
  ],

  output: ({ maxFeatures }) => ({
    name: 'histograms',
    type: 'float32',
    length: SIFT.bytes * maxFeatures,
  }),
  inputTypes: () => ({ pyramid: 'float32', keypoints: 'float32' }),
  sizeOf: ({ levels }) => Math.sqrt(levels[0].width * levels[0].height),
  work: ({ maxFeatures }) => workOf(maxFeatures, 4 * (PIXELS + SIFT.bytes), 60 * PIXELS),

  twin(detection, { pyramid, keypoints }) {
    const descriptorAt = keepingLatest((index) =>
      descriptorOf(detection, pyramid, keypointAt(keypoints, index)),
    );
    return (entry) => {
      const index = Math.floor(entry / SIFT.bytes);
      return index < keypoints[0] ? descriptorAt(index)[entry % SIFT.bytes] : 0;
    };
  },
};

export const quantiseStage: Stage = {
  name: 'sift-quantise',
  unit: 'keypoints',

  variants: onlyVariant('per-word', 0, (detection) => ({
    cleared: ['descriptors'],
    passes: [
      {
        shader: 'features/sift/quantise.wgsl',
        ...overList(featureList(detection), {
          threads: ITEM_THREADS,
          entries: (4 * ITEM_THREADS) / SIFT.bytes,
          operationsEach: 4 * SIFT.bytes,
        }),
      },
    ],
  })),

  output: ({ maxFeatures }) => ({
    name: 'descriptors',
    type: 'uint8',
    length: SIFT.bytes * maxFeatures,
  }),
  inputTypes: () => ({ keypoints: 'float32', histograms: 'float32' }),
  work: ({ maxFeatures }) => workOf(maxFeatures, 5 * SIFT.bytes, 2 * SIFT.bytes),

  twin(_, { keypoints, histograms }) {
    const rounded = (entry: number): number => Math.floor(Math.fround(histograms[entry] + 0.5));
    return (entry) => (entry < keypoints[0] * SIFT.bytes ? Math.min(rounded(entry), 255) : 0);
  },
};
