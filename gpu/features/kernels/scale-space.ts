// SIFT's pyramid of Gaussians.
import { clamp, divideUp, sumOf } from '../../../main/common/numbers.js';
import type { Samples } from '../../../main/common/samples.js';
import type { DeviceInfo } from '../../core/device-info.js';
import { onlyVariant, threadPerItem, type Pass } from '../../core/kernel.js';
import { SIFT, sigmaAt, type Detection } from '../detection.js';
import { pixelsOf, placeOf, placesIn, placesOf, type Level } from '../levels.js';
import { brightnessOf } from './grey.js';
import { levelTables, workOf, type Stage } from './stage.js';

/** As in blur.wgsl. */
const TILE = 64;
const WEIGHTS = 32;
/** A whole tile takes up to so much workgroup memory, and so many rows fit the least that a device has. */
const LOWER_TILE = { belowBytes: 22_528, rows: 40 };
/** The blur that an image is taken to have already, in its own pixels. */
const IMAGE_SIGMA = 0.5;
/** A blur reaches at least this many sigmas. */
const TAIL_SIGMAS = 3.8;

/** Blurs add in squares. */
function addedSigma({ doubled }: Detection, level: number): number {
  const before = level === 0 ? IMAGE_SIGMA * (doubled ? 2 : 1) : sigmaAt(level - 1);
  return Math.sqrt(sigmaAt(level) ** 2 - before ** 2);
}

/** The weights from -radius to radius, which is a whole number of quads. */
function gaussian(sigma: number): number[] {
  const radius = 4 * divideUp(TAIL_SIGMAS * sigma, 4);
  const bell = Array.from({ length: 2 * radius + 1 }, (_, tap) =>
    Math.exp(-0.5 * ((tap - radius) / sigma) ** 2),
  );
  const total = sumOf(bell);
  return bell.map((weight) => weight / total);
}

function beginsLaterOctave(level: number): boolean {
  return level > 0 && level % SIFT.levelsPerOctave === 0;
}

function passesOf(detection: Detection, targetLevel: number, { limits }: DeviceInfo): Pass[] {
  const tileRows =
    limits.maxComputeWorkgroupStorageSize < LOWER_TILE.belowBytes ? LOWER_TILE.rows : TILE;
  const level = detection.levels[targetLevel];
  const resample = (entry: string, sourceLevel: number, into: number): Pass => ({
    shader: 'features/sift/resample.wgsl',
    entry,
    params: {
      sourceLevel,
      targetLevel: into,
      greySize: [detection.grey.width, detection.grey.height],
    },
    ...threadPerItem(placesIn(level), 16),
  });
  if (beginsLaterOctave(targetLevel)) {
    return [resample('halve', targetLevel - SIFT.levelsPerOctave + SIFT.layers, targetLevel)];
  }
  const taps = gaussian(addedSigma(detection, targetLevel));
  const radius = (taps.length - 1) / 2;
  const weights = Array.from(
    { length: WEIGHTS },
    (_, slot) => taps[slot - WEIGHTS / 2 + radius] ?? 0,
  );
  const blur = (sourceLevel: number): Pass => ({
    shader: 'features/sift/blur.wgsl',
    constants: { REACH: radius / 4, TILE_ROWS: tileRows },
    params: { sourceLevel, targetLevel, weights },
    workgroups: divideUp(level.pitch, TILE) * divideUp(level.height, tileRows),
    operations: 2 * taps.length * placesIn(level),
  });
  // The second level's room holds the unblurred image until it is needed.
  return targetLevel === 0 ? [resample('fromGrey', 0, 1), blur(1)] : [blur(targetLevel - 1)];
}

type Pixels = (x: number, y: number) => number;

function baseImage({ grey: size, doubled }: Detection, grey: Samples): Pixels {
  const at: Pixels = (x, y) =>
    brightnessOf(grey[clamp(y, 0, size.height - 1) * size.width + clamp(x, 0, size.width - 1)]);
  if (!doubled) return at;
  return (x, y) => {
    const [nearX, nearY] = [x >> 1, y >> 1];
    const [farX, farY] = [nearX + 2 * (x % 2) - 1, nearY + 2 * (y % 2) - 1];
    return (9 * at(nearX, nearY) + 3 * (at(farX, nearY) + at(nearX, farY)) + at(farX, farY)) / 16;
  };
}

/** Blurs one row or column, which is mirrored about its first and last pixel. */
function blurLine(length: number, read: (at: number) => number, taps: number[]): Float64Array {
  const radius = (taps.length - 1) / 2;
  const padded = new Float64Array(length + 2 * radius).map((_, at) =>
    read(length - 1 - Math.abs(length - 1 - Math.abs(at - radius))),
  );
  const line = new Float64Array(length);
  for (let at = 0; at < length; at++) {
    let sum = 0;
    for (let tap = 0; tap < taps.length; tap++) sum += taps[tap] * padded[at + tap];
    line[at] = sum;
  }
  return line;
}

function blurred({ width, height }: Level, source: Pixels, taps: number[]): Pixels {
  const rows = Array.from({ length: height }, (_, y) => blurLine(width, (x) => source(x, y), taps));
  const columns = Array.from({ length: width }, (_, x) =>
    blurLine(height, (y) => rows[y][x], taps),
  );
  return (x, y) => columns[x][y];
}

export const scaleSpaceStage: Stage = {
  name: 'sift-pyramid',
  unit: 'pixels',

  variants: onlyVariant('tiles', 2e-6, (detection, device) => ({
    tables: levelTables(detection),
    passes: detection.levels.flatMap((_, level) => passesOf(detection, level, device)),
  })),

  output: ({ levels }) => ({ name: 'pyramid', type: 'float32', length: placesOf(levels) }),
  inputTypes: () => ({ grey: 'float32' }),
  work: ({ levels }) => workOf(sumOf(levels.map(pixelsOf)), 8, 80),

  twin(detection, { grey }) {
    const { levels } = detection;
    const pyramid = new Float64Array(placesOf(levels));
    const imageOf = (level: number, step = 1): Pixels => {
      return (x, y) => pyramid[placeOf(levels[level], step * x, step * y)];
    };
    levels.forEach((level, index) => {
      const source = index === 0 ? baseImage(detection, grey) : imageOf(index - 1);
      const pixels = beginsLaterOctave(index)
        ? imageOf(index - SIFT.levelsPerOctave + SIFT.layers, 2)
        : blurred(level, source, gaussian(addedSigma(detection, index)));
      for (let y = 0; y < level.height; y++) {
        for (let x = 0; x < level.width; x++) pyramid[placeOf(level, x, y)] = pixels(x, y);
      }
    });
    return (place) => pyramid[place];
  },
};
