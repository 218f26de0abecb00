import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writePoni } from '../support/diffraction.js';
import { newFolder, writeHdf5 } from '../support/files.js';
import { frameNumbered, namesIn, SHAPE, watchOnce } from '../support/live.js';

const PIXELS = SHAPE.height * SHAPE.width;

test('frames that hold only a fill value are waited for, and a notice names its file', async () => {
  const [folder, out] = [newFolder(), newFolder()];
  const write = (name, Type, change) => {
    const data = Type.from([0, 1, 2, 3].flatMap((number) => [...frameNumbered(number)]));
    const shape = [4, SHAPE.height, SHAPE.width];
    writeHdf5(join(folder, name), { data: { data: change(data), shape } });
  };
  write('a.h5', Float32Array, (data) => data.fill(NaN, 2 * PIXELS));
  write('b.h5', Int32Array, (data) => data.fill(-1, 2 * PIXELS));
  write('c.h5', Float32Array, (data) => data.fill(NaN, PIXELS + 100, PIXELS + 120));
  const options = ['--poni', writePoni(SHAPE), '--out', join(out, '{name}.h5')];
  const { waiting, stderr } = await watchOnce(folder, 'integrate', ...options);
  expect(waiting.map(({ reason }) => reason).sort()).toEqual([
    expect.stringMatching(/a\.h5 ends in pixels that are all NaN.*--assume-complete/),
    expect.stringMatching(/b\.h5 ends in pixels that are all -1/),
  ]);
  expect(namesIn(out)).toEqual(['c.h5']);
  expect(stderr).toMatch(/c\.h5: Frame 1 has 20 more pixels marked/);
});
