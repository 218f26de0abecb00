import { bytesPerSample, sampleTypeCode, type SampleType } from '../../../main/common/samples.js';
import { onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';
import { exampleCounts, exampleFrames, sampleCount, type Frames } from './frames.js';

export interface AverageProblem {
  readonly shape: Frames;
  readonly type: SampleType;
  /** Which of the reference images these frames belong to. */
  readonly image: number;
  /** Where they lie among all the frames of that image. */
  readonly firstFrame: number;
  readonly allFrames: number;
}

/** Darks or flats to their mean, over as many calls as the frames take to arrive. */
export const averageKernel: Kernel<AverageProblem> = {
  name: 'average',
  unit: 'samples',

  variants: onlyVariant('in-order', 1e-6, ({ shape, type, image, firstFrame, allFrames }) => {
    const { frames } = shape;
    const pixels = shape.width * shape.rows;
    const divisor = firstFrame + frames === allFrames ? allFrames : 1;
    return {
      passes: [
        {
          shader: 'tomo/average.wgsl',
          constants: { SAMPLE_TYPE: sampleTypeCode(type) },
          params: { pixels, frames, image, begins: Number(firstFrame === 0), divisor },
          ...threadPerItem(pixels, 4 * frames),
        },
      ],
    };
  }),

  output: ({ shape, image }) => ({
    name: 'references',
    type: 'float32',
    length: (image + 1) * shape.width * shape.rows,
  }),

  inputTypes: ({ type }) => ({ counts: type }),

  work({ shape, type }) {
    const items = sampleCount(shape);
    return { items, bytes: items * bytesPerSample(type), operations: items };
  },

  example(size) {
    const shape = exampleFrames(size);
    return {
      problem: { shape, type: 'uint16', image: 0, firstFrame: 0, allFrames: shape.frames },
      inputs: { counts: exampleCounts(shape) },
    };
  },

  twin({ shape, allFrames }, { counts }) {
    const pixels = shape.width * shape.rows;
    return (pixel) => {
      let sum = 0;
      for (let frame = 0; frame < shape.frames; frame++) sum += counts[frame * pixels + pixel];
      return shape.frames === allFrames ? sum / allFrames : sum;
    };
  },
};
