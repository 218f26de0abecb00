import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { start } from '../../support/command.js';
import { writeFrames, writePoni, writeText } from '../../support/diffraction.js';
import { FIXTURES, newPath } from '../../support/files.js';
import { writeNpy } from '../../support/image-files.js';
import { queue, reconstruct, succeed } from '../../support/jobs.js';
import { asTiff, simulate, writeExchange } from '../../support/scans.js';

const calibrated = (name) => join(FIXTURES, 'calibrated', name);

async function inspect(input) {
  const { result, device, run } = await succeed('inspect', { input });
  expect([device, run]).toEqual([undefined, undefined]);
  const facts = result.facts.map(({ name, value, origin }) => [name, `${value}, ${origin}`]);
  return { ...result, facts: Object.fromEntries(facts) };
}

test.each([
  ['imagej.tif', [10, 3, 2], 'volume'],
  ['imagej-escaped.tif', [10, 3, 2], 'volume'],
  ['imagej-units.tif', [10, 3, 2], 'volume'],
  ['imagej-no-spacing.tif', [1, 3, 2], 'scan'],
  ['imagej-movie.tif', [null, 3, 2], 'scan'],
  ['imagej-pixels.tif', undefined, 'scan'],
  ['volume.ome.tif', [10, 3, 2], 'volume'],
  ['channels.ome.tif', [null, 3, 2], 'scan'],
  ['centimetres.tif', [null, 3, 2], 'scan'],
  ['inches.tif', undefined, 'scan'],
  ['nexus.h5', [10, 3, 2], 'volume'],
  ['nexus.h5::/entry/data/density', [10, 3, 2], 'volume'],
  ['nexus-uneven.h5', [null, 3, 2], 'frames'],
  ['element-size.h5', [10, 3, 2], 'volume'],
])('%s has voxels of %j µm', async (name, voxelSize, kind) => {
  const found = await inspect(calibrated(name));
  expect(found).toMatchObject({ kind, shape: [3, 4, 5], type: 'uint16' });
  expect(found.voxelSize).toEqual(voxelSize);
});

test("a format's default is not passed off as read", async () => {
  const { facts } = await inspect(calibrated('imagej-no-spacing.tif'));
  expect(facts).toMatchObject({ 'frame spacing': '1 µm, assumed', 'row spacing': '3 µm, read' });
});

test.each(['volume.tif', 'volume.h5', 'slices/'])(
  'our own %s keeps its voxel size',
  async (name) => {
    const out = newPath(name);
    await succeed('reconstruct', { ...asTiff(simulate({ width: 16 })), out, pixelSize: 0.65 });
    expect(await inspect(out)).toMatchObject({
      kind: 'volume',
      shape: [2, 16, 16],
      voxelSize: [0.65, 0.65, 0.65],
    });
  },
);

test.each(['trials.tif', 'trials.h5'])('the centres of %s are no length apart', async (name) => {
  const [out, { center, ...scan }] = [newPath(name), asTiff(simulate({ width: 16 }))];
  await succeed('center', { ...scan, out, sweep: `${center}:${center + 1}`, pixelSize: 0.65 });
  expect((await inspect(out)).voxelSize).toEqual([null, 0.65, 0.65]);
});

test('a volume without a pixel size has none', async () => {
  const { out } = await reconstruct(asTiff(simulate({ width: 16 })));
  expect((await inspect(out)).voxelSize).toBeUndefined();
});

test('a scan has its angles, references and pixel size, each with its origin', async () => {
  const scan = simulate({ width: 16 });
  const size = { data: Float64Array.of(0.0013), attrs: { units: 'mm' } };
  const found = await inspect(
    writeExchange(scan, { 'measurement/instrument/detector/x_pixel_size': size }),
  );
  expect(found).toMatchObject({ kind: 'scan', shape: [72, 2, 16], voxelSize: [null, 1.3, 1.3] });
  expect(found.facts).toMatchObject({
    kind: 'scan, inferred',
    angles: '0 to 177.5 degrees, inferred',
    flats: '2 frames, read',
  });
  expect((await inspect(asTiff(scan).input)).facts).toMatchObject({
    kind: 'volume, assumed',
    type: 'float32, read',
  });
});

test('calibrations, profiles, lists and NumPy files are understood too', async () => {
  const shape = { height: 8, width: 10 };
  const [poni, out, npy] = [writePoni(shape), newPath('profiles.h5'), newPath('image.bin')];
  expect((await inspect(poni)).facts).toMatchObject({
    distance: '50 mm, read',
    wavelength: '1 Å, read',
  });
  await succeed('integrate', {
    input: writeFrames(Uint8Array, 3, shape, () => 1),
    poni,
    out,
    bins: 6,
  });
  expect(await inspect(out)).toMatchObject({ kind: 'profiles', shape: [3, 6], type: 'float32' });
  expect(await inspect(writeText('angles.txt', '0\n1\n2\n'))).toMatchObject({ shape: [3] });
  writeFileSync(
    npy,
    writeNpy({ frames: 1, ...shape, type: 'int16', images: [new Int16Array(80)] }),
  );
  expect(await inspect(npy)).toMatchObject({ format: 'NumPy', shape: [1, 8, 10], type: 'int16' });
  expect(
    await queue.submit('inspect', { input: writeText('a.txt', 'words') }).outcome,
  ).toMatchObject({
    badInput: true,
    error: expect.stringMatching(/a.txt is not an HDF5.*Nor is it a PONI file/),
  });
});

test('the command needs no device', async () => {
  const env = { VK_ICD_FILENAMES: newPath('none.json') };
  const { status, stdout } = await start(['inspect', calibrated('imagej.tif')], { env }).done;
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/frame spacing +10 µm +read: ImageJ/),
  ]);
});
