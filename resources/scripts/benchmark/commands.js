// The rows that time whole commands.
import { readFileSync, rmSync } from 'node:fs';
import { median } from '../../../dist/lib/main/common/numbers.js';
import { parsePoni } from '../../../dist/lib/main/formats/poni/poni.js';
import { blockMeans, checkProfile, checkSpots, readImage, requireClose } from './checks.js';

/** `wordsFor` gives the command without its output, and `check` looks at that. */
function commandRow(name, work, input, output, wordsFor, check) {
  return {
    name,
    needs: [input],
    async measure({ product, inputs, repeats, checks }) {
      const [path, out] = [await inputs[input](), product.path(output)];
      const runs = [];
      for (let run = 0; run < repeats; run++) {
        for (const earlier of [out, product.path('home/sinograms')]) {
          rmSync(earlier, { recursive: true, force: true });
        }
        runs.push(await product.run(...wordsFor(path, inputs), '--out', out));
      }
      if (checks) await check({ path, out, inputs, product, answer: runs[0] });
      const kernels = runs[0].kernelTimes.map(
        ({ kernel, milliseconds }) => `${kernel} ${Math.round(milliseconds)}`,
      );
      const walls = runs.map(({ wall }) => wall);
      const more = `${walls.map((wall) => wall.toFixed(2)).join(', ')}; ms in ${kernels.join(', ')}`;
      return [{ work, value: median(walls), unit: 's', more }];
    },
  };
}

function poniOf(inputs) {
  return ['--poni', `${inputs.folder}/frame.poni`];
}

function integration(name, work, input, choices, framesOf = () => undefined) {
  const { split = 'none', azimuthBins = 1 } = choices;
  const wordsFor = (path, inputs) => {
    const frames = framesOf(inputs.sizes);
    const chosen = frames === undefined ? [] : ['--frames', `0:${frames}`];
    return [
      'integrate',
      path,
      ...poniOf(inputs),
      '--split',
      split,
      '--azimuth-bins',
      azimuthBins,
      ...chosen,
    ];
  };
  return commandRow(name, work, input, 'profiles.h5', wordsFor, ({ path, out, inputs, answer }) =>
    checkProfile(out, path, answer.frames - 1, inputs.simulation, choices),
  );
}

/** A slice has the bits that it has when it is made alone from the plain scan, and is near the plainest method's. */
function reconstruction(name, work, input, words, plainInput = input, output = 'slices/') {
  const wordsFor = (path) => ['reconstruct', path, ...words];
  return commandRow(name, work, input, output, wordsFor, async ({ out, inputs, product }) => {
    const row = Math.round(0.6 * inputs.sizes.scan);
    const alone = async (file, ...method) => {
      const rows = ['--rows', `${row}:${row + 1}`, '--out', product.path(file)];
      await product.run('reconstruct', await inputs[plainInput](), ...method, ...rows);
      return readImage(product.path(file), 0);
    };
    const slice = await readImage(out, row);
    requireClose(`Slice ${row}`, slice.values, (await alone('alone.tif', ...words)).values, 0);
    const plain = await alone('plain.tif', ...words, '--method', 'fbp', '--variant', 'naive');
    requireClose(`Slice ${row}, in blocks,`, blockMeans(slice), blockMeans(plain), 0.05);
  });
}

const DFI = ['--method', 'dfi'];

export const commandRows = [
  integration('frame', '`integrate`, one frame', 'frame', {}),
  integration('sweep', '`integrate`, the sweep', 'sweep', {}),
  integration('split', 'The same with `--split full`', 'sweep', { split: 'full' }),
  integration('cakes', 'Cakes of 360 x 1000', 'sweep', { azimuthBins: 360 }, ({ cakes }) => cakes),
  commandRow(
    'spots',
    '`spots`, the sweep',
    'sweep',
    'spots.csv',
    (path, inputs) => ['spots', path, ...poniOf(inputs)],
    ({ path, out, inputs: { sizes, simulation } }) =>
      checkSpots(out, path, (sizes.links - 1) * sizes.filed, simulation),
  ),
  commandRow(
    'calibrate',
    '`calibrate`, one frame',
    'calibrantFrame',
    'found.poni',
    (path) => ['calibrate', path, '--calibrant', 'CeO2', '--force'],
    ({ path, answer }) => {
      const truth = parsePoni(readFileSync(path.replace(/h5$/, 'poni'), 'utf8'), path);
      const lengths = (geometry) => [geometry.distance, geometry.poni1, geometry.poni2];
      requireClose('The geometry', lengths(answer.geometry), lengths(truth), 1e-3);
    },
  ),
  reconstruction('dfi', 'The scan by `dfi`', 'scan', DFI),
  reconstruction('rings', 'The same with `--rings`', 'scan', [...DFI, '--rings']),
  reconstruction('small-card', 'The same with `--gpu-memory 1024`', 'scan', [
    ...DFI,
    '--gpu-memory',
    1024,
  ]),
  reconstruction('zarr', 'The scan by `dfi` to OME-Zarr', 'scan', DFI, 'scan', 'volume.ome.zarr'),
  reconstruction('fbp', 'The scan by `fbp`', 'scan', []),
  reconstruction('compressed', 'The compressed scan by `dfi`', 'compressedScan', DFI, 'shortScan'),
];
