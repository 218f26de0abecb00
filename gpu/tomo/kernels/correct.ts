import { sumOf } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import { bytesPerSample, sampleTypeCode, type SampleType } from '../../../main/common/samples.js';
import { onlyVariant, threadPerItem, type Inputs, type Kernel } from '../../core/kernel.js';
import { exampleCounts, exampleFrames, locate, sampleCount, type Frames } from './frames.js';

/** These two are as in correct.wgsl. */
const REPAIR_REACH = 4;
const LARGEST_VALUE = 1e20;

export interface CorrectProblem {
  readonly shape: Frames;
  readonly type: SampleType;
  /** The first of these frames among the scan's projections. */
  readonly firstFrame: number;
  /** For each of the scan's projections, its place between the flat series. */
  readonly flatPositions: Float32Array;
  readonly mustBePositive: boolean;
}

interface Reading {
  readonly value: number;
  readonly usable: boolean;
}

function readingOf(problem: CorrectProblem, inputs: Inputs, index: number): Reading {
  const { shape, firstFrame, flatPositions, mustBePositive } = problem;
  const pixels = shape.width * shape.rows;
  const reference = (image: number): number => inputs.references[image * pixels + (index % pixels)];
  const position = flatPositions[firstFrame + Math.floor(index / pixels)];
  const before = reference(1 + Math.floor(position));
  const after = reference(1 + Math.ceil(position));
  const beam = before + (position % 1) * (after - before) - reference(0);
  const value = (inputs.counts[index] - reference(0)) / beam;
  if (!(Number.isFinite(beam) && beam > 0 && Math.abs(value) <= LARGEST_VALUE)) {
    return { value: Number(mustBePositive), usable: false };
  }
  return mustBePositive && value <= 0 ? { value: 0, usable: false } : { value, usable: true };
}

/** Counts to transmission, with unusable pixels repaired and counted in `defectsInRow`. */
export const correctKernel: Kernel<CorrectProblem> = {
  name: 'correct',
  unit: 'samples',

  variants: onlyVariant('per-pixel', 1e-6, (problem) => {
    const { shape, type, firstFrame, flatPositions, mustBePositive } = problem;
    return {
      tables: { flatPositions },
      passes: [
        {
          shader: 'tomo/correct.wgsl',
          constants: { SAMPLE_TYPE: sampleTypeCode(type) },
          params: { ...shape, firstFrame, mustBePositive: Number(mustBePositive) },
          ...threadPerItem(sampleCount(shape), 32),
        },
      ],
    };
  }),

  output: ({ shape }) => ({ name: 'corrected', type: 'float32', length: sampleCount(shape) }),

  inputTypes: ({ type }) => ({ counts: type }),

  work({ shape, type }) {
    const items = sampleCount(shape);
    return { items, bytes: items * (bytesPerSample(type) + 4), operations: 6 * items };
  },

  example(size) {
    const shape = exampleFrames(size);
    const pixels = shape.width * shape.rows;
    const references = noise(3 * pixels, 20000, 22000, size);
    references.set(noise(pixels, 90, 110, size + 1));
    const flatPositions = noise(shape.frames, 0, 1, size + 2);
    return {
      problem: { shape, type: 'uint16', firstFrame: 0, flatPositions, mustBePositive: true },
      inputs: {
        counts: exampleCounts(shape),
        references,
        defectsInRow: new Uint32Array(shape.rows),
      },
    };
  },

  twin: (problem, inputs) => (index) => {
    const own = readingOf(problem, inputs, index);
    if (own.usable) return own.value;
    const { column } = locate(problem.shape, index);
    for (let distance = 1; distance <= REPAIR_REACH; distance++) {
      const values = [-distance, distance]
        .filter((offset) => column + offset >= 0 && column + offset < problem.shape.width)
        .map((offset) => readingOf(problem, inputs, index + offset))
        .flatMap(({ usable, value }) => (usable ? [value] : []));
      if (values.length > 0) return sumOf(values) / values.length;
    }
    return own.value;
  },
};
