import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromFile } from 'geotiff';
import { afterAll, describe, expect, test } from 'vitest';
import { InputError } from '../../../main/common/errors.js';
import { readSamples } from '../../../main/common/frame-source.js';
import { indicesOf, upTo } from '../../../main/common/numbers.js';
import { seededRandom } from '../../../main/common/random.js';
import { viewBytes } from '../../../main/common/samples.js';
import { Files } from '../../../main/formats/files.js';
import { openSelection } from '../../../main/formats/hdf5/stack.js';
import { listImages } from '../../../main/formats/image-folder.js';
import { tiffHeader } from '../../../main/formats/tiff/header.js';
import { OpenFile } from '../../../main/io/open-file.js';
import { FIXTURES, hdf5, newFolder, newPath, openImages, writeHdf5 } from '../../support/files.js';

const files = new Files(0);
afterAll(() => files.close());

async function openDataset(file, dataset) {
  const { projections } = await files.workers.run('hdf5', 'describeScan', { file, dataset });
  return openSelection(files, projections);
}

/** Every fixture holds 100 * frame + 10 * row + column. */
async function expectPattern(stack, needsDecoding) {
  expect(stack).toMatchObject({ frames: 4, height: 6, width: 7, needsDecoding });
  const expected = [1, 2, 3].flatMap((frame) =>
    [3, 4].flatMap((row) => indicesOf(upTo(7)).map((column) => 100 * frame + 10 * row + column)),
  );
  expect([...(await readSamples(stack, { start: 1, end: 4 }, { start: 3, end: 5 }))]).toEqual(
    expected,
  );
}

describe.each(['layouts.h5', 'layouts-latest.h5'])('%s from h5py', (name) => {
  const direct = ['little-u2', 'little-i4', 'by-frame', 'by-three', 'growing'];
  test.each([
    ...['little-u2', 'big-u2', 'little-i4', 'little-f2', 'big-f4', 'little-f8', 'little-i8'],
    ...['by-frame', 'by-three', 'growing', 'by-sinogram', 'lzf', 'rows-first', 'columns-first'],
  ])('%s', async (dataset) => {
    await expectPattern(
      await openDataset(join(FIXTURES, name), dataset),
      !direct.includes(dataset),
    );
  });
});

describe('HDF5', () => {
  test.each([
    ['user-block.h5', false],
    ['virtual.h5', true],
  ])('%s', async (name, needsDecoding) => {
    await expectPattern(await openDataset(join(FIXTURES, name), 'data'), needsDecoding);
  });

  test('a virtual dataset without its source is an error, not zeros', async () => {
    const alone = newPath('virtual.h5');
    copyFileSync(join(FIXTURES, 'virtual.h5'), alone);
    await expect(openDataset(alone, 'data')).rejects.toThrow(/user-block.h5, which is missing/);
  });

  test('bitshuffle with LZ4', async () => {
    hdf5.insert_plugin_search_path(join(FIXTURES, '../../node_modules/h5wasm-plugins/plugins'), 0);
    const data = Uint16Array.from({ length: 4096 }, (_, index) => index % 7);
    const compressed = {
      data,
      shape: [2, 32, 64],
      chunks: [1, 32, 64],
      compression: 32008,
      compression_opts: [0, 2],
    };
    const stack = await openDataset(writeHdf5(newPath('b.h5'), { data: compressed }), 'data');
    expect(stack.needsDecoding).toBe(true);
    expect(await readSamples(stack, upTo(2), upTo(32))).toEqual(data);
  });

  test('a chunk index of several levels is followed', async () => {
    const data = Uint16Array.from({ length: 600 }, (_, index) => index);
    const path = writeHdf5(newPath('many.h5'), {
      data: { data, shape: [300, 1, 2], chunks: [1, 1, 2] },
    });
    expect(await readSamples(await openDataset(path, 'data'), upTo(300), upTo(1))).toEqual(data);
  });

  test('a damaged chunk is an error that names the frames', async () => {
    const data = Float32Array.from({ length: 8192 }, seededRandom(1));
    const path = writeHdf5(newPath('d.h5'), {
      data: { data, shape: [2, 64, 64], chunks: [1, 64, 64], compression: 'gzip' },
    });
    writeFileSync(path, readFileSync(path).fill(0, 8000, 9000));
    const reading = readSamples(await openDataset(path, 'data'), upTo(2), upTo(64));
    await expect(reading).rejects.toThrow(/frames 0 to 1 of .*d\.h5::\/data: the file is damaged/);
  });
});

describe('TIFF', () => {
  test.each([
    ['strips', false],
    ['big', false],
    ['imagej-one-directory', false],
    ['imagej-big-endian', false],
    ['big-endian', false],
    ['float64', true],
    ['deflate', true],
    ['tiled', true],
    ['lzw', true],
    ['twelve-bits', true],
  ])('%s', async (name, needsDecoding) => {
    await expectPattern(await openImages(files, join(FIXTURES, `${name}.tif`)), needsDecoding);
  });

  test('colour is refused', async () => {
    await expect(openImages(files, join(FIXTURES, 'colour.tif'))).rejects.toThrow(
      '3 colour channels',
    );
  });

  test.each(['strips', 'big'])(
    '%s, cut or corrupted, opens or gives a clear error',
    async (name) => {
      const whole = readFileSync(join(FIXTURES, `${name}.tif`));
      const random = seededRandom(2);
      const path = newPath('bad.tif');
      let refused = 0;
      for (let trial = 0; trial < 300; trial++) {
        const bytes = Buffer.from(trial % 3 ? whole : whole.subarray(0, random() * whole.length));
        for (let flip = 0; flip < 3 * (trial % 3); flip++)
          bytes[Math.floor(random() * bytes.length)] = 256 * random();
        writeFileSync(path, bytes);
        await openImages(files, path).catch((error) => {
          expect(error).toBeInstanceOf(InputError);
          expect(error.message).toContain(path);
          refused++;
        });
      }
      expect(refused).toBeGreaterThan(100);
    },
  );

  test('a folder is in natural order, without hidden and other files', async () => {
    const folder = newFolder();
    for (const name of ['p10.tif', 'p2.TIFF', 'P1.tif', '._p1.tif', 'log.txt'])
      writeFileSync(join(folder, name), '');
    mkdirSync(join(folder, 'more'));
    expect((await listImages(folder, 'scan')).paths).toEqual(
      ['P1.tif', 'p2.TIFF', 'p10.tif'].map((name) => join(folder, name)),
    );
  });

  test('past 4 GiB the header is BigTIFF, and another library finds the last page', async () => {
    const metadata = { description: 'x', software: 'y' };
    const shape = { height: 1024, width: 1024, type: 'float32' };
    expect(tiffHeader({ ...shape, frames: 1023 }, metadata)[2]).toBe(42);
    const header = tiffHeader({ ...shape, frames: 1025 }, metadata);
    expect(header[2]).toBe(43);

    const path = newPath('sparse.tif');
    await OpenFile.use(path, 'w', async (file) => {
      await file.write(0, header);
      await file.write(header.length + 1025 * 2 ** 22 - 4, viewBytes(Float32Array.of(7.5)));
    });
    const lastRow = { start: 1023, end: 1024 };
    const tiff = await fromFile(path);
    const [theirs] = await (
      await tiff.getImage(1024)
    ).readRasters({ window: [0, 1023, 1024, 1024] });
    await tiff.close();
    const ours = await readSamples(
      await openImages(files, path),
      { start: 1024, end: 1025 },
      lastRow,
    );
    expect([theirs.at(-1), ours.at(-1)]).toEqual([7.5, 7.5]);
  });
});
