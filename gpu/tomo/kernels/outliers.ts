import { clamp, median } from '../../../main/common/numbers.js';
import { onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';
import {
  exampleFrames,
  exampleTransmission,
  indexOf,
  locate,
  sampleCount,
  type Frames,
} from './frames.js';

export interface OutlierProblem {
  readonly shape: Frames;
  readonly threshold: number;
}

const OPERATIONS_EACH = 100;

/** Replaces pixels that stand out from their 3 x 3 neighbourhood by its median. */
export const outlierKernel: Kernel<OutlierProblem> = {
  name: 'outliers',
  unit: 'samples',

  variants: onlyVariant('median-3x3', 1e-6, ({ shape, threshold }) => ({
    passes: [
      {
        shader: 'tomo/outliers.wgsl',
        constants: { MEDIAN_COUNT: 9 },
        params: { ...shape, threshold },
        ...threadPerItem(sampleCount(shape), OPERATIONS_EACH),
      },
    ],
  })),

  output: ({ shape }) => ({ name: 'despeckled', type: 'float32', length: sampleCount(shape) }),

  work({ shape }) {
    const items = sampleCount(shape);
    return { items, bytes: 8 * items, operations: OPERATIONS_EACH * items };
  },

  example(size) {
    const shape = exampleFrames(size);
    return {
      problem: { shape, threshold: 0.25 },
      inputs: { projections: exampleTransmission(shape) },
    };
  },

  twin({ shape, threshold }, { projections }) {
    return (index) => {
      const { frame, row, column } = locate(shape, index);
      const rows = [row - 1, row, row + 1].map((at) => clamp(at, 0, shape.rows - 1));
      const columns = [column - 1, column, column + 1].map((at) => clamp(at, 0, shape.width - 1));
      const usual = median(
        rows.flatMap((y) => columns.map((x) => projections[indexOf(shape, frame, y, x)])),
      );
      return Math.abs(projections[index] - usual) > threshold ? usual : projections[index];
    };
  },
};
