// The kernels of total variation, and those between the layout of iterations and the others'.
import { divideUp, nextPowerOfTwo } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import {
  keepingLatest,
  memoized,
  onlyVariant,
  threadPerItem,
  type Example,
  type Inputs,
  type Kernel,
  type Plan,
  type Work,
} from '../../core/kernel.js';
import { applyGain, inverseFft, spectrumOf } from '../../fft/host-fft.js';
import { fftConstants, fftOperations, MIN_FFT_LENGTH } from '../../fft/workgroup-fft.js';
import type { Region } from '../geometry.js';
import { rampResponse } from '../ramp.js';

/** As in smooth.wgsl. */
const STEP = 0.2;

export interface SmoothProblem {
  readonly size: number;
  readonly quads: number;
  readonly floor: number;
  readonly weighting: readonly [number, number];
}

/** The ramp times `gain`, but no more than `most`. */
export interface CappedRamp {
  readonly width: number;
  readonly gain: number;
  readonly most: number;
}

export interface SharpenProblem {
  readonly ramp: CappedRamp;
  /** Of four slices each. */
  readonly lines: number;
}

export interface JoinProblem {
  readonly samples: number;
  readonly firstPair: number;
  readonly rows: number;
  readonly firstQuad: number;
}

export interface CropProblem {
  readonly size: number;
  readonly region: Region;
  readonly firstSlice: number;
  readonly count: number;
  readonly together: 1 | 4;
}

function streaming(items: number, floatsEach: number): Work {
  return { items, bytes: 4 * floatsEach * items, operations: 4 * floatsEach * items };
}

function smoothing(entry: string): (problem: SmoothProblem) => Plan {
  return (problem) => ({
    passes: [
      {
        shader: 'tomo/iterate/smooth.wgsl',
        entry,
        params: { ...problem },
        ...threadPerItem(problem.quads * problem.size ** 2, 200),
      },
    ],
  });
}

function smoothExample(size: number): Example<SmoothProblem> {
  const [squares, roughness] = [1, 2].map((seed) => noise(4, 1, 2, seed));
  return {
    problem: { size, quads: 1, floor: -0.5, weighting: [0.1, 0.05] },
    inputs: {
      images: noise(4 * size ** 2, -1, 1, size),
      flows: noise(8 * size ** 2, -0.2, 0.2, 3),
      squares,
      roughness,
    },
  };
}

function smoothedAt(
  { size, floor }: SmoothProblem,
  { images, flows }: Inputs,
  pixel: number,
  lane: number,
): number {
  const at = 8 * pixel + lane;
  const fromLeft = pixel % size > 0 ? flows[at - 8] : 0;
  const fromAbove = Math.floor(pixel / size) % size > 0 ? flows[at + 4 - 8 * size] : 0;
  return Math.max(
    images[4 * pixel + lane] + flows[at] + flows[at + 4] - fromLeft - fromAbove,
    floor,
  );
}

export const flowKernel: Kernel<SmoothProblem> = {
  name: 'tv-flow',
  unit: 'pixels',
  variants: onlyVariant('per-pixel', 1e-5, smoothing('flow')),
  output: ({ size, quads }) => ({
    name: 'nextFlows',
    type: 'float32',
    length: 8 * quads * size ** 2,
  }),
  work: ({ size, quads }) => streaming(4 * quads * size ** 2, 5),
  example: smoothExample,
  twin: (problem, inputs) => (index) => {
    const { size, weighting } = problem;
    const [pixel, lane] = [Math.floor(index / 8), index % 4];
    const own = smoothedAt(problem, inputs, pixel, lane);
    const flows = [1, size].map((step, axis) =>
      (Math.floor(pixel / step) % size) + 1 < size
        ? inputs.flows[8 * pixel + 4 * axis + lane] +
          STEP * (smoothedAt(problem, inputs, pixel + step, lane) - own)
        : 0,
    );
    const slice = 4 * Math.floor(pixel / size ** 2) + lane;
    const weight =
      weighting[0] * Math.sqrt(inputs.squares[slice]) + weighting[1] * inputs.roughness[slice];
    return flows[(index >> 2) % 2] * Math.min(weight / Math.hypot(...flows), 1);
  },
};

export const smoothKernel: Kernel<SmoothProblem> = {
  name: 'tv-smooth',
  unit: 'pixels',
  variants: onlyVariant('per-pixel', 1e-5, smoothing('apply')),
  output: ({ size, quads }) => ({
    name: 'smoothed',
    type: 'float32',
    length: 4 * quads * size ** 2,
  }),
  work: ({ size, quads }) => streaming(4 * quads * size ** 2, 4),
  example: smoothExample,
  twin: (problem, inputs) => (index) =>
    smoothedAt(problem, inputs, Math.floor(index / 4), index % 4),
};

function paddedLengthOf({ width }: CappedRamp): number {
  return Math.max(nextPowerOfTwo(2 * width), MIN_FFT_LENGTH);
}

export const gainsOf = memoized((ramp: CappedRamp) =>
  rampResponse(paddedLengthOf(ramp), 'ramlak').map((own) => Math.min(ramp.gain * own, ramp.most)),
);
const responseTable = memoized((ramp: CappedRamp) =>
  Float32Array.from(gainsOf(ramp), (gain) => gain / paddedLengthOf(ramp)),
);

export const sharpenKernel: Kernel<SharpenProblem> = {
  name: 'sharpen',
  unit: 'samples',
  variants: onlyVariant('fused-fft', 1e-5, (problem, device) => ({
    tables: { response: responseTable(problem.ramp) },
    passes: [
      {
        shader: 'tomo/iterate/sharpen.wgsl',
        constants: fftConstants(paddedLengthOf(problem.ramp), device),
        params: { width: problem.ramp.width },
        workgroups: 2 * problem.lines,
        operations: sharpenKernel.work(problem).operations,
      },
    ],
  })),
  output: ({ ramp, lines }) => ({
    name: 'sharpened',
    type: 'float32',
    length: 4 * lines * ramp.width,
  }),
  work: ({ ramp, lines }) => ({
    ...streaming(4 * lines * ramp.width, 2),
    operations: 4 * lines * fftOperations(paddedLengthOf(ramp)),
  }),
  example: (size) => ({
    problem: { ramp: { width: size, gain: 2, most: 0.6 }, lines: size },
    inputs: { rows: noise(4 * size ** 2, -1, 1, size) },
  }),
  twin({ ramp }, { rows }) {
    const { width } = ramp;
    const filtered = keepingLatest((line) =>
      [0, 1, 2, 3].map((lane) => {
        const padded = new Float64Array(paddedLengthOf(ramp)).map((_, at) =>
          at < width ? rows[4 * (line * width + at) + lane] : 0,
        );
        const spectrum = spectrumOf(padded);
        applyGain(spectrum, (frequency) => gainsOf(ramp)[frequency]);
        inverseFft(spectrum);
        return spectrum.real;
      }),
    );
    return (index) =>
      filtered(Math.floor(index / (4 * width)))[index % 4][Math.floor(index / 4) % width];
  },
};

export const joinKernel: Kernel<JoinProblem> = {
  name: 'join',
  unit: 'samples',
  variants: onlyVariant('per-element', 1e-7, (problem) => ({
    passes: [
      {
        shader: 'tomo/iterate/layout.wgsl',
        entry: 'join',
        params: { ...problem },
        ...threadPerItem(divideUp(problem.rows, 4) * problem.samples, 32),
      },
    ],
  })),
  output: ({ samples, rows, firstQuad }) => ({
    name: 'joined',
    type: 'float32',
    length: 4 * samples * (firstQuad + divideUp(rows, 4)),
  }),
  work: ({ samples, rows }) => streaming(samples * rows, 2),
  example: (size) => ({
    problem: { samples: size ** 2, firstPair: 1, rows: 5, firstQuad: 0 },
    inputs: { sinograms: noise(8 * size ** 2, -1, 1, size) },
  }),
  twin:
    ({ samples, firstPair, rows, firstQuad }, { sinograms }) =>
    (index) => {
      const element = Math.floor(index / 4);
      const row = 4 * (Math.floor(element / samples) - firstQuad) + (index % 4);
      return row < rows
        ? sinograms[2 * ((firstPair + (row >> 1)) * samples + (element % samples)) + (row % 2)]
        : 0;
    },
};

export const cropKernel: Kernel<CropProblem> = {
  name: 'crop',
  unit: 'pixels',
  variants: onlyVariant(
    'per-pixel',
    1e-7,
    ({ region: { left, top, columns, rows }, ...params }) => ({
      passes: [
        {
          shader: 'tomo/iterate/layout.wgsl',
          entry: 'crop',
          params: { ...params, extent: [columns, rows], corner: [left, top] },
          ...threadPerItem(params.count * columns * rows, 32),
        },
      ],
    }),
  ),
  output: ({ region, count }) => ({
    name: 'slices',
    type: 'float32',
    length: count * region.columns * region.rows,
  }),
  work: ({ region, count }) => streaming(count * region.columns * region.rows, 2),
  example: (size) => ({
    problem: {
      size,
      region: { left: 1, top: 2, columns: size - 2, rows: size - 3 },
      firstSlice: 1,
      count: 6,
      together: 4,
    },
    inputs: { images: noise(8 * size ** 2, -1, 1, size) },
  }),
  twin:
    ({ size, region: { left, top, columns, rows }, firstSlice, together }, { images }) =>
    (index) => {
      const row = Math.floor(index / columns);
      const slice = firstSlice + Math.floor(row / rows);
      const element =
        (Math.floor(slice / together) * size + top + (row % rows)) * size +
        left +
        (index % columns);
      return images[element * together + (slice % together)];
    },
};
