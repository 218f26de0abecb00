// The cases that the kernels' own examples leave out.
import { describe, expect, test } from 'vitest';
import { createGeometry, evenAngles } from '../../../gpu/tomo/geometry.js';
import { backprojectKernel } from '../../../gpu/tomo/kernels/backproject.js';
import { correctKernel } from '../../../gpu/tomo/kernels/correct.js';
import { exportKernel } from '../../../gpu/tomo/kernels/export.js';
import { filterKernel } from '../../../gpu/tomo/kernels/filter.js';
import { fourierKernel, gatherVariant, stripedVariant } from '../../../gpu/tomo/kernels/fourier.js';
import { paganinKernel } from '../../../gpu/tomo/kernels/paganin.js';
import { ringKernel } from '../../../gpu/tomo/kernels/rings.js';
import { PaganinFilter } from '../../../gpu/tomo/paganin-filter.js';
import { noise } from '../../../main/common/random.js';
import { SAMPLE_ARRAYS } from '../../../main/common/samples.js';
import { expectReference, gpu, withTrial } from '../../support/gpu.js';

/** In every octant, on their borders, repeated, and far from zero. */
const ODD_ANGLES = [...noise(19, -40, 40, 3), ...evenAngles(8, 2 * Math.PI), 0, 1e-9, -1e-9];

function sinograms(options, pairs = 1, firstPair = 0) {
  const geometry = createGeometry({ center: options.width / 2 - 1.3, angles: [0, 1], ...options });
  const length = 2 * (firstPair + pairs) * geometry.width * geometry.angles.length;
  return {
    problem: { geometry, firstPair, pairs },
    inputs: { sinograms: noise(length, -0.3, 1, 5) },
  };
}

describe('filter', () => {
  test.each([4, 31, 64, 100, 255, 300, 1024, 2048, 2049, 8191, 8192])('at width %i', (width) =>
    expectReference(filterKernel, sinograms({ width })),
  );
  test('with zero padding, a window, and from a later pair', () =>
    expectReference(filterKernel, sinograms({ width: 31, padding: 'zero', filter: 'hann' }, 2, 3)));
  test.each([5.2, 26])('for a half acquisition about %f', (center) =>
    expectReference(
      filterKernel,
      sinograms({ width: 31, center, halfAcquisition: true, shifts: [0.4, -1] }),
    ),
  );
});

describe('back projection', () => {
  const example = (options, pairs) => {
    const { geometry } = sinograms({ angles: ODD_ANGLES, ...options }).problem;
    const filtered = noise(2 * pairs * geometry.bins * geometry.angles.length, -1, 1, 7);
    return { problem: { geometry, pairs }, inputs: { filtered } };
  };
  test.each([1, 3, 5])('of %i pairs, from odd angles about a moving axis', (pairs) =>
    expectReference(backprojectKernel, example({ width: 50, shifts: noise(30, -3, 3, 1) }, pairs)),
  );
  test('in the far corner of the widest slice', () => {
    const region = { left: 8142, top: 8170, columns: 50, rows: 22 };
    const variants = backprojectKernel.variants.filter(({ name }) => !name.startsWith('texture'));
    return expectReference(backprojectKernel, example({ width: 8192, region }, 1), { variants });
  });
  test.each(backprojectKernel.variants.slice(0, 2))(
    '$name gives a pair the same bits whatever it is computed with',
    async (variant) => {
      const [alone, together] = [example({ width: 20 }, 1), example({ width: 20 }, 5)];
      const output = (given) =>
        withTrial(backprojectKernel, given, (trial) => trial.output(variant));
      expect((await output(together)).slice(0, 800)).toEqual(await output(alone));
    },
  );
});

describe('Fourier inversion', () => {
  test('from odd angles about a moving axis', () =>
    expectReference(
      fourierKernel,
      sinograms({ width: 50, angles: ODD_ANGLES, shifts: noise(30, -3, 3, 1) }, 1, 2),
    ));
  test('on the fullest grid', () =>
    expectReference(fourierKernel, sinograms({ width: 85, angles: ODD_ANGLES })));
  test('of a region of a wide slice', () => {
    const region = { left: 2000, top: 30, columns: 41, rows: 20 };
    return expectReference(fourierKernel, sinograms({ width: 2100, angles: [0.3, 1, 2], region }));
  });
  test('of a slice made in unequal tiles', () => {
    const example = sinograms({ width: 101, angles: ODD_ANGLES });
    const variant = gatherVariant(128);
    expect(variant.plan(example.problem, gpu.info).passes).toHaveLength(4 * 5);
    return expectReference(fourierKernel, example, { variants: [variant] });
  });
  test('of a grid made in stripes, with the bits of a whole one', async () => {
    const example = sinograms({ width: 101, angles: ODD_ANGLES }, 2);
    const [striped, whole] = [stripedVariant(128), gatherVariant(256)];
    const { passes } = striped.plan(example.problem, gpu.info);
    expect(passes.filter(({ entry }) => entry === 'alongY')).toHaveLength(4);
    await withTrial(fourierKernel, example, async (trial) => {
      expect(await trial.error(striped)).toBeLessThan(striped.tolerance);
      expect(await trial.output(striped)).toEqual(await trial.output(whole));
    });
  });
});

describe('correction', () => {
  const shape = { width: 21, rows: 1, frames: 3 };
  const example = (type, counts, references, mustBePositive) => ({
    problem: { shape, type, firstFrame: 1, flatPositions: new Float32Array(4), mustBePositive },
    inputs: { counts, references, defectsInRow: new Uint32Array(1) },
  });
  const plain = () => Float32Array.from({ length: 42 }, (_, index) => (index < 21 ? 1 : 101));

  test.each(Object.entries(SAMPLE_ARRAYS))('reads %s over its whole range', (type, Samples) => {
    const limit = 256 ** Samples.BYTES_PER_ELEMENT;
    return expectReference(
      correctKernel,
      example(type, Samples.from(noise(63, 0, limit, 2)), plain(), false),
    );
  });
  test.each([true, false])(
    'repairs what has no value (before a logarithm: %s)',
    (mustBePositive) => {
      const counts = noise(63, 20, 90, 2).fill(0, 25, 38);
      counts.set([NaN, 50, Infinity, -Infinity, 3e38, 1]);
      const references = plain();
      references.set([1, 0, NaN], 36);
      return expectReference(correctKernel, example('float32', counts, references, mustBePositive));
    },
  );
});

describe('ring removal', () => {
  test('with stuck and wild columns, at the edge too, and equal values', () => {
    const { problem, inputs } = sinograms({ width: 30, angles: evenAngles(20) }, 1, 1);
    const values = inputs.sinograms.map((value, index) => {
      const column = Math.floor(index / 2) % 30;
      if (column === 0 || column === 11 || (column === 12 && index % 2)) return 0.5;
      if (column === 20) return 40 * value;
      return column > 24 ? Math.round(4 * value) / 4 : value;
    });
    return expectReference(ringKernel, {
      problem: { ...problem, medianWidth: 7 },
      inputs: { sinograms: values },
    });
  });
  test('with more angles than are sorted together', () => {
    const { problem, inputs } = sinograms({ width: 6, angles: evenAngles(2051) });
    return expectReference(ringKernel, { problem: { ...problem, medianWidth: 3 }, inputs });
  });
});

test.each([
  [0.4, 40, 60],
  [1.5, 40, 90],
  [20, 30, 8],
  [2, 4200, 2],
])('Paganin with a length of %f on %i x %i pixels', (length, width, rows) => {
  const shape = { width, rows, frames: 3 };
  const problem = {
    shape,
    filter: new PaganinFilter(length, width, rows),
    firstRow: 1,
    outputRows: rows - 1,
  };
  return expectReference(paganinKernel, {
    problem,
    inputs: { projections: noise(3 * width * rows, 0, 1, 4) },
  });
});

test.each([{ type: 'float32' }, { type: 'uint8', low: 0.1, high: 0.9 }])(
  'export as $type',
  (encoding) => {
    const { geometry } = sinograms({
      width: 9,
      region: { left: 2, top: 1, columns: 7, rows: 5 },
    }).problem;
    const problem = { geometry, slices: 3, encoding, maskRadius: 3.5 };
    return expectReference(exportKernel, { problem, inputs: { slices: noise(105, 0, 1, 6) } });
  },
);
