// The rows that time kernels. `bench` checks each against its reference before it does.
import { blockMeans, readImage, requireClose } from './checks.js';

/** The slices of a wide scan that are made: one whole batch. */
const WIDE_ROWS = 16;

function defaultRow(name, sizeOf, unit, figureOf) {
  return {
    name,
    needs: [],
    async measure({ product, inputs }) {
      const { kernels } = await product.run(
        'bench',
        '--kernel',
        name,
        '--size',
        sizeOf(inputs.sizes),
      );
      const chosen = kernels.find(({ isDefault }) => isDefault);
      const more = kernels
        .map((row) => `${row.variant} ${figureOf(row).toPrecision(4)}`)
        .join(', ');
      return [{ work: `The kernel \`${name}\``, value: figureOf(chosen), unit, more }];
    },
  };
}

async function measureWide({ product, inputs, checks }) {
  const lines = [];
  for (const width of inputs.sizes.wide) {
    const scan = await inputs.sample(
      `wide-${width}.h5`,
      'tomo',
      '--size',
      width,
      '--rows',
      WIDE_ROWS,
    );
    const [times, slices] = [{}, {}];
    for (const [method, kernels] of [
      ['fbp', ['filter', 'backproject']],
      ['dfi', ['dfi']],
    ]) {
      const out = product.path(`${method}-${width}.tif`);
      // So that back projection has its whole batches.
      const words = ['--method', method, '--gpu-memory', 24576, '--center', (width - 1) / 2];
      const { kernelTimes } = await product.run('reconstruct', scan, ...words, '--out', out);
      const own = kernelTimes.filter(({ kernel }) => kernels.includes(kernel));
      times[method] = own.reduce((sum, { milliseconds }) => sum + milliseconds, 0) / WIDE_ROWS;
      if (checks) slices[method] = blockMeans(await readImage(out, WIDE_ROWS / 2));
    }
    if (checks) requireClose(`dfi at ${width}`, slices.dfi, slices.fbp, 0.05);
    const more = `${times.dfi.toPrecision(3)} and ${times.fbp.toPrecision(3)} ms a slice`;
    lines.push({
      work: `\`dfi\` against \`fbp\`, ${width} wide`,
      value: times.fbp / times.dfi,
      unit: 'x',
      more,
    });
  }
  return lines;
}

async function measureBench({ product, inputs }) {
  const { wall } = await product.run('bench', '--size', inputs.sizes.scan);
  return [{ work: '`bench`, all kernels', value: wall, unit: 's' }];
}

export const kernelRows = [
  defaultRow(
    'backproject',
    ({ scan }) => scan,
    'GU/s',
    ({ rate }) => rate / 1e9,
  ),
  defaultRow(
    'integrate',
    ({ frame }) => frame,
    'µs',
    ({ milliseconds }) => 1000 * milliseconds,
  ),
  { name: 'wide', needs: [], measure: measureWide },
  { name: 'bench', needs: [], measure: measureBench },
];
