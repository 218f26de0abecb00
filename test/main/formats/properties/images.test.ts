import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { upTo } from '../../../../main/common/numbers.js';
import { viewSamples } from '../../../../main/common/samples.js';
import { maskEncoder } from '../../../../main/formats/masks/mask.js';
import { decodeImage, describeImages } from '../../../../main/formats/pages/tasks.js';
import { decodePage } from '../../../../main/formats/tiff/decode.js';
import { encodeTiff } from '../../../../main/formats/tiff/header.js';
import { fixture, writeText } from '../../../support/diffraction.js';
import { FIXTURES, newFolder } from '../../../support/files.js';
import { IMAGE_FILES, oneOf, stacksOf } from '../../../support/image-files.js';
import { damage, edits, forAll, place, readOrRefuse } from '../../../support/properties.js';

const folder = newFolder();
let filesMade = 0;

/** The readers remember their latest file by name, so each gets its own. */
async function withFile(bytes, use) {
  const path = join(folder, `image ${filesMade++}`);
  writeFileSync(path, bytes);
  return use(path).finally(() => rmSync(path));
}

async function readAll(path) {
  const { shape, frames } = await describeImages(path, { counter: 'exposure' });
  const images = [];
  for (const page of frames.keys()) {
    images.push(viewSamples(shape.type, await decodeImage(path, page)));
    expect(images[page].length).toBe(shape.height * shape.width);
  }
  const values = images.flatMap((pixels) => [...pixels]);
  return { frames: frames.length, height: shape.height, width: shape.width, values };
}

const read = (bytes) => withFile(bytes, readAll);
const tryToRead = (bytes) => withFile(bytes, (path) => readOrRefuse(path, () => readAll(path)));

/** Much faster than `toEqual` on thousands of numbers. */
function expectSame(found, expected) {
  expect(JSON.stringify(found)).toBe(JSON.stringify(expected));
}

describe.each(Object.entries(IMAGE_FILES))('%s', (format, files) => {
  const cases = format === 'TIFF' ? 120 : 40;

  test('what is written reads back, also inside gzip', async () => {
    await forAll(cases, fc.tuple(files, fc.boolean()), async ([{ bytes, holds }, isZipped]) => {
      expectSame(await read(isZipped ? gzipSync(bytes) : bytes), holds);
    });
  });

  test('a file that is cut short is refused on opening, unless it ends between images', async () => {
    await forAll(cases, fc.tuple(files, place), ([{ bytes, holds }, end]) =>
      withFile(bytes.subarray(0, end % bytes.length), async (path) => {
        if (!(await readOrRefuse(path, () => describeImages(path, {})))) return;
        const { values } = await readAll(path);
        expect(format).toBe('EDF');
        expectSame(values, holds.values.slice(0, values.length));
      }),
    );
  });

  test('a corrupted file is read or refused', async () => {
    let refused = 0;
    await forAll(2 * cases, fc.tuple(files, edits), async ([{ bytes }, changes]) => {
      const spans = [upTo(24), upTo(Math.min(bytes.length, 300)), upTo(bytes.length)];
      if (!(await tryToRead(damage(bytes, changes, spans)))) refused++;
    });
    expect(refused).toBeGreaterThan(cases / 2);
  });
});

test('any rows of a TIFF page are those of the whole', async () => {
  await forAll(60, fc.tuple(IMAGE_FILES.TIFF, place, place), ([{ bytes, holds }, ...ends]) =>
    withFile(bytes, async (path) => {
      const { shape } = await describeImages(path, {});
      const [start, last] = ends.map((end) => end % holds.height).sort((a, b) => a - b);
      const rows = viewSamples(shape.type, await decodePage(path, 0, { start, end: last + 1 }));
      expectSame([...rows], holds.values.slice(start * holds.width, (last + 1) * holds.width));
    }),
  );
});

test("beambench's own TIFF files and masks read back", async () => {
  const stacks = stacksOf(['uint8', 'int16', 'float32'], 1);
  await forAll(30, fc.tuple(stacks, oneOf('a.edf', 'a.npy')), async ([stack, name]) => {
    const encode = stack.type === 'uint8' ? maskEncoder(name) : encodeTiff;
    expectSame((await read(encode(stack.images[0], stack, ''))).values, stack.values);
  });
});

describe("other programs' files", () => {
  const CODECS = join(FIXTURES, 'codecs.tif');
  const pattern = (at) => 10 * Math.floor(at / 7) + (at % 7);

  test.each(
    [
      ...['big-endian differences', 'big-endian float differences', 'float16', 'int64'],
      ...['float64 in tiles', 'PackBits', 'Zstandard', 'LERC'],
    ].map((name, page) => [name, page]),
  )('TIFF with %s', async (_, page) => {
    const type = { 0: 'uint16', 7: 'uint8' }[page] ?? 'float32';
    const pixels = viewSamples(type, await decodePage(CODECS, page, upTo(6)));
    expect([...pixels]).toEqual(Array.from({ length: 42 }, (_, at) => pattern(at)));
  });

  const frame = Array.from({ length: 42 }, (_, at) => pattern(at));
  test.each([
    ['bytes that are stored raw', 0, 'uint8', frame.filter((_, at) => at % 7 === 0)],
    ['NaN', 1, 'float32', frame.map((value) => (value % 3 === 0 ? NaN : value))],
    ['Deflate on top', 2, 'uint16', frame],
    ['Zstandard on top', 3, 'uint16', frame],
  ])('LERC with %s', async (_, page, type, expected) => {
    const bytes = await decodePage(join(FIXTURES, 'lerc.tif'), page, upTo(6));
    expect([...viewSamples(type, bytes)]).toEqual(expected);
  });

  test('TIFF of single bits', async () => {
    const pixels = viewSamples('float32', await decodePage(CODECS, 8, upTo(6)));
    expect(pixels).toEqual(new Float32Array(42).map((_, at) => Number(pattern(at) % 3 === 0)));
  });

  test('TIFF with JPEG', async () => {
    const { values } = await readAll(join(FIXTURES, 'jpeg.tif'));
    expect(values.map((value, at) => Math.abs(value - pattern(at)) <= 2)).toEqual(
      Array(42).fill(true),
    );
  });

  test('an empty LZW mask in one strip, whose codes grow as long as they can', async () => {
    const pixels = await decodeImage(join(FIXTURES, 'lzw-zeros.tif'), 0);
    expect(Buffer.alloc(4000 * 4000).equals(pixels)).toBe(true);
  });

  test('each TIFF codec reads or refuses damaged data', async () => {
    const sound = readFileSync(CODECS);
    await forAll(20, edits, (changes) =>
      withFile(damage(sound, changes), async (path) => {
        for (let page = 0; page < 9; page++) {
          await readOrRefuse(path, () => decodePage(path, page, upTo(1)));
        }
      }),
    );
  });

  test.each([
    ...['lzw', 'twelve-bits', 'jpeg', 'imagej-one-directory'].map((name) =>
      join(FIXTURES, `${name}.tif`),
    ),
    ...['frames.edf.bz2', 'frame.cbf.bz2'].map(fixture),
  ])('corrupted, number %# is read or refused', async (path) => {
    const sound = readFileSync(path);
    await forAll(25, edits, (changes) => tryToRead(damage(sound, changes)));
  });

  test('damage to a gzip file never changes a pixel', async () => {
    await forAll(30, fc.tuple(IMAGE_FILES.EDF, edits), async ([{ bytes, holds }, changes]) => {
      expectSame((await tryToRead(damage(gzipSync(bytes), changes))) ?? holds, holds);
    });
  });
});

describe('limits are applied on opening, however long the file is', () => {
  const npy = (shape, length = '\x50\0\0\0') =>
    `\x93NUMPY\x02\0${length}{'descr': '|u1', 'fortran_order': False, 'shape': (${shape})}`;
  const cbf = (entries) =>
    '###CBF\n--CIF-BINARY-FORMAT-SECTION--\nconversions=BYTE_OFFSET\n' +
    `X-Binary-Size-Fastest-Dimension: 3\nX-Binary-Size-Second-Dimension: 2\n${entries}\n\x0c\x1a\x04\xd5`;
  const tiff = (shape, description = '') =>
    encodeTiff(new Uint8Array(0), { type: 'uint8', ...shape }, description).toString('latin1');
  const deflated = (text) =>
    text.replace('\x03\x01\x03\0\x01\0\0\0\x01', '\x03\x01\x03\0\x01\0\0\0\x08');

  test.each([
    [npy('65537, 1'), '65536 a side'],
    [npy('12000, 12000'), '134217728 in all'],
    [npy('1000001, 1, 1'), 'more than 1000000 images'],
    [npy('1, 1', '\0\0\0\x70'), 'more than 65536 bytes of header'],
    [tiff({ height: 1, width: 1 }, 'ImageJ=1\nimages=1000001'), 'more than 1000000 images'],
    [deflated(tiff({ height: 12000, width: 12000 })), '134217728 in all'],
    [cbf('X-Binary-Size: 2000000000'), 'not those of 3 x 2 pixels'],
    [cbf('X-Binary-Size: 8\nX-Binary-Number-of-Elements: 8'), 'not those of 3 x 2 pixels'],
    ['{\nDim_1 = 9000; Dim_2 = 9000; Compression = Z; Size = 99;}\n', 'has 99 bytes'],
    ['\x1f\x8b', 'more than 1 GiB'],
  ])('%#', async (start, message) => {
    const path = writeText('sparse', Buffer.from(start, 'latin1'));
    truncateSync(path, 2 ** 31);
    await expect(describeImages(path, {})).rejects.toThrow(message);
    rmSync(path);
  });
});

test.each(['utf8', 'latin1'])(
  'a header in %s may have µm, Å and decimal commas',
  async (encoding) => {
    const header = `{\nDim_1 = 1; DataType = UnsignedByte; Center_1 = 1; Center_2 = 1; PSize_1 = 75 µm;
    PSize_2 = 75 µm; SampleDistance = 1,5; WaveLength = 0,5 Å; }\n0`;
    expect(
      await describeImages(writeText('a.edf', Buffer.from(header, encoding)), {}),
    ).toMatchObject({
      geometry: { distance: 1.5, pixel1: expect.closeTo(75e-6, 12) },
      wavelength: 5e-11,
    });
  },
);
