import { keepingLatest, memoized, onlyVariant, type Kernel } from '../../core/kernel.js';
import { inverseFft } from '../../fft/host-fft.js';
import { fftOperations } from '../../fft/workgroup-fft.js';
import type { Geometry } from '../geometry.js';
import {
  filteredSpectrum,
  paddedRowConstants,
  paddedRowParams,
  projectionTable,
  responseOf,
  sinogramExample,
  type SinogramProblem,
} from './padded-row.js';

const responseTable = memoized((geometry: Geometry) =>
  Float32Array.from(responseOf(geometry), (gain) => gain / geometry.paddedLength),
);

function linesOf({ geometry, pairs }: SinogramProblem): number {
  return pairs * geometry.angles.length;
}

/** Sinograms to filtered rows, laid out as [pair][angle][bin][slice of the pair]. */
export const filterKernel: Kernel<SinogramProblem> = {
  name: 'filter',
  unit: 'samples',

  variants: onlyVariant('fused-fft', 1e-5, (problem, device) => {
    const { geometry, firstPair } = problem;
    const firstElement = geometry.firstBin - geometry.periodStart;
    return {
      tables: { response: responseTable(geometry), projections: projectionTable(geometry) },
      passes: [
        {
          shader: 'tomo/filter.wgsl',
          constants: paddedRowConstants(geometry, device),
          params: { ...paddedRowParams(geometry), firstPair, firstElement, bins: geometry.bins },
          workgroups: linesOf(problem),
          operations: filterKernel.work(problem).operations,
        },
      ],
    };
  }),

  output: (problem) => ({
    name: 'filtered',
    type: 'float32',
    length: 2 * linesOf(problem) * problem.geometry.bins,
  }),

  work(problem) {
    const { width, bins, paddedLength } = problem.geometry;
    const lines = linesOf(problem);
    return {
      items: 2 * lines * width,
      bytes: 8 * lines * (width + bins),
      operations: 2 * lines * fftOperations(paddedLength),
    };
  },

  example: sinogramExample,

  twin(problem, { sinograms }) {
    const { angles, bins, firstBin, periodStart } = problem.geometry;
    const rowsOf = keepingLatest((line) =>
      [0, 1].map((part) => {
        const slice = 2 * Math.floor(line / angles.length) + part;
        const row = filteredSpectrum(problem, sinograms, slice, line % angles.length);
        inverseFft(row);
        return row.real;
      }),
    );
    return (index) => {
      const element = Math.floor(index / 2);
      const rows = rowsOf(Math.floor(element / bins));
      return rows[index % 2][(element % bins) + firstBin - periodStart];
    };
  },
};
