import { halved, stackBytes, type StackShape } from '../../../main/common/frame-source.js';
import { divideUp } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import { bytesPerSample } from '../../../main/common/samples.js';
import { onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';

const EXAMPLE_SLICES = 4;

function voxelsIn({ frames, height, width }: StackShape): number {
  return frames * height * width;
}

/** The next level of a multiscale volume: means of 2 x 2 x 2 voxels, in the voxels' own type. */
export const halveKernel: Kernel<StackShape> = {
  name: 'halve',
  unit: 'voxels',

  variants: onlyVariant('per-word', 1e-6, (shape) => ({
    passes: [
      {
        shader: 'tomo/halve.wgsl',
        constants: {
          BITS: 8 * bytesPerSample(shape.type),
          IS_FLOAT: Number(shape.type === 'float32'),
          IS_SIGNED: Number(shape.type.startsWith('int')),
        },
        params: { extent: [shape.width, shape.height, shape.frames] },
        ...threadPerItem(divideUp(stackBytes(halved(shape)), 4), 256),
      },
    ],
  })),

  output: (shape) => ({ name: 'halved', type: shape.type, length: voxelsIn(halved(shape)) }),

  inputTypes: ({ type }) => ({ voxels: type }),

  work(shape) {
    const items = voxelsIn(shape);
    return { items, bytes: stackBytes(shape) + stackBytes(halved(shape)), operations: 2 * items };
  },

  example(size) {
    const problem = { frames: EXAMPLE_SLICES, height: size, width: size, type: 'float32' } as const;
    return { problem, inputs: { voxels: noise(voxelsIn(problem), -0.5, 1, size) } };
  },

  twin(shape, { voxels }) {
    const { height, width } = halved(shape);
    const pairAt = (place: number, length: number): number[] =>
      2 * place + 1 < length ? [2 * place, 2 * place + 1] : [2 * place];
    return (index) => {
      let [sum, count] = [0, 0];
      for (const slice of pairAt(Math.floor(index / (height * width)), shape.frames)) {
        for (const row of pairAt(Math.floor(index / width) % height, shape.height)) {
          for (const column of pairAt(index % width, shape.width)) {
            sum += voxels[(slice * shape.height + row) * shape.width + column];
            count++;
          }
        }
      }
      return shape.type === 'float32' ? sum / count : Math.floor(sum / count + 0.5);
    };
  },
};
