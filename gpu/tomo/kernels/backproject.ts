import { noise } from '../../../main/common/random.js';
import type { Kernel } from '../../core/kernel.js';
import { exampleGeometry, originOf, pixelsOf, stepOf } from '../geometry.js';
import { BACKPROJECT_VARIANTS, updatesOf, type SliceProblem } from './backproject-variants.js';
import { BATCH_PAIRS } from './padded-row.js';

/** Filtered rows to slices, laid out as [slice][row][column], with linear interpolation. */
export const backprojectKernel: Kernel<SliceProblem> = {
  name: 'backproject',
  unit: 'updates',
  variants: BACKPROJECT_VARIANTS,
  softwareVariant: 'naive',

  output: ({ geometry, pairs }) => ({
    name: 'slices',
    type: 'float32',
    length: 2 * pairs * pixelsOf(geometry),
    image: { height: geometry.region.rows, width: geometry.region.columns },
  }),

  sizeOf: ({ geometry }) => Math.sqrt(pixelsOf(geometry)),

  work(problem) {
    const { geometry, pairs } = problem;
    const updates = updatesOf(problem);
    const bytes = 8 * pairs * (geometry.angles.length * geometry.bins + pixelsOf(geometry));
    return { items: updates, bytes, operations: 4 * updates };
  },

  // Noise without a mean is the hardest input: nothing hides an error of interpolation.
  example(size) {
    const geometry = exampleGeometry(size);
    const filtered = noise(2 * BATCH_PAIRS * size * geometry.bins, -1, 1, size);
    return { problem: { geometry, pairs: BATCH_PAIRS }, inputs: { filtered } };
  },

  twin({ geometry }, { filtered }) {
    const { angles, centers, bins, firstBin, region } = geometry;
    const steps = Array.from(angles, stepOf);
    const [left, top] = originOf(geometry);
    return (index) => {
      const slice = Math.floor(index / pixelsOf(geometry));
      const column = left + (index % region.columns);
      const row = top + (Math.floor(index / region.columns) % region.rows);
      let sum = 0;
      for (let angle = 0; angle < angles.length; angle++) {
        const step = steps[angle];
        const position = centers[angle] - firstBin + column * step[0] + row * step[1];
        const bin = Math.floor(position);
        const at = 2 * ((Math.floor(slice / 2) * angles.length + angle) * bins + bin) + (slice % 2);
        sum += filtered[at] + (position - bin) * (filtered[at + 2] - filtered[at]);
      }
      return sum;
    };
  },
};
