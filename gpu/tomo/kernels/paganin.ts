import {
  clamp,
  divideUp,
  indicesOf,
  nextPowerOfTwo,
  sumOf,
  upTo,
} from '../../../main/common/numbers.js';
import { keepingLatest, onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';
import {
  applyGain,
  fft,
  inverseFft,
  signedFrequency,
  spectrumOf,
  zeroSignal,
} from '../../fft/host-fft.js';
import { fftConstants, fftOperations } from '../../fft/workgroup-fft.js';
import { PaganinFilter } from '../paganin-filter.js';
import {
  exampleFrames,
  exampleTransmission,
  indexOf,
  locate,
  sampleCount,
  type Frames,
} from './frames.js';

export interface PaganinProblem {
  readonly shape: Frames;
  readonly filter: PaganinFilter;
  /** The rows that are wanted; the others only feed them. */
  readonly firstRow: number;
  readonly outputRows: number;
}

function operationsPerSum({ reaches }: PaganinFilter): number {
  return (8 * sumOf(reaches)) / reaches.length;
}

/** One projection through a plain 2-D transform, generously padded; gives each row's values. */
function retrieveWhole(
  { shape, filter }: PaganinProblem,
  projections: ArrayLike<number>,
  frame: number,
): Float64Array[] {
  const width = filter.paddedWidth;
  const height = nextPowerOfTwo(shape.rows + Math.ceil(32 * filter.length) + 64);
  const nearest = (index: number, length: number, period: number): number =>
    index >= length + Math.floor((period - length) / 2) ? 0 : clamp(index, 0, length - 1);

  const rows = indicesOf(upTo(shape.rows)).map((row) => {
    const first = indexOf(shape, frame, row, 0);
    const at = (column: number): number => projections[first + nearest(column, shape.width, width)];
    return spectrumOf(indicesOf(upTo(width)).map(at));
  });
  const sources = indicesOf(upTo(height)).map((row) => rows[nearest(row, shape.rows, height)]);
  const column = zeroSignal(height);
  for (let frequency = 0; frequency < width; frequency++) {
    for (let row = 0; row < height; row++) {
      column.real[row] = sources[row].real[frequency];
      column.imaginary[row] = sources[row].imaginary[frequency];
    }
    const along = signedFrequency(frequency, width) / width;
    fft(column);
    applyGain(column, (down) => filter.gain(along, signedFrequency(down, height) / height));
    inverseFft(column);
    rows.forEach(({ real, imaginary }, row) => {
      real[frequency] = column.real[row];
      imaginary[frequency] = column.imaginary[row];
    });
  }
  rows.forEach(inverseFft);
  return rows.map(({ real }) => real);
}

/** Paganin's single-distance phase retrieval, on transmission. */
export const paganinKernel: Kernel<PaganinProblem> = {
  name: 'paganin',
  unit: 'samples',

  variants: onlyVariant('fft-rows-direct-columns', 1e-4, (problem, device) => {
    const { shape, filter, firstRow, outputRows } = problem;
    const { paddedWidth, taps, reaches } = filter;
    const pairs = divideUp(shape.frames, 2);
    const constants = fftConstants(paddedWidth, device);
    const common = {
      shader: 'tomo/paganin.wgsl',
      constants,
      params: { ...shape, firstRow, outputRows },
    } as const;
    const [inputLines, outputLines] = [pairs * shape.rows, pairs * outputRows];
    return {
      tables: { taps, reaches },
      scratch: { spectra: 8 * inputLines * paddedWidth, smoothed: 8 * outputLines * paddedWidth },
      passes: [
        {
          ...common,
          entry: 'transformRows',
          workgroups: inputLines,
          operations: inputLines * fftOperations(paddedWidth),
        },
        {
          ...common,
          entry: 'convolveColumns',
          ...threadPerItem(outputLines * paddedWidth, operationsPerSum(filter)),
        },
        {
          ...common,
          entry: 'restoreRows',
          constants: { ...constants, INVERSE: 1 },
          workgroups: outputLines,
          operations: outputLines * fftOperations(paddedWidth),
        },
      ],
    };
  }),

  output: ({ shape, outputRows }) => ({
    name: 'retrieved',
    type: 'float32',
    length: sampleCount({ ...shape, rows: outputRows }),
  }),

  work({ shape, filter, outputRows }) {
    const items = sampleCount({ ...shape, rows: outputRows });
    const transforms = (shape.rows + outputRows) * fftOperations(filter.paddedWidth);
    const sums = outputRows * filter.paddedWidth * operationsPerSum(filter);
    const operations = divideUp(shape.frames, 2) * (transforms + sums);
    return { items, bytes: 4 * (sampleCount(shape) + items), operations };
  },

  example(size) {
    const shape = exampleFrames(size);
    const filter = new PaganinFilter(size / 200 + 1, shape.width, shape.rows);
    return {
      problem: { shape, filter, firstRow: 0, outputRows: shape.rows },
      inputs: { projections: exampleTransmission(shape) },
    };
  },

  twin(problem, { projections }) {
    const rowsOf = keepingLatest((frame) => retrieveWhole(problem, projections, frame));
    return (index) => {
      const { frame, row, column } = locate({ ...problem.shape, rows: problem.outputRows }, index);
      return rowsOf(frame)[problem.firstRow + row][column];
    };
  },
};
