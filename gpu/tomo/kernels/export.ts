import { clamp, roundUp } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import { bytesPerSample } from '../../../main/common/samples.js';
import { onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';
import { exampleGeometry, originOf, pixelsOf, type Geometry } from '../geometry.js';
import { BATCH_PAIRS } from './padded-row.js';

/** How slices are stored. For integers, `low` becomes 0 and `high` the largest value. */
export type Encoding =
  | { readonly type: 'float32' }
  | { readonly type: 'uint8' | 'uint16'; readonly low: number; readonly high: number };

export interface ExportProblem {
  readonly geometry: Geometry;
  readonly slices: number;
  readonly encoding: Encoding;
  /** Pixels further than this from the axis become zero attenuation. */
  readonly maskRadius?: number;
}

/** The bytes from one packed slice to the next: each begins on a 32-bit word. */
export function sliceStride(geometry: Geometry, encoding: Encoding): number {
  return roundUp(pixelsOf(geometry) * bytesPerSample(encoding.type), 4);
}

/** Masks float32 slices and packs them in the output's type. */
export const exportKernel: Kernel<ExportProblem> = {
  name: 'export',
  unit: 'pixels',

  variants: onlyVariant('per-word', 1e-5, ({ geometry, slices, encoding, maskRadius }) => {
    const { low, high } = encoding.type === 'float32' ? { low: 0, high: 1 } : encoding;
    return {
      passes: [
        {
          shader: 'tomo/export.wgsl',
          constants: { BITS: 8 * bytesPerSample(encoding.type) },
          params: {
            extent: [geometry.region.columns, geometry.region.rows],
            origin: originOf(geometry),
            maskRadius: maskRadius ?? geometry.size,
            slices,
            low,
            high,
          },
          ...threadPerItem((slices * sliceStride(geometry, encoding)) / 4, 64),
        },
      ],
    };
  }),

  output: ({ geometry, slices, encoding }) => ({
    name: 'packed',
    type: encoding.type,
    length: (slices * sliceStride(geometry, encoding)) / bytesPerSample(encoding.type),
  }),

  work({ geometry, slices, encoding }) {
    const items = slices * pixelsOf(geometry);
    return { items, bytes: items * (4 + bytesPerSample(encoding.type)), operations: 8 * items };
  },

  example(size) {
    const slices = 2 * BATCH_PAIRS;
    const encoding = { type: 'uint16', low: -0.25, high: 0.75 } as const;
    return {
      problem: { geometry: exampleGeometry(size), slices, encoding, maskRadius: size / 2 },
      inputs: { slices: noise(slices * size * size, -0.5, 1, size) },
    };
  },

  twin({ geometry, encoding, maskRadius = Infinity }, { slices }) {
    const stride = sliceStride(geometry, encoding) / bytesPerSample(encoding.type);
    const [left, top] = originOf(geometry);
    const { columns } = geometry.region;
    return (index) => {
      const pixel = index % stride;
      if (pixel >= pixelsOf(geometry)) return 0;
      const radius = Math.hypot(left + (pixel % columns), top + Math.floor(pixel / columns));
      const first = Math.floor(index / stride) * pixelsOf(geometry);
      const value = radius <= maskRadius ? slices[first + pixel] : 0;
      if (encoding.type === 'float32') return value;
      const highest = 256 ** bytesPerSample(encoding.type) - 1;
      return Math.round(
        clamp((value - encoding.low) / (encoding.high - encoding.low), 0, 1) * highest,
      );
    };
  },
};
