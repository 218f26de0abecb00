// The rows of iterative methods and cone beams. Their figures are kernels' times within whole commands.
import { phantom, trueSlice } from '../../../dist/lib/gpu/tomo/phantom.js';
import { blockMeans, readImage, requireClose } from './checks.js';

const ROUNDS = 20;
const SLICES = 16;
/** With so many blocks across, the phantom need not be made at full size. */
const FINE_ENOUGH = 64;
const ROOMY = ['--gpu-memory', 40960];
const CONE = ['--source-distance', 'auto'];

function millisecondsIn({ kernelTimes }, names) {
  const own = kernelTimes.filter(({ kernel }) => names.includes(kernel));
  return own.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
}

function detailOf({ kernelTimes, wall }) {
  const times = kernelTimes.map(
    ({ kernel, milliseconds }) => `${kernel} ${Math.round(milliseconds)}`,
  );
  return `${wall.toFixed(2)} s in all; ms in ${times.join(', ')}`;
}

/** Against the phantom, in blocks of pixels, and without the corners. */
async function checkSlice(out, page, size, rows, row, tolerance) {
  const means = blockMeans(await readImage(out, page));
  const sliceAt = (side) => trueSlice(phantom(side, rows), side, row - (rows - 1) / 2);
  // A block's sum is its side times the phantom's attenuation at that coarser scale, which is quicker to make.
  const side = Math.sqrt(means.length);
  const truth =
    side < FINE_ENOUGH
      ? blockMeans({ values: sliceAt(size), height: size, width: size })
      : sliceAt(side).map((own) => (own * size) / side);
  const inside = means.map((value, at) => (truth[at] > 0 ? value : 0));
  requireClose(`Slice ${row}`, inside, truth, tolerance);
}

async function measureRounds({ product, inputs, checks }) {
  const { scan: size } = inputs.sizes;
  const scan = await inputs.sample(`rows-${size}.h5`, 'tomo', '--size', size, '--rows', SLICES);
  const lines = [];
  for (const [method, tolerance] of Object.entries({ sirt: 0.3, cgls: 0.06, tv: 0.06 })) {
    const out = product.path(`${method}.tif`);
    const words = ['--method', method, '--iterations', ROUNDS, ...ROOMY, '--out', out];
    const answer = await product.run('reconstruct', scan, ...words);
    if (checks) await checkSlice(out, SLICES / 2, size, SLICES, SLICES / 2, tolerance);
    const kernels = [
      'project',
      'project-adjoint',
      'combine',
      'total',
      'sharpen',
      'tv-flow',
      'tv-smooth',
    ];
    const value = millisecondsIn(answer, kernels) / ROUNDS / SLICES;
    lines.push({
      work: `A round of \`${method}\`, a slice`,
      value,
      unit: 'ms',
      more: detailOf(answer),
    });
  }
  return lines;
}

async function measureFdk({ product, inputs, checks }, size, words, work) {
  const out = product.path(`fdk-${size}/`);
  const answer = await product.run(
    'reconstruct',
    await inputs.coneScan(size),
    ...CONE,
    ...words,
    '--out',
    out,
  );
  const row = Math.round(0.7 * size);
  if (checks) await checkSlice(out, row, size, size, row, 0.06);
  const value = millisecondsIn(answer, ['cone-weights', 'filter', 'cone-backproject']) / 1000;
  return [{ work, value, unit: 's', more: detailOf(answer) }];
}

async function measureConeRound({ product, inputs }) {
  const scan = await inputs.coneScan(inputs.sizes.scan / 2);
  const words = [...CONE, ...ROOMY, '--method', 'cgls', '--iterations', 1, '--rows', '0:2'];
  const answer = await product.run(
    'reconstruct',
    scan,
    ...words,
    '--out',
    product.path('cone.tif'),
  );
  return ['cone-project', 'cone-adjoint'].map((kernel) => ({
    work: `\`${kernel}\` in a round of \`cgls\``,
    value: millisecondsIn(answer, [kernel]) / 1000,
    unit: 's',
    more: detailOf(answer),
  }));
}

export const rayRows = [
  { name: 'rounds', needs: [], measure: measureRounds },
  {
    name: 'fdk',
    needs: [],
    measure: (setting) =>
      measureFdk(
        setting,
        setting.inputs.sizes.scan / 2,
        ROOMY,
        "FDK's kernels, half the scan's size",
      ),
  },
  { name: 'cone-round', needs: [], measure: measureConeRound },
  {
    name: 'large-fdk',
    needs: [],
    measure: (setting) =>
      measureFdk(setting, setting.inputs.sizes.scan, [], "FDK's kernels, the scan's size"),
  },
];
