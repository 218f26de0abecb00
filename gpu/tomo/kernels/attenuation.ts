import { divideUp } from '../../../main/common/numbers.js';
import { onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';
import { exampleFrames, exampleTransmission, indexOf, type Frames } from './frames.js';

/** As in attenuation.wgsl. */
export const LEAST_TRANSMISSION = 1e-6;

export interface AttenuationProblem {
  readonly shape: Frames;
  /** The rows from `firstRow` on become `pairs` pairs of sinograms. */
  readonly firstRow: number;
  readonly pairs: number;
  /** The sinograms' height, and where these frames go in it. */
  readonly angles: number;
  readonly firstFrame: number;
  readonly takeLog: boolean;
  /** The factors of the attenuation's first four powers. */
  readonly hardening?: readonly number[];
}

/** Projections to their rows of the sinograms, by way of -log. */
export const attenuationKernel: Kernel<AttenuationProblem> = {
  name: 'attenuation',
  unit: 'samples',

  variants: onlyVariant('per-pair', 1e-5, ({ shape, takeLog, hardening, ...placing }) => ({
    passes: [
      {
        shader: 'tomo/attenuation.wgsl',
        constants: { HARDENS: Number(hardening !== undefined) },
        params: {
          ...shape,
          ...placing,
          takeLog: Number(takeLog),
          hardening: hardening ?? [1, 0, 0, 0],
        },
        ...threadPerItem(placing.pairs * shape.frames * shape.width, 32),
      },
    ],
  })),

  output: ({ shape, pairs, angles }) => ({
    name: 'sinograms',
    type: 'float32',
    length: 2 * pairs * angles * shape.width,
  }),

  work({ shape, pairs }) {
    const items = 2 * pairs * shape.frames * shape.width;
    return { items, bytes: 8 * items, operations: 2 * items };
  },

  example(size) {
    const shape = exampleFrames(size);
    const pairs = divideUp(shape.rows, 2);
    return {
      problem: { shape, firstRow: 0, pairs, angles: shape.frames, firstFrame: 0, takeLog: true },
      inputs: { projections: exampleTransmission(shape) },
    };
  },

  twin({ shape, firstRow, angles, firstFrame, takeLog, hardening = [1] }, { projections }) {
    return (index) => {
      const element = Math.floor(index / 2);
      const line = Math.floor(element / shape.width);
      const row = Math.min(firstRow + 2 * Math.floor(line / angles) + (index % 2), shape.rows - 1);
      const frame = (line % angles) - firstFrame;
      const value = projections[indexOf(shape, frame, row, element % shape.width)];
      const attenuation = takeLog ? -Math.log(Math.max(value, LEAST_TRANSMISSION)) : value;
      return hardening.reduceRight((sum, factor) => (sum + factor) * attenuation, 0);
    };
  },
};
