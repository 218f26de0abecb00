// The two kernels that find what a device can do at best.
import { roundUp } from '../../main/common/numbers.js';
import { noise } from '../../main/common/random.js';
import type { Gpu } from '../core/device.js';
import { withExecutor } from '../core/executor.js';
import { ITEM_THREADS, onlyVariant, threadPerItem, type Kernel } from '../core/kernel.js';
import { Trial } from '../core/trial.js';

/** As in multiply_add.wgsl. */
const STEPS = 256;
const CHAINS = 16;
const RECURRENCE = { factor: 1 - 2 ** -10, term: 0.25 };

/** The copy then moves 128 MiB each way on a card, which is more than its cache holds. */
const SIZES = { hardware: 2048, software: 128 };

interface Count {
  readonly length: number;
}

export const copyKernel: Kernel<Count> = {
  name: 'copy',
  unit: 'floats',
  variants: onlyVariant('vectors', 0, ({ length }) => ({
    passes: [{ shader: 'lab/copy.wgsl', ...threadPerItem(length / 4, 8) }],
  })),
  output: ({ length }) => ({ name: 'copy', type: 'float32', length }),
  work: ({ length }) => ({ items: length, bytes: 8 * length, operations: 0 }),
  example(size) {
    const length = roundUp(8 * size * size, 4 * ITEM_THREADS);
    return { problem: { length }, inputs: { source: noise(length, -1, 1, size) } };
  },
  twin:
    (_, { source }) =>
    (index) =>
      source[index],
};

export const multiplyAddKernel: Kernel<Count> = {
  name: 'multiply-add',
  unit: 'operations',
  variants: onlyVariant('sixteen-chains', 1e-5, ({ length }) => ({
    passes: [
      {
        shader: 'lab/multiply_add.wgsl',
        params: RECURRENCE,
        ...threadPerItem(length, 2 * STEPS * CHAINS),
      },
    ],
  })),
  output: ({ length }) => ({ name: 'totals', type: 'float32', length }),
  work({ length }) {
    const operations = 2 * STEPS * CHAINS * length;
    return { items: operations, bytes: 4 * length, operations };
  },
  example: (size) => ({
    problem: { length: roundUp((size * size) / 2, ITEM_THREADS) },
    inputs: {},
  }),
  twin: () => (index) => {
    const { factor, term } = RECURRENCE;
    const decay = factor ** STEPS;
    const meanStart = (index % 64) + (CHAINS - 1) / 2;
    return CHAINS * (meanStart * decay + (term * (1 - decay)) / (1 - factor));
  },
};

export interface Ceilings {
  /** Read and written together. */
  readonly bytesPerSecond: number;
  /** In float32; a multiply-add counts as two. */
  readonly operationsPerSecond: number;
}

const measured = new WeakMap<Gpu, Ceilings>();

/** Measured once for each device that is opened. */
export async function ceilingsOf(gpu: Gpu, signal?: AbortSignal): Promise<Ceilings> {
  const rate = (kernel: Kernel<Count>, what: 'bytes' | 'operations'): Promise<number> =>
    withExecutor(gpu, signal, async (executor) => {
      const example = kernel.example(SIZES[gpu.info.software ? 'software' : 'hardware']);
      const trial = await Trial.prepare(executor, kernel, example);
      return (
        (1000 * kernel.work(example.problem)[what]) / (await trial.milliseconds(kernel.variants[0]))
      );
    });
  const ceilings = measured.get(gpu) ?? {
    bytesPerSecond: await rate(copyKernel, 'bytes'),
    operationsPerSecond: await rate(multiplyAddKernel, 'operations'),
  };
  measured.set(gpu, ceilings);
  return ceilings;
}
