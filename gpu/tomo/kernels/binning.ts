import { onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';
import {
  exampleFrames,
  exampleTransmission,
  indexOf,
  locate,
  sampleCount,
  type Frames,
} from './frames.js';

export interface BinningProblem {
  readonly shape: Frames;
  readonly factor: number;
  /** The input row at which the first bin begins. */
  readonly firstRow: number;
  readonly binnedRows: number;
}

/** Columns that do not fill a bin are dropped. */
export function binnedShape({ shape, factor, binnedRows }: BinningProblem): Frames {
  return { width: Math.floor(shape.width / factor), rows: binnedRows, frames: shape.frames };
}

/** Averages `factor` x `factor` pixels of each projection. */
export const binningKernel: Kernel<BinningProblem> = {
  name: 'bin',
  unit: 'samples',

  variants: onlyVariant('per-pixel', 1e-6, (problem) => {
    const { shape, factor, firstRow, binnedRows } = problem;
    return {
      passes: [
        {
          shader: 'tomo/binning.wgsl',
          params: { ...shape, factor, firstRow, binnedRows },
          ...threadPerItem(sampleCount(binnedShape(problem)), 4 * factor * factor),
        },
      ],
    };
  }),

  output: (problem) => ({
    name: 'binned',
    type: 'float32',
    length: sampleCount(binnedShape(problem)),
  }),

  work(problem) {
    const items = sampleCount(problem.shape);
    return { items, bytes: 4 * (items + sampleCount(binnedShape(problem))), operations: items };
  },

  example(size) {
    const shape = exampleFrames(size);
    return {
      problem: { shape, factor: 2, firstRow: 1, binnedRows: Math.floor((shape.rows - 1) / 2) },
      inputs: { projections: exampleTransmission(shape) },
    };
  },

  twin(problem, { projections }) {
    const { shape, factor, firstRow } = problem;
    return (index) => {
      const { frame, row, column } = locate(binnedShape(problem), index);
      const corner = indexOf(shape, frame, firstRow + row * factor, column * factor);
      let sum = 0;
      for (let y = 0; y < factor; y++) {
        for (let x = 0; x < factor; x++) sum += projections[corner + y * shape.width + x];
      }
      return sum / factor ** 2;
    };
  },
};
