import { clamp, divideUp, roundUp } from '../../../main/common/numbers.js';
import { bytesPerSample, sampleTypeCode } from '../../../main/common/samples.js';
import type { DeviceInfo } from '../../core/device-info.js';
import { threadPerItem, type Kernel, type Variant } from '../../core/kernel.js';
import type { ShaderName } from '../../core/shader-source.js';
import {
  batchBytes,
  extremesOf,
  NO_RING,
  NORM_UNITS,
  STRIDE_UNIT,
  strideOf,
  type Batch,
} from './batch.js';
import {
  EXAMPLE_VALID,
  exampleBatch,
  exampleBins,
  exampleFrame,
  exampleMap,
  repeatedFrame,
} from './examples.js';

/** The sums of a ring, and the unit of a normalisation, as in ring_sums.wgsl. */
export const RING_FIELDS = { signal: 0, zeros: 1, lostPixels: 2, lostNorm: 3 };
const FIELD_COUNT = 4;

/** What fits the 32 KiB of workgroup memory that every device is asked to have. */
export const MAX_RING_BINS = 2048;

/** One shader serves for so many numbers of rings, so that a change of bins seldom waits for the compiler. */
export const BINS_UNIT = 512;
/** As in queued.wgsl, with its counter. */
const QUEUE_BYTES = 4096 + 32;

const MAX_SPAN = 65536;
/** Enough threads to fill a large card. In few, large workgroups, merging their sums costs least. */
const WANTED_THREADS = 2 ** 18;
const MAX_WORKGROUP_THREADS = 1024;

export interface IntegrateProblem extends Batch {
  readonly bins: number;
  /** Values from 0 to this are valid. */
  readonly highest: number;
}

/** Of one frame. They are laid out as [field][ring][low word, high word]. */
export function ringWords(bins: number): number {
  return 2 * FIELD_COUNT * bins;
}

export function ringSum(words: Uint32Array, bins: number, field: number, ring: number): number {
  const low = 2 * (field * bins + ring);
  return words[low] + 2 ** 32 * words[low + 1];
}

interface Room {
  /** The workgroup memory that it takes besides the sums. */
  readonly ownBytes?: number;
  /** It is compiled for a multiple of so many rings. */
  readonly binsUnit?: number;
}

const TUNED_THREADS = [32, 64, 128, 192, 256, 384, 512, 768, 1024];

function mostThreads({ limits }: DeviceInfo): number {
  return Math.min(
    limits.maxComputeInvocationsPerWorkgroup,
    limits.maxComputeWorkgroupSizeX,
    MAX_WORKGROUP_THREADS,
  );
}

export function ringVariant(
  name: string,
  shader: ShaderName,
  { ownBytes = 0, binsUnit = 1 }: Room = {},
): Variant<IntegrateProblem> {
  return {
    name,
    tolerance: 0,
    supports: ({ limits }, { bins }) =>
      4 * FIELD_COUNT * roundUp(bins, binsUnit) + ownBytes <= limits.maxComputeWorkgroupStorageSize,
    // Every loop strides by THREADS over a span that the host has set.
    tunable: (device) => ({
      THREADS: TUNED_THREADS.filter((count) => count <= mostThreads(device)),
    }),
    plan({ frames, pixels, type, bins, highest }, device) {
      const threads = mostThreads(device);
      const stride = strideOf(pixels);
      const even = roundUp((frames * stride * threads) / WANTED_THREADS, STRIDE_UNIT);
      const span = clamp(even, STRIDE_UNIT, MAX_SPAN);
      const common = {
        shader,
        constants: {
          SAMPLE_TYPE: sampleTypeCode(type),
          BINS: roundUp(bins, binsUnit),
          THREADS: threads,
        },
        params: { bins, frames, stride, span, highest: Math.min(highest, extremesOf(type)[1]) },
      };
      return {
        passes: [
          { ...common, entry: 'clear', ...threadPerItem(frames * ringWords(bins), 1) },
          {
            ...common,
            bind: { ringQuads: 'rings', quads8: 'frames', quads16: 'frames', quads32: 'frames' },
            workgroups: frames * divideUp(stride, span),
            operations: 20 * frames * stride,
          },
        ],
      };
    },
  };
}

/** Integer frames to exact sums by ring, without pixel splitting. */
export const integrateKernel: Kernel<IntegrateProblem> = {
  name: 'integrate',
  unit: 'pixels',
  checkedOutputs: Infinity,
  softwareVariant: 'plain-first',

  variants: [
    ringVariant('queued', 'diffraction/integrate/queued.wgsl', {
      ownBytes: QUEUE_BYTES,
      binsUnit: BINS_UNIT,
    }),
    ringVariant('plain-first', 'diffraction/integrate/plain_first.wgsl'),
    ringVariant('ring-runs', 'diffraction/integrate/ring_runs.wgsl'),
    ringVariant('per-pixel-atomics', 'diffraction/integrate/per_pixel_atomics.wgsl'),
  ],

  output: ({ frames, bins }) => ({
    name: 'sums',
    type: 'uint32',
    length: frames * ringWords(bins),
  }),

  inputTypes: ({ type }) => ({ frames: type, rings: 'uint16' }),
  sizeOf: ({ pixels }) => Math.sqrt(pixels),
  inBatch: repeatedFrame,

  work(problem) {
    const items = problem.frames * problem.pixels;
    const bytes = batchBytes(problem) + bytesPerSample('uint16') * problem.pixels;
    return { items, bytes, operations: items };
  },

  example(size) {
    const { rings = new Uint16Array(), norms } = exampleMap(size, { rings: true, lists: false });
    return {
      problem: { ...exampleBatch(size), bins: exampleBins(size), highest: EXAMPLE_VALID.highest },
      inputs: { frames: exampleFrame(size, false), rings, norms },
    };
  },

  twin({ frames: frameCount, pixels, bins, highest }, { frames, rings, norms }) {
    const words = new Float64Array(frameCount * ringWords(bins));
    for (let frame = 0; frame < frameCount; frame++) {
      const add = (field: number, ring: number, amount: number): void => {
        const low = frame * ringWords(bins) + 2 * (field * bins + ring);
        const sum = words[low] + amount;
        words[low] = sum >>> 0;
        words[low + 1] += Math.floor(sum / 2 ** 32);
      };
      for (let pixel = 0; pixel < pixels; pixel++) {
        const ring = rings[pixel];
        const value = frames[frame * strideOf(pixels) + pixel];
        if (ring === NO_RING) continue;
        if (value < 0 || value > highest) {
          add(RING_FIELDS.lostPixels, ring, 1);
          add(RING_FIELDS.lostNorm, ring, Math.floor(norms[pixel] * NORM_UNITS));
        } else {
          add(RING_FIELDS.signal, ring, value);
          add(RING_FIELDS.zeros, ring, Number(value === 0));
        }
      }
    }
    return (index) => words[index];
  },
};
