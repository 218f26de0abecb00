// Resamples a frame through a homography.
import { clamp, divideUp } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import {
  bytesPerSample,
  SAMPLE_ARRAYS,
  sampleTypeCode,
  type Samples,
  type SampleType,
} from '../../../main/common/samples.js';
import { onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';
import { extremesOf } from '../../diffraction/kernels/batch.js';
import type { ImageFormat } from '../detection.js';
import { IDENTITY, mapPoint, type Matrix } from '../fit/matrix.js';
import { isInside, pixelsOf } from '../levels.js';
import { workOf } from './stage.js';

/** In the order of warp.wgsl. */
export const INTERPOLATIONS = ['nearest', 'linear', 'cubic'] as const;

export interface WarpStyle {
  readonly interpolation: (typeof INTERPOLATIONS)[number];
  /** Otherwise the result has the frame's type. */
  readonly toFloat: boolean;
  /** The value of pixels from outside the frame. */
  readonly fill: number;
}

export interface Warp extends WarpStyle {
  readonly image: ImageFormat;
  /** From a pixel of the result to its place in the frame. */
  readonly matrix: Matrix;
}

export function warpedType(type: SampleType, { toFloat }: Pick<WarpStyle, 'toFloat'>): SampleType {
  return toFloat ? 'float32' : type;
}

function bitsOf(value: number, type: SampleType): number {
  const word = new Uint32Array(1);
  new SAMPLE_ARRAYS[type](word.buffer)[0] = value;
  return word[0];
}

function linearWeight(distance: number): number {
  return Math.max(1 - Math.abs(distance), 0);
}

function cubicWeight(distance: number): number {
  const t = Math.abs(distance);
  return t < 1 ? (1.5 * t - 2.5) * t * t + 1 : ((2.5 - 0.5 * t) * t - 4) * t + 2;
}

function interpolated(warp: Warp, image: Samples, x: number, y: number): number {
  const { width, height } = warp.image;
  const at = (column: number, row: number): number =>
    image[clamp(row, 0, height - 1) * width + clamp(column, 0, width - 1)];
  const nearest = at(Math.round(x), Math.round(y));
  if (warp.interpolation === 'nearest' || !Number.isFinite(nearest)) return nearest;
  const taps = Array.from({ length: 16 }, (_, tap) => {
    const [column, row] = [Math.floor(x) - 1 + (tap & 3), Math.floor(y) - 1 + (tap >> 2)];
    return { value: at(column, row), column, row };
  }).filter(({ value }) => Number.isFinite(value));
  const weightOf =
    warp.interpolation === 'cubic' && taps.length === 16 ? cubicWeight : linearWeight;
  let [sum, weights] = [0, 0];
  for (const { value, column, row } of taps) {
    sum += value * weightOf(column - x) * weightOf(row - y);
    weights += weightOf(column - x) * weightOf(row - y);
  }
  return sum / weights;
}

export const warpKernel: Kernel<Warp> = {
  name: 'warp',
  unit: 'pixels',

  variants: onlyVariant('per-word', 2e-5, (warp) => {
    const { image, matrix, interpolation, toFloat, fill } = warp;
    const type = warpedType(image.type, warp);
    const change = matrix.map((entry, index) => entry / matrix[8] - IDENTITY[index]);
    const pixelsEach = 4 / bytesPerSample(type);
    return {
      passes: [
        {
          shader: 'features/warp.wgsl',
          constants: {
            SAMPLE_TYPE: sampleTypeCode(image.type),
            INTERPOLATION: INTERPOLATIONS.indexOf(interpolation),
            TO_FLOAT: Number(toFloat),
          },
          params: {
            size: [image.width, image.height],
            rowX: change.slice(0, 3),
            rowY: change.slice(3, 6),
            rowW: change.slice(6),
            fill: bitsOf(fill, type),
            limits: extremesOf(type),
          },
          ...threadPerItem(divideUp(pixelsOf(image), pixelsEach), 200 * pixelsEach),
        },
      ],
    };
  }),

  output: (warp) => ({
    name: 'warped',
    type: warpedType(warp.image.type, warp),
    length: pixelsOf(warp.image),
    image: warp.image,
  }),
  inputTypes: ({ image }) => ({ image: image.type }),

  work(warp) {
    const { type } = warp.image;
    const bytes = bytesPerSample(type) + bytesPerSample(warpedType(type, warp));
    return workOf(pixelsOf(warp.image), bytes, 70);
  },

  example: (size) => ({
    problem: {
      image: { width: size, height: size, type: 'uint16' },
      matrix: [1.002, -0.0031, 1.37, 0.0029, 0.999, -2.61, 0.001 / size, 0, 1],
      interpolation: 'cubic',
      toFloat: false,
      fill: 7,
    },
    inputs: { image: Uint16Array.from(noise(size * size, 10_000, 60_000, size)) },
  }),

  twin(warp, { image }) {
    const { width } = warp.image;
    const type = warpedType(warp.image.type, warp);
    const [least, greatest] = extremesOf(type);
    return (pixel) => {
      const [x, y] = mapPoint(warp.matrix, pixel % width, Math.floor(pixel / width));
      if (!isInside(warp.image, Math.round(x), Math.round(y))) return warp.fill;
      const value = interpolated(warp, image, x, y);
      return type === 'float32' ? value : clamp(Math.round(value), least, greatest);
    };
  },
};
