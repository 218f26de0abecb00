import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { halveKernel } from '../../../gpu/tomo/kernels/halve.js';
import { beside } from '../../../main/common/file-names.js';
import { indicesOf, upTo } from '../../../main/common/numbers.js';
import { viewBytes } from '../../../main/common/samples.js';
import { turnName } from '../../../main/common/turn-name.js';
import { Files } from '../../../main/formats/files.js';
import { Outputs } from '../../../main/outputs/outputs.js';
import { claimVolume, volumeFormat, writeVolume } from '../../../main/outputs/volume/files.js';
import { VIEWS } from '../../../main/viewer/views.js';
import { framesOf } from '../../support/diffraction.js';
import { newPath } from '../../support/files.js';
import { gpu } from '../../support/gpu.js';
import { queue, reconstruct, succeed } from '../../support/jobs.js';
import { contentsOf } from '../../support/parts.js';
import { evenDegrees, simulate, writeExchange } from '../../support/scans.js';
import { copyOf, readWhole, zarrFixture } from '../../support/zarr.js';

const files = new Files(0);
afterAll(() => files.close());
const read = (path) => readWhole(path, files);
const asBuffer = (values) => Buffer.from(viewBytes(values));

describe('a volume of several slabs, shards and chunks', () => {
  const shape = { frames: 83, height: 261, width: 67, type: 'uint16' };
  const pixels = shape.height * shape.width;
  const values = framesOf(Uint16Array, shape.frames, shape, (z, y, x) => 500 * z + 70 * y + x * x);
  const info = { ...shape, firstSlice: 5, voxelMicrons: 0.5, record: { input: 'none' } };
  const slices = indicesOf(upTo(shape.frames));

  async function written(order) {
    const out = newPath('v.ome.zarr');
    const outputs = new Outputs(new Set(), false, () => undefined);
    const work = async (writer) => {
      for (const index of order) {
        await writer.write(index, viewBytes(values.subarray(index * pixels, (index + 1) * pixels)));
      }
    };
    const device = { gpu: async () => gpu, signal: new AbortController().signal };
    await writeVolume(files, await claimVolume(outputs, out), info, work, undefined, device);
    await outputs.commit();
    return out;
  }

  let out;
  beforeAll(async () => (out = await written(slices)));

  test('has every level, with its voxel size', async () => {
    let [level, expected] = [shape, values];
    for (const number of [0, 1, 2, 3]) {
      const found = await read(`${out}/${number}`);
      if (number > 0) {
        const meanAt = halveKernel.twin(level, { voxels: expected });
        expected = found.values.map((_, index) => meanAt(index));
      }
      expect(asBuffer(found.values).equals(asBuffer(expected))).toBe(true);
      expect(found.steps).toEqual([1, 1, 1].fill(0.5 * 2 ** number));
      const [frames, height, width] = found.shape;
      level = { ...shape, frames, height, width };
    }
    expect(level).toMatchObject({ frames: 11, height: 33, width: 9 });
  });

  test('has the same bytes when its slices come in another order', async () => {
    const scattered = slices.map((index) => (index * 17) % shape.frames);
    expect(contentsOf(await written(scattered))).toEqual(contentsOf(out));
  });

  test('is not given its name if a slice never came', () =>
    expect(written(slices.slice(1))).rejects.toThrow(/0\/c\/0\/0\/0/));

  test('is refused once it has lost a shard', async () => {
    const copy = copyOf(out);
    rmSync(join(copy, '0/c/2/1/0'));
    await expect(read(copy)).rejects.toThrow(/is incomplete: it lacks 1 of its 12 files/);
  });

  test('gives the viewer its overview from a level, and a cut from its own chunks', async () => {
    const copy = copyOf(out);
    const source = { role: 'volume', paths: [copy] };
    writeFileSync(join(copy, '0/c/2/1/0'), 'Neither of the two may read this.');
    const level = await VIEWS.level({ source, side: 66 });
    expect(level).toMatchObject({ depth: 42, height: 66, width: 34, step: [2, 4, 2] });
    const cut = await VIEWS.plane({ source, axis: 1, index: 70, view: 'a' });
    const row = { height: 1, width: shape.width };
    expect(cut.values).toEqual(
      framesOf(Float32Array, shape.frames, row, (z, _, x) => values[z * pixels + 70 * 67 + x]),
    );
  });
});

describe('reconstruct', () => {
  const scan = simulate({
    width: 16,
    rows: 22,
    degrees: evenDegrees(16),
    center: 7.7,
    noise: 0.01,
  });
  const params = { input: writeExchange(scan), center: 7.7, rows: '3:22', type: 'uint8' };
  const attempt = (out, more = {}) =>
    queue.submit('reconstruct', { ...params, out, ...more }).outcome;
  let out;
  beforeAll(() => succeed('reconstruct', { ...params, out: (out = newPath('v.ome.zarr')) }));

  test('gives the bits of its TIFF stack, and tells what they stand for', async () => {
    const { values, result } = await reconstruct(params);
    expect((await read(out)).values).toEqual(values);
    const { ome, beambench } = JSON.parse(readFileSync(join(out, 'zarr.json'), 'utf8')).attributes;
    expect(beambench).toMatchObject({ offset: result.window.low, parameters: { rows: '3:22' } });
    expect(ome.multiscales[0].datasets[0].coordinateTransformations[1].translation).toEqual([
      3, 0, 0,
    ]);
  });

  test.each([
    [{ roi: '1:15,4:13' }, [4.5, 6, 1.5]],
    [{ bin: 2, rows: '4:22' }, [6.75, 0.75, 0.75]],
    // The 5 binned columns have the same middle as the 16, so the first is at 1.5 of those.
    [{ bin: 3, roi: '1:5,0:5' }, [6, 2.25, 6.75]],
  ])('places the volume of %j within the whole one', async (more, expected) => {
    const part = newPath('part.ome.zarr');
    await succeed('reconstruct', { ...params, pixelSize: 1.5, ...more, out: part });
    const { ome } = JSON.parse(readFileSync(join(part, 'zarr.json'), 'utf8')).attributes;
    const { translation } = ome.multiscales[0].datasets[0].coordinateTransformations[1];
    expect(translation).toEqual(expected.map((place) => expect.closeTo(place, 9)));
  });

  test('replaces an earlier volume only with --force, also without a record', async () => {
    const copy = copyOf(out);
    expect((await attempt(copy)).error).toMatch(/--force/);
    await succeed('reconstruct', { ...params, out: `${copy}/`, rows: '0:2', force: true });
    expect(Object.keys(contentsOf(join(copy, '0/c')))).toEqual(['0']);
  });

  function addLabels(folder) {
    mkdirSync(join(folder, 'labels'));
    writeFileSync(join(folder, 'labels/zarr.json'), '{}');
  }

  test.each([
    ['labels', false, addLabels],
    ['a note among its chunks', false, (folder) => writeFileSync(join(folder, '0/c/0/a.txt'), '')],
    ['a lost shard', false, (folder) => rmSync(join(folder, '0/c/1/0/0'))],
    ['a changed shard', true, (folder) => writeFileSync(join(folder, '0/c/1/0/0'), 'edited')],
  ])('never replaces one with %s', async (_, isRecorded, change) => {
    const copy = copyOf(out);
    if (isRecorded) await succeed('reconstruct', { ...params, out: copy, force: true });
    change(copy);
    const before = contentsOf(dirname(copy));
    expect((await attempt(copy, { force: true })).error).toMatch(/holds other files/);
    expect(contentsOf(dirname(copy))).toEqual(before);
  });

  test.each(['ome-xyz', 'v2-blosc'])("never replaces another program's %s", async (name) => {
    const { error } = await attempt(copyOf(zarrFixture(name)), { force: true });
    expect(error).toMatch(/holds other files/);
  });

  test('never replaces its input', async () => {
    const copy = copyOf(out);
    const { error } = await attempt(copy, { input: copy, rows: '0:2', log: false, force: true });
    expect(error).toMatch(/part of the input/);
  });
});

test('both words of the ending stay together in other names', () => {
  expect(turnName('v.ome.zarr/', 1, 3)).toBe('v_turn1.ome.zarr/');
  expect(basename(beside('/data/v.ome.zarr/', '_volume.tif'))).toBe('v_volume.tif');
});

test('a name with a last separator is a folder of slices, unless it is a Zarr volume already', () => {
  const out = newPath('v.ome.zarr');
  expect([volumeFormat(out), volumeFormat(`${out}/`)]).toEqual(['zarr', 'folder']);
  mkdirSync(out);
  writeFileSync(join(out, 'zarr.json'), '{}');
  expect(volumeFormat(`${out}/`)).toBe('zarr');
});
