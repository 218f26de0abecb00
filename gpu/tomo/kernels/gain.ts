import { noise } from '../../../main/common/random.js';
import { onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';
import { exampleFrames, exampleTransmission, locate, sampleCount, type Frames } from './frames.js';

export interface GainProblem {
  readonly shape: Frames;
  /** The first of these frames among the scan's projections. */
  readonly firstFrame: number;
  /** For each of the scan's projections. */
  readonly gains: Float32Array;
}

/** Multiplies each projection's transmission by a factor, which makes up for a changing beam. */
export const gainKernel: Kernel<GainProblem> = {
  name: 'gain',
  unit: 'samples',

  variants: onlyVariant('per-pixel', 1e-6, ({ shape, firstFrame, gains }) => ({
    tables: { gains },
    passes: [
      {
        shader: 'tomo/gain.wgsl',
        params: { ...shape, firstFrame },
        ...threadPerItem(sampleCount(shape), 8),
      },
    ],
  })),

  output: ({ shape }) => ({ name: 'normalized', type: 'float32', length: sampleCount(shape) }),

  work({ shape }) {
    const items = sampleCount(shape);
    return { items, bytes: 8 * items, operations: items };
  },

  example(size) {
    const shape = exampleFrames(size);
    return {
      problem: { shape, firstFrame: 1, gains: noise(shape.frames + 1, 0.5, 2, size) },
      inputs: { projections: exampleTransmission(shape) },
    };
  },

  twin:
    ({ shape, firstFrame, gains }, { projections }) =>
    (index) =>
      gains[firstFrame + locate(shape, index).frame] * projections[index],
};
