// Arrays that Python's zarr has written: see test/fixtures/zarr/write.py.
import { cpSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { InputError } from '../../../main/common/errors.js';
import { readSamples } from '../../../main/common/frame-source.js';
import { MIB } from '../../../main/common/numbers.js';
import { Files } from '../../../main/formats/files.js';
import { openStack } from '../../../main/formats/open-stack.js';
import { VIEWS } from '../../../main/viewer/views.js';
import { listFolder } from '../../../main/workbench/folders.js';
import { framesOf } from '../../support/diffraction.js';
import { FIXTURES, newFolder, openImages, readContext } from '../../support/files.js';
import { copyOf, readWhole, zarrFixture } from '../../support/zarr.js';

const files = new Files(MIB);
afterAll(() => files.close());

const SIZE = { height: 6, width: 7 };
const valueAt = (frame, row, column) => 100 * frame + 10 * row + column;
const VALUES = [...framesOf(Float32Array, 5, SIZE, valueAt)];
const read = (path) => readWhole(path, files);

async function refusalOf(path) {
  const error = await read(path).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

function edited(name, file, change) {
  const copy = copyOf(zarrFixture(name));
  const metadata = JSON.parse(readFileSync(join(copy, file), 'utf8'));
  change(metadata);
  writeFileSync(join(copy, file), JSON.stringify(metadata));
  return copy;
}

test.each([
  ['v2-blosc', 'uint16'],
  ['v2-fortran', 'int32'],
  ['v2-filters', 'uint16'],
  ['v2-half', 'float32'],
  ['v3-zstd', 'float32'],
  ['v3-gzip', 'float32'],
  ['v3-transposed', 'float32'],
  ['v3-sharded', 'uint16'],
  ['v3-index-first', 'uint16'],
  ['v3-named', 'uint16'],
  ['ome-0.4', 'uint16'],
  ['ome-xyz', 'uint16'],
])('%s is read as %s, whole and in parts', async (name, type) => {
  const whole = await read(zarrFixture(name));
  expect({ ...whole, values: [...whole.values] }).toMatchObject({
    shape: [5, 6, 7],
    type,
    values: VALUES,
    notices: [],
  });
  const images = await openImages(files, zarrFixture(name));
  const part = await readSamples(images, { start: 2, end: 4 }, { start: 3, end: 5 });
  const expected = framesOf(Float32Array, 2, { ...SIZE, height: 2 }, (frame, row, column) =>
    valueAt(frame + 2, row + 3, column),
  );
  expect([...part]).toEqual([...expected]);
});

test('one image of truth values is a frame of bytes', async () => {
  const { shape, values } = await read(zarrFixture('v3-mask'));
  expect(shape).toEqual([1, 6, 7]);
  expect(values).toEqual(Uint8Array.from(VALUES.slice(0, 42), (value) => value % 2));
});

test.each([
  ['ome-0.4', '', [1, 0.2, 0.1]],
  ['ome-0.4', '/.zattrs', [1, 0.2, 0.1]],
  ['ome-0.4', '/s1', [1, 0.4, 0.2]],
  ['ome-0.4', '::/s1', [1, 0.4, 0.2]],
  ['ome-xyz', '/', [3, 2, 1]],
  ['v3-zstd', '', [undefined, undefined, undefined]],
])('%s%s has the voxels %j µm', async (name, within, steps) => {
  expect((await read(zarrFixture(name) + within)).steps).toEqual(steps);
});

describe('times are the frames', () => {
  test('wherever their axis stands', async () => {
    const copy = edited('v3-named', 'zarr.json', (own) => (own.dimension_names[1] = 't'));
    const { shape, values, notices } = await read(copy);
    expect([shape, [...values], notices]).toEqual([[5, 6, 7], VALUES, []]);
  });

  test.each(['second', 'meter'])('and a scale with the unit %s is no depth', async (unit) => {
    const path = edited('ome-channels', 'zarr.json', (own) => {
      own.attributes.ome.multiscales[0].axes[0] = { name: 't', type: 'time', unit };
    });
    const { values, steps } = await read(path);
    expect([[...values], steps]).toEqual([VALUES, [undefined, 1e6, 1e6]]);
    expect(await VIEWS.identify({ path })).toMatchObject({ kind: 'frames' });
  });
});

test('the viewer tells of missing chunks, and of nothing in a whole volume', async () => {
  const noticesOf = async (name) =>
    (await VIEWS.stack({ source: { role: 'volume', paths: [zarrFixture(name)] } })).notices;
  const { notices } = await read(zarrFixture('v3-sparse'));
  expect(notices).toEqual([expect.stringContaining('files of chunks')]);
  expect(await noticesOf('v3-sparse')).toEqual(notices);
  expect(await noticesOf('v3-zstd')).toBeUndefined();
});

test('a group gives its only image, and has one of several named', async () => {
  const group = newFolder();
  writeFileSync(join(group, '.zgroup'), '{"zarr_format": 2}');
  cpSync(zarrFixture('ome-0.4'), join(group, '0'), { recursive: true });
  expect((await read(group)).steps).toEqual([1, 0.2, 0.1]);
  cpSync(zarrFixture('v2-blosc'), join(group, 'flats'), { recursive: true });
  expect(await refusalOf(group)).toMatch(/group of 0, flats\. Name one/);
});

describe('what would be misread is refused', () => {
  test.each([
    ['ome-channels', '', /has 5 channels/],
    ['ome-channels', '/s0', /has 5 channels/],
    ['v2-bzip2', '', /the codec bz2, which beambench cannot read/],
    ['v3-complex', '', /type "complex64"/],
  ])('%s%s', async (name, within, message) => {
    expect(await refusalOf(zarrFixture(name) + within)).toMatch(message);
  });

  test.each([
    ['ome-0.4', 's0/.zarray', (own) => (own.shape[0] = 3), /has 3 times/],
    ['v3-sharded', 'zarr.json', (own) => own.codecs.push({ name: 'gzip' }), /around its shards/],
    ['v3-sharded', 'zarr.json', (own) => (own.fill_value = '0x7fc0'), /fill_value/],
    ['v3-sharded', 'zarr.json', (own) => (own.storage_transformers = [{}]), /storage_transf/],
    ['v2-filters', '.zarray', (own) => (own.filters[0].astype = '|u1'), /delta filter/],
    ['v2-filters', '.zarray', (own) => (own.filters[1].elementsize = 4), /shuffle of another/],
    ['v2-fortran', '.zarray', (own) => delete own.dimension_separator, /metadata rule out/],
    ['v2-blosc', '.zarray', (own) => (own.chunks = [3000, 6000, 4000]), /limit is 5\d\d/],
    ['v2-blosc', '.zarray', (own) => (own.chunks = [3, 6, 5]), /has 72 of 90 values/],
  ])('%s with a change to %s: %s', async (name, file, change, message) => {
    expect(await refusalOf(edited(name, file, change))).toMatch(message);
  });

  test.each([
    ['v2-blosc', '1.0.1'],
    ['v2-fortran', '1/0/1'],
    ['v2-filters', '0.0.0'],
    ['v2-half', '0.0.0'],
    ['v3-zstd', 'c/1/0/1'],
    ['v3-gzip', 'c/0/0/0'],
    ['v3-sharded', 'c/1/0/0'],
    ['v3-index-first', 'c/0/0/0'],
  ])('%s with a file that is cut short', async (name, key) => {
    const copy = copyOf(zarrFixture(name));
    for (const length of [statSync(join(copy, key)).size - 2, 0]) {
      truncateSync(join(copy, key), length);
      expect(await refusalOf(copy)).toMatch(/is damaged|is truncated/);
    }
  });

  test('a chunk of several frames, whose error names one of them once', async () => {
    const copy = copyOf(zarrFixture('v3-gzip'));
    truncateSync(join(copy, 'c/0/0/0'), 5);
    const { images } = await openStack(readContext(files), [copy]);
    const reads = [0, 1].map((frame) => images.readFrame(frame).catch((error) => error));
    for (const [frame, error] of (await Promise.all(reads)).entries()) {
      expect(error).toBeInstanceOf(InputError);
      expect(error.message.match(/Frame \d is unusable/g)).toEqual([`Frame ${frame} is unusable`]);
    }
  });

  test('a changed byte under a checksum', async () => {
    const copy = copyOf(zarrFixture('v3-transposed'));
    const bytes = readFileSync(join(copy, 'c/1/0/1'));
    bytes[30] ^= 1;
    writeFileSync(join(copy, 'c/1/0/1'), bytes);
    expect(await refusalOf(copy)).toMatch(/Chunk 1, 0, 1 of .* its checksum is wrong/);
  });
});

describe('missing chunks', () => {
  test('are the fill value, with a notice', async () => {
    const { values, notices } = await read(zarrFixture('v3-sparse'));
    expect([...values]).toEqual(VALUES.map((value) => (value < 300 ? value : 2.5)));
    expect(notices).toEqual([expect.stringMatching(/lacks 2 of its 4 files .* read as 2\.5/)]);
  });

  test('are refused without one', async () => {
    const copy = copyOf(zarrFixture('v2-half'));
    rmSync(join(copy, '0.0.0'));
    expect(await refusalOf(copy)).toMatch(/is incomplete/);
  });

  test('are refused if the whole array has gone since it was opened', async () => {
    const copy = copyOf(zarrFixture('v2-blosc'));
    const images = await openImages(files, copy);
    rmSync(copy, { recursive: true });
    await expect(images.readFrame(0)).rejects.toThrow(/has gone/);
  });
});

test('the frames of one chunk are decoded once', async () => {
  const images = await openImages(files, zarrFixture('v3-zstd'));
  await images.readFrame(0);
  const before = files.bytesRead;
  expect([...(await images.readFrame(2))]).toEqual(VALUES.slice(84, 126));
  expect(files.bytesRead).toBe(before);
});

describe('the viewer', () => {
  const source = { role: 'volume', paths: [zarrFixture('ome-0.4')] };

  test.each([
    [0, undefined, 7, 6, (x, y) => valueAt(3, y, x)],
    [1, undefined, 7, 5, (x, y) => valueAt(y, 3, x)],
    [2, undefined, 6, 5, (x, y) => valueAt(y, x, 3)],
    [0, 4, 3, 3, (x, y) => valueAt(3, 2 * y, 2 * x)],
    [2, 5, 3, 5, (x, y) => valueAt(y, 2 * x, 2)],
  ])('cuts across axis %i, with a side of %s', async (axis, side, width, height, expected) => {
    const values = framesOf(Float32Array, 1, { width, height }, (_, y, x) => expected(x, y));
    const plane = await VIEWS.plane({ source, axis, index: 3, view: 'a', side });
    expect(plane).toEqual({ width, height, values });
  });

  test('refuses a plane past the end', () =>
    expect(VIEWS.plane({ source, axis: 2, index: 7, view: 'a' })).rejects.toThrow(/0 to 6/));

  test('gives a plane whose neighbour has been given up', async () => {
    const own = { role: 'volume', paths: [zarrFixture('v3-sharded')] };
    const ask = (index) => VIEWS.plane({ source: own, axis: 0, index, view: 'b' });
    const [, second] = await Promise.allSettled([ask(0), ask(1)]);
    expect([...second.value.values]).toEqual(VALUES.slice(42, 84));
  });

  test('knows a volume, and offers it as a file', async () => {
    const [path] = source.paths;
    expect(await VIEWS.identify({ path })).toMatchObject({ kind: 'volume', isSure: true });
    expect(await VIEWS.stack({ source })).toMatchObject({ levels: 2, voxelSize: [1, 0.2, 0.1] });
    const { entries } = await listFolder(join(FIXTURES, 'zarr'));
    expect(entries.find((entry) => entry.path === path).isFolder).toBe(false);
    expect((await listFolder(path)).file).toBe(path);
    const inside = await listFolder(`${path}/`);
    expect([inside.file, inside.path]).toEqual([undefined, `${path}/`]);
  });
});

test('values that are packed as xarray packs them are refused', async () => {
  const copy = copyOf(zarrFixture('v2-blosc'));
  writeFileSync(join(copy, '.zattrs'), '{"scale_factor": 0.5}');
  await expect(readWhole(copy)).rejects.toThrow('scale_factor');
});
