// ORB's pyramid, its FAST corners, and their Harris responses.
import { sumOf } from '../../../main/common/numbers.js';
import type { Samples } from '../../../main/common/samples.js';
import { ITEM_THREADS, onlyVariant, threadPerItem, type Variant } from '../../core/kernel.js';
import type { ShaderName } from '../../core/shader-source.js';
import { ORB, type Detection } from '../detection.js';
import { cellOf, isInside, pixelsOf, placeOf, placesIn, placesOf, type Level } from '../levels.js';
import { brightnessOf } from './grey.js';
import {
  candidateCount,
  candidateList,
  candidatePlace,
  levelTables,
  markReference,
  marksOutput,
  overList,
  workOf,
  type Stage,
} from './stage.js';

/** As in pyramid.wgsl, fast.wgsl and harris.wgsl. */
const ONE = 256;
const CONTRAST_UNIT = 16384;
const BLOCK = 7;
const HARRIS_K = 0.04;
const ARC = 9;
const CIRCLE_X = [3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1, 0, 1, 2, 3];

function shrunk(pyramid: Float32Array, source: Level, level: Level, x: number, y: number): number {
  const left = Math.round(ONE * (((x + 0.5) * source.width) / level.width - 0.5) + 1e-7);
  const top = Math.round(ONE * (((y + 0.5) * source.height) / level.height - 0.5) + 1e-7);
  const [right, lower] = [(left % ONE) / ONE, (top % ONE) / ONE];
  const place = placeOf(source, Math.floor(left / ONE), Math.floor(top / ONE));
  const rowAt = (at: number): number => (1 - right) * pyramid[at] + right * pyramid[at + 1];
  return Math.round((1 - lower) * rowAt(place) + lower * rowAt(place + source.pitch));
}

export const orbPyramidStage: Stage = {
  name: 'orb-pyramid',
  unit: 'pixels',

  // A grey value halfway between two steps may go either way.
  variants: onlyVariant('per-pixel', 1e-4, (detection) => ({
    tables: levelTables(detection),
    passes: detection.levels.map((level, targetLevel) => ({
      shader: 'features/orb/pyramid.wgsl',
      params: { targetLevel, white: ORB.white },
      ...threadPerItem(placesIn(level), 40),
    })),
  })),

  output: ({ levels }) => ({ name: 'pyramid', type: 'float32', length: placesOf(levels) }),
  inputTypes: () => ({ grey: 'float32' }),
  work: ({ levels }) => workOf(sumOf(levels.map(pixelsOf)), 8, 12),

  twin({ levels }, { grey }) {
    const pyramid = new Float32Array(placesOf(levels));
    levels.forEach((level, index) => {
      for (let y = 0; y < level.height; y++) {
        for (let x = 0; x < level.width; x++) {
          pyramid[placeOf(level, x, y)] =
            index === 0
              ? Math.round(Math.fround(ORB.white * brightnessOf(grey[y * level.width + x])))
              : shrunk(pyramid, levels[index - 1], level, x, y);
        }
      }
    });
    return (place) => pyramid[place];
  },
};

function thresholdOf({ fastThreshold }: Detection): number {
  return Math.round((fastThreshold * ORB.white) / 255);
}

/** Round the circle, and on for the length of an arc. */
const differences = new Float64Array(CIRCLE_X.length + ARC);

function fastScore(pyramid: Samples, place: number, pitch: number, threshold: number): number {
  let brighter = 0;
  let darker = 0;
  let total = 0;
  for (let step = 0; step < CIRCLE_X.length; step++) {
    const around = place + CIRCLE_X[step] + pitch * CIRCLE_X[(step + 12) & 15];
    const difference = pyramid[around] - pyramid[place];
    differences[step] = difference;
    if (difference > threshold) brighter++;
    if (difference < -threshold) darker++;
    total += Math.abs(difference);
  }
  if (Math.max(brighter, darker) < ARC) return 0;
  differences.copyWithin(CIRCLE_X.length, 0, ARC);
  let contrast = 0;
  for (let start = 0; start < CIRCLE_X.length; start++) {
    let least = Infinity;
    let greatest = -Infinity;
    for (let step = start; step < start + ARC; step++) {
      least = Math.min(least, differences[step]);
      greatest = Math.max(greatest, differences[step]);
    }
    contrast = Math.max(contrast, least, -greatest);
  }
  return contrast > threshold ? contrast * CONTRAST_UNIT + total : 0;
}

export const fastStage: Stage = {
  name: 'fast',
  unit: 'pixels',
  checkedOutputs: 2 ** 16,

  variants: onlyVariant('per-pixel', 0, (detection) => {
    const places = placesOf(detection.levels);
    const pass = {
      shader: 'features/orb/fast.wgsl' as const,
      params: { places, threshold: thresholdOf(detection) },
    };
    return {
      cleared: ['marks'],
      tables: levelTables(detection),
      scratch: { cornerScores: 4 * places },
      passes: [
        { ...pass, entry: 'score', ...threadPerItem(places, 80) },
        { ...pass, entry: 'suppress', ...threadPerItem(places, 10) },
      ],
    };
  }),

  output: marksOutput,
  inputTypes: () => ({ pyramid: 'float32' }),
  work: ({ levels }) => workOf(sumOf(levels.map(pixelsOf)), 4, 20),

  twin(detection, { pyramid }) {
    const { levels } = detection;
    const threshold = thresholdOf(detection);
    return markReference((place) => {
      const { level, x, y } = cellOf(levels, place);
      if (!isInside(levels[level], x, y, ORB.border)) return false;
      const { pitch } = levels[level];
      const own = fastScore(pyramid, place, pitch, threshold);
      if (own === 0) return false;
      const around = [-pitch - 1, -pitch, -pitch + 1, -1, 1, pitch - 1, pitch, pitch + 1];
      return around.every((step) => fastScore(pyramid, place + step, pitch, threshold) < own);
    });
  },
};

function harrisVariant(name: string, shader: ShaderName, entries: number): Variant<Detection> {
  const team = { threads: ITEM_THREADS, entries, operationsEach: 24 * BLOCK * BLOCK };
  return {
    name,
    tolerance: 2e-6,
    supports: () => true,
    plan: (detection) => ({
      cleared: ['scores'],
      tables: levelTables(detection),
      passes: [{ shader, ...overList(candidateList(detection), team) }],
    }),
  };
}

function harrisResponse(pyramid: Samples, centre: number, pitch: number): number {
  const unit = 1 / (4 * BLOCK * ORB.white);
  const sobel = (place: number, along: number, beside: number): number => {
    const step = (at: number): number => pyramid[at + along] - pyramid[at - along];
    return unit * (step(place - beside) + 2 * step(place) + step(place + beside));
  };
  let [xx, yy, xy] = [0, 0, 0];
  for (let pixel = 0; pixel < BLOCK * BLOCK; pixel++) {
    const place = centre + (Math.floor(pixel / BLOCK) - 3) * pitch + (pixel % BLOCK) - 3;
    const [across, down] = [sobel(place, 1, pitch), sobel(place, pitch, 1)];
    xx += across * across;
    yy += down * down;
    xy += across * down;
  }
  return xx * yy - xy * xy - HARRIS_K * (xx + yy) ** 2;
}

export const harrisStage: Stage = {
  name: 'harris',
  unit: 'corners',

  variants: [
    harrisVariant('workgroup-reduction', 'features/orb/harris_reduction.wgsl', ITEM_THREADS / 8),
    harrisVariant('thread-per-corner', 'features/orb/harris_serial.wgsl', ITEM_THREADS),
  ],
  softwareVariant: 'thread-per-corner',

  output: ({ candidates }) => ({ name: 'scores', type: 'float32', length: candidates }),
  inputTypes: () => ({ pyramid: 'float32', list: 'uint32' }),
  sizeOf: ({ grey }) => Math.sqrt(pixelsOf(grey)),
  work: ({ candidates }) => workOf(candidates, 4 * (BLOCK + 2) ** 2, 20 * BLOCK * BLOCK),

  twin(detection, { pyramid, list }) {
    const { levels } = detection;
    return (corner) => {
      if (corner >= candidateCount(detection, list)) return 0;
      const place = candidatePlace(list, corner);
      return harrisResponse(pyramid, place, levels[cellOf(levels, place).level].pitch);
    };
  },
};
