// The kernels that find the ridges of a frame, at any scale.
import { keepingLatest, onlyVariant, threadPerItem, type Kernel } from '../../../core/kernel.js';
import type { FrameShape } from '../../geometry.js';
import { exampleRings, HOLE, isHole } from './holes.js';

/** These are as in ridges.wgsl. */
export const CELL = 3;
export const RIDGE_FIELDS = { x: 0, y: 1, cosine: 2, sine: 3, strength: 4, roughness: 5 };
export const RIDGE_FLOATS = 6;
const WEIGHTS = [0.01465, 0.08312, 0.23556, 0.33334, 0.23556, 0.08312, 0.01465];
const LEAST_COVER = 0.75;
const ROUNDEST = 0.75;
const FARTHEST = 0.6;

export interface ShrinkProblem extends FrameShape {
  readonly factor: number;
  readonly low: number;
  /** How far from `low` the scale turns logarithmic; 0 leaves the values as they are. */
  readonly knee: number;
}

export function shrunkShape({ height, width, factor }: ShrinkProblem): FrameShape {
  return { height: Math.floor(height / factor), width: Math.floor(width / factor) };
}

export function cellsOf({ height, width }: FrameShape): FrameShape {
  return { height: Math.floor((height - 2) / CELL), width: Math.floor((width - 2) / CELL) };
}

export function areaOf({ height, width }: FrameShape): number {
  return height * width;
}

export const shrinkKernel: Kernel<ShrinkProblem> = {
  name: 'shrink',
  unit: 'pixels',

  variants: onlyVariant('per-pixel', 1e-5, (problem) => {
    const { width, factor, low, knee } = problem;
    const shape = shrunkShape(problem);
    const params = { width, extent: [shape.width, shape.height], factor, low, knee };
    const size = threadPerItem(areaOf(shape), 30 * factor ** 2);
    return { passes: [{ shader: 'diffraction/calibrate/shrink.wgsl', params, ...size }] };
  }),

  output: (problem) => ({ name: 'shrunk', type: 'float32', length: areaOf(shrunkShape(problem)) }),
  work: (problem) => ({
    items: areaOf(problem),
    bytes: 4 * areaOf(problem),
    operations: 10 * areaOf(problem),
  }),

  example: (size) => ({
    problem: { height: size, width: size, factor: 3, low: 1.5, knee: 0.7 },
    inputs: { image: exampleRings(size) },
  }),

  twin(problem, { image }) {
    const { width, factor, low, knee } = problem;
    const across = shrunkShape(problem).width;
    const softened = (value: number): number =>
      knee === 0 ? value : Math.sign(value - low) * Math.log1p(Math.abs(value - low) / knee);
    return (index) => {
      const corner = factor * (Math.floor(index / across) * width + (index % across));
      let [sum, count] = [0, 0];
      for (let member = 0; member < factor ** 2; member++) {
        const value = image[corner + Math.floor(member / factor) * width + (member % factor)];
        if (isHole(value)) continue;
        sum += softened(value);
        count++;
      }
      return 2 * count >= factor ** 2 ? sum / count : HOLE;
    };
  },
};

/** NaN in a hole. */
function smoothedAt(
  image: ArrayLike<number>,
  { height, width }: FrameShape,
  x: number,
  y: number,
): number {
  let [sum, cover] = [0, 0];
  for (let row = Math.max(y - 3, 0); row < Math.min(y + 4, height); row++) {
    for (let column = Math.max(x - 3, 0); column < Math.min(x + 4, width); column++) {
      const value = image[row * width + column];
      const weight = isHole(value) ? 0 : WEIGHTS[row - y + 3] * WEIGHTS[column - x + 3];
      sum += weight * value;
      cover += weight;
    }
  }
  return cover >= LEAST_COVER ? sum / cover : NaN;
}

/** The fields of a ridge, from the smoothed values about a pixel. */
function ridgeFrom(at: (x: number, y: number) => number): number[] {
  const xx = at(-1, 0) + at(1, 0) - 2 * at(0, 0);
  const yy = at(0, -1) + at(0, 1) - 2 * at(0, 0);
  const xy = (at(-1, -1) + at(1, 1) - at(1, -1) - at(-1, 1)) / 4;
  const skew = Math.hypot((yy - xx) / 2, xy);
  const [across, along] = [skew - (xx + yy) / 2, -skew - (xx + yy) / 2];
  const angle = Math.atan2(-xy, (yy - xx) / 2) / 2;
  const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
  const step = (cosine * (at(1, 0) - at(-1, 0)) + sine * (at(0, 1) - at(0, -1))) / (2 * across);
  const isNear = Math.max(Math.abs(step * cosine), Math.abs(step * sine)) <= FARTHEST;
  const strength = isNear && Math.abs(along) < ROUNDEST * across ? across : 0;
  const roughness = Math.min(Math.abs(across), Math.abs(along));
  return [
    step * cosine,
    step * sine,
    Math.cos(2 * angle),
    Math.sin(2 * angle),
    strength,
    roughness,
  ];
}

function cellAt(image: ArrayLike<number>, shape: FrameShape, cell: number): number[] {
  const across = cellsOf(shape).width;
  const [left, top] = [CELL * (cell % across) + 1, CELL * Math.floor(cell / across) + 1];
  let best = [0, 0, 0, 0, 0];
  let [roughness, count] = [0, 0];
  for (let member = 0; member < CELL * CELL; member++) {
    const [column, row] = [member % CELL, Math.floor(member / CELL)];
    const [x, y, cosine, sine, strength, own] = ridgeFrom((right, down) =>
      smoothedAt(image, shape, left + column + right, top + row + down),
    );
    if (Number.isNaN(own)) continue;
    roughness += own;
    count++;
    if (strength > best[RIDGE_FIELDS.strength])
      best = [column + 0.5 + x, row + 0.5 + y, cosine, sine, strength];
  }
  return [...best, roughness / Math.max(count, 1)];
}

export const ridgeKernel: Kernel<FrameShape> = {
  name: 'ridges',
  unit: 'pixels',

  // Two pixels of a cell may be equally strong.
  variants: onlyVariant('per-cell', 5e-4, (shape) => {
    const cells = cellsOf(shape);
    const params = { extent: [shape.width, shape.height], cells: [cells.width, cells.height] };
    const common = { shader: 'diffraction/calibrate/ridges.wgsl', params } as const;
    return {
      scratch: { rowSums: 8 * areaOf(shape), smoothed: 4 * areaOf(shape) },
      passes: [
        { ...common, entry: 'alongRows', ...threadPerItem(areaOf(shape), 60) },
        { ...common, entry: 'alongColumns', ...threadPerItem(areaOf(shape), 60) },
        { ...common, ...threadPerItem(areaOf(cells), 800) },
      ],
    };
  }),

  output: (shape) => ({
    name: 'ridges',
    type: 'float32',
    length: RIDGE_FLOATS * areaOf(cellsOf(shape)),
  }),
  work: (shape) => ({
    items: areaOf(shape),
    bytes: 7 * areaOf(shape),
    operations: 100 * areaOf(shape),
  }),
  example: (size) => ({
    problem: { height: size, width: size },
    inputs: { image: exampleRings(size) },
  }),

  twin(shape, { image }) {
    const cell = keepingLatest((index) => cellAt(image, shape, index));
    return (index) => cell(Math.floor(index / RIDGE_FLOATS))[index % RIDGE_FLOATS];
  },
};
