// Against ASTRA's projectors on the CPU. BEAMBENCH_TEST_ASTRA names a Python that has it.
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { phantom, trueSlice } from '../../gpu/tomo/phantom.js';
import { relativeError } from '../../main/common/numbers.js';
import { newPath, writeTiff } from '../support/files.js';
import { smoothedError } from '../support/images.js';
import { reconstruct } from '../support/jobs.js';
import { outputOf } from '../support/programs.js';
import { inCircle } from '../support/rays.js';

const PYTHON = process.env.BEAMBENCH_TEST_ASTRA;
const SIZE = 128;
const SCRIPT = `
import sys, astra, numpy as np
path, size, count, turn, source, rounds = sys.argv[1], *map(int, sys.argv[2:])
image = np.fromfile(path, 'f4').reshape(size, size)
angles = np.radians(np.arange(count) * turn / count)
volume = astra.create_vol_geom(size, size)
if source:
    rays = astra.create_proj_geom('fanflat', 3.0, size, angles, source, 2 * source)
else:
    rays = astra.create_proj_geom('parallel', 1.0, size, angles)
projector = astra.create_projector('strip_fanflat' if source else 'linear', rays, volume)
sinogram_id, sinogram = astra.create_sino(image, projector)
sinogram.astype('f4').tofile(path + '.sinogram')
slice_id = astra.data2d.create('-vol', volume)
sirt = astra.algorithm.create(dict(
    type='SIRT', ProjectorId=projector, ProjectionDataId=sinogram_id, ReconstructionDataId=slice_id))
astra.algorithm.run(sirt, rounds)
astra.data2d.get(slice_id).astype('f4').tofile(path + '.slice')
`;
const image = trueSlice(phantom(SIZE, SIZE), SIZE, 0);

/** ASTRA's projections of the image as a scan of like rows, and its own slice of them by SIRT. */
async function byAstra(count, turn, source, rounds) {
  const path = newPath('image');
  writeFileSync(path, image);
  await outputOf(PYTHON, ['-c', SCRIPT, path, SIZE, count, turn, source, rounds]);
  const [sinogram, slice] = ['sinogram', 'slice'].map(
    (ending) => new Float32Array(new Uint8Array(readFileSync(`${path}.${ending}`)).buffer),
  );
  const rows = 5;
  const values = new Float32Array(rows * sinogram.length).map(
    (_, at) => sinogram[Math.floor(at / (rows * SIZE)) * SIZE + (at % SIZE)],
  );
  const input = writeTiff(newPath('scan.tif'), values, [count, rows, SIZE]);
  return { slice, scan: { input, angles: `0:${turn - turn / count}`, log: false, rows: '2:3' } };
}

describe.skipIf(!PYTHON)('ASTRA', () => {
  test("FDK's middle slice is the image that its fan beam has projected", async () => {
    const { scan } = await byAstra(360, 360, 250, 1);
    const { values, result, notices } = await reconstruct({
      ...scan,
      sourceDistance: 25,
      pixelSize: 100,
    });
    expect(notices).toEqual([]);
    expect(Math.abs(result.center - (SIZE - 1) / 2)).toBeLessThan(0.05);
    const circle = trueSlice(
      [{ middle: [0, 0, 0], radii: [58, 58, 9], turn: 0, attenuation: 1 }],
      SIZE,
      0,
    );
    const error = smoothedError(
      values.map((own, at) => own * circle[at]),
      image,
    );
    console.log('FDK', error);
    expect(error).toBeLessThan(0.04);
  });

  test('SIRT gives the slice that its own does', async () => {
    const { scan, slice } = await byAstra(45, 180, 0, 30);
    const { values } = await reconstruct({
      ...scan,
      center: (SIZE - 1) / 2,
      method: 'sirt',
      iterations: 30,
    });
    const error = relativeError(inCircle(values), inCircle(slice));
    console.log('SIRT', error);
    expect(error).toBeLessThan(0.03);
  });
});
