import { indicesOf, sumOf } from '../../../main/common/numbers.js';
import { sampleTypeCode } from '../../../main/common/samples.js';
import {
  ITEM_THREADS,
  onlyVariant,
  threadPerItem,
  type Inputs,
  type Kernel,
} from '../../core/kernel.js';
import {
  batchBytes,
  batchParams,
  isValid,
  NO_RING,
  strideOf,
  type Batch,
  type ValidRange,
} from './batch.js';
import { EXAMPLE_VALID, exampleBatch, exampleBins, exampleFrame, exampleMap } from './examples.js';
import { BIN_FIELDS, BIN_FLOATS } from './gather.js';
import { allowedDeviation } from './outlier.js';

/** As in strong.wgsl. */
const PIXELS_EACH = 8;

/** What a pixel must pass to be part of a spot. */
export interface StrongTests {
  /** The least signal. */
  readonly threshold: number;
  /** Sigmas above its ring's background. */
  readonly cutoff?: number;
  /** What one photon adds to a pixel; by default 1. */
  readonly gain?: number;
  /** Sigmas above the other pixels of a square around it. */
  readonly window?: { readonly signalToNoise: number; readonly radius: number };
}

export interface StrongProblem extends Batch, StrongTests {
  readonly width: number;
  readonly bins: number;
  readonly valid: ValidRange;
  readonly hasDarks: boolean;
}

export function markWords({ frames, pixels }: Batch): number {
  return (frames * strideOf(pixels)) / 32;
}

function strongTest(
  problem: StrongProblem,
  inputs: Inputs,
  frame: number,
): (pixel: number) => boolean {
  const { frames, rings, norms, darks, bins } = inputs;
  const { width, pixels, threshold, cutoff, window } = problem;
  const valueAt = (pixel: number): number => frames[frame * strideOf(pixels) + pixel];
  const signalAt = (pixel: number): number =>
    valueAt(pixel) - (problem.hasDarks ? darks[pixel] : 0);
  const counts = (pixel: number): boolean =>
    rings[pixel] !== NO_RING && isValid(valueAt(pixel), problem.valid);

  const exceedsRing = (pixel: number): boolean => {
    if (cutoff === undefined) return true;
    const bin = (frame * problem.bins + rings[pixel]) * BIN_FLOATS;
    const background = bins[bin + BIN_FIELDS.mean] * norms[pixel];
    const spread = bins[bin + BIN_FIELDS.spread] * norms[pixel];
    return (
      signalAt(pixel) - background > allowedDeviation(background, spread, cutoff, problem.gain)
    );
  };
  const exceedsWindow = (pixel: number): boolean => {
    if (!window) return true;
    const around = (middle: number, length: number): number[] =>
      indicesOf({
        start: Math.max(middle - window.radius, 0),
        end: Math.min(middle + window.radius + 1, length),
      });
    const others = around(Math.floor(pixel / width), pixels / width)
      .flatMap((row) => around(pixel % width, width).map((column) => row * width + column))
      .filter((other) => other !== pixel && counts(other))
      .map(signalAt);
    const mean = sumOf(others) / others.length;
    const variance = sumOf(others.map((signal) => (signal - mean) ** 2)) / others.length;
    return signalAt(pixel) - mean > window.signalToNoise * Math.sqrt(variance);
  };
  return (pixel) =>
    counts(pixel) && signalAt(pixel) >= threshold && exceedsRing(pixel) && exceedsWindow(pixel);
}

/** Frames to one bit a pixel: whether it may be part of a spot. */
export const strongKernel: Kernel<StrongProblem> = {
  name: 'strong-pixels',
  unit: 'pixels',
  checkedOutputs: 2 ** 16,

  variants: onlyVariant('cheap-tests-first', 0, (problem) => {
    const { frames, pixels, width, bins, hasDarks, threshold, cutoff, window } = problem;
    const { signalToNoise = 0, radius = 0 } = window ?? {};
    const testsRing = cutoff !== undefined;
    const common = {
      shader: 'diffraction/strong.wgsl' as const,
      constants: {
        SAMPLE_TYPE: sampleTypeCode(problem.type),
        HAS_DARKS: Number(hasDarks),
        TESTS_RING: Number(testsRing),
        TESTS_WINDOW: Number(window !== undefined),
      },
      params: {
        ...batchParams(problem, problem.valid),
        width,
        height: pixels / width,
        frames,
        bins,
        threshold,
        cutoff: cutoff ?? 0,
        gain: problem.gain ?? 1,
        signalToNoise,
        radius,
      },
    };
    const padded = frames * strideOf(pixels);
    return {
      passes: [
        { ...common, entry: 'clear', ...threadPerItem(markWords(problem), 1) },
        {
          ...common,
          // What is not read must still be bound.
          bind: {
            darks: hasDarks ? 'darks' : 'rings',
            ...(testsRing ? {} : { norms: 'rings', bins: 'rings' }),
          },
          workgroups: padded / (PIXELS_EACH * ITEM_THREADS),
          operations: padded * 20 * (2 * radius + 1) ** 2,
        },
      ],
    };
  }),

  output: (problem) => ({ name: 'marks', type: 'uint32', length: markWords(problem) }),

  inputTypes: ({ type }) => ({ frames: type, rings: 'uint16' }),

  work(problem) {
    const items = problem.frames * problem.pixels;
    return { items, bytes: batchBytes(problem) + items / 8, operations: items };
  },

  example(size) {
    const { rings = new Uint16Array(), norms } = exampleMap(size, { rings: true, lists: false });
    const bins = new Float32Array(exampleBins(size) * BIN_FLOATS);
    for (let bin = 0; bin < bins.length; bin += BIN_FLOATS) {
      bins[bin + BIN_FIELDS.mean] = 40;
      bins[bin + BIN_FIELDS.spread] = 6;
    }
    const detector = {
      width: size,
      bins: exampleBins(size),
      valid: EXAMPLE_VALID,
      hasDarks: false,
    };
    return {
      problem: { ...exampleBatch(size), ...detector, threshold: 4, cutoff: 5 },
      inputs: { frames: exampleFrame(size, true), rings, norms, bins },
    };
  },

  twin(problem, inputs) {
    const frameWords = strideOf(problem.pixels) / 32;
    return (index) => {
      const isStrong = strongTest(problem, inputs, Math.floor(index / frameWords));
      let word = 0;
      for (let bit = 0; bit < 32; bit++) {
        if (isStrong(32 * (index % frameWords) + bit)) word += 2 ** bit;
      }
      return word;
    };
  },
};
