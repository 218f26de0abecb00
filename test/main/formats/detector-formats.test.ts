// SMV, mar345 and CBF files of other compressions, as FabIO, CBFlib and CCP4 write them.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { readSamples } from '../../../main/common/frame-source.js';
import { upTo } from '../../../main/common/numbers.js';
import { SAMPLE_ARRAYS, viewSamples } from '../../../main/common/samples.js';
import { Files } from '../../../main/formats/files.js';
import { openStack } from '../../../main/formats/open-stack.js';
import { headerFacts } from '../../../main/formats/pages/header-fields.js';
import { formatOf, unknownFormat } from '../../../main/formats/table.js';
import { HeaderReader } from '../../../main/io/header-reader.js';
import { FIXTURES, newFolder, readContext } from '../../support/files.js';
import { damage, edits, forAll, readOrRefuse } from '../../support/properties.js';

const FOLDER = join(FIXTURES, 'detector-formats');
const PIXELS = 24 * 24;
const bytesOf = (name) => readFileSync(join(FOLDER, name));
const COUNTS = viewSamples(
  'int32',
  new Uint8Array(bytesOf('counts.npy').subarray(-3 * 4 * PIXELS)),
);
const READABLE = readdirSync(FOLDER).filter((name) => !/canonical|\.n?py$|^_/.test(name));

const files = new Files(0);
afterAll(() => files.close());

async function read(bytes) {
  const reader = HeaderReader.of('frame', bytes);
  const format = await formatOf(reader);
  if (!format?.readPages) throw unknownFormat('frame');
  const pages = await format.readPages(reader);
  const values = [];
  for (const page of pages) values.push(...viewSamples(page.shape.type, await page.decode(reader)));
  const facts = headerFacts(1, () => pages[0].fields, 'exposure');
  return { format: format.name, type: pages[0].shape.type, values, ...facts };
}

function replaced(name, text, other) {
  return Buffer.from(bytesOf(name).toString('latin1').replace(text, other), 'latin1');
}

function withWord(name, offset, value) {
  const bytes = bytesOf(name);
  bytes.writeInt32LE(value, offset);
  return bytes;
}

function smv(entries, words) {
  const header = `{\nHEADER_BYTES=  512;\nDIM=2;\nSIZE1=2;\nSIZE2=2;\n${entries}\n}\n`;
  return Buffer.concat([Buffer.from(header.padEnd(512)), Buffer.from(words.buffer)]);
}

test.each([
  ['packed-int32.cbf', 'CBF', 'int32', 1],
  ['packed-uint16.cbf', 'CBF', 'uint16', 1],
  ['v2-uint32.cbf', 'CBF', 'uint32', 1],
  ['v2-int8.cbf', 'CBF', 'int8', 1],
  ['flat-int32.cbf', 'CBF', 'int32', 1],
  ['v2-flat-int16.cbf', 'CBF', 'int16', 1],
  ['sections-int32.cbf', 'CBF', 'int32', 3],
  ['uncorrelated-int32.cbf', 'CBF', 'int32', 3],
  ['none-int16.cbf', 'CBF', 'int16', 1],
  ['none-float32.cbf', 'CBF', 'float32', 1],
  ['little.mar2300', 'mar345', 'uint32', 1],
  ['big.mar2300', 'mar345', 'uint32', 1],
  ['v2.mar2300', 'mar345', 'uint32', 1],
  ['adsc.img', 'SMV', 'uint16', 1],
  ['dtrek.img', 'SMV', 'int32', 1],
])('%s has the pixels that were written', async (name, format, type, images) => {
  const values = [...SAMPLE_ARRAYS[type].from(COUNTS.subarray(0, images * PIXELS))];
  expect(await read(bytesOf(name))).toMatchObject({ format, type, values });
});

test.each([
  ['adsc.img', [102.4, 102.4], 0.9795, 1.5, 65000],
  ['dtrek.img', [80, 90], 1.54178, 20, 1048575],
  ['big.mar2300', [100, 150], 1.54178, 60, undefined],
  ['packed-int32.cbf', [172, 172], 0.9795, 0.5, undefined],
])('the header of %s', async (name, microns, angstroms, seconds, saturation) => {
  const found = await read(bytesOf(name));
  expect(found).toMatchObject({ counters: [seconds], saturation, geometry: undefined });
  expect(found.wavelength * 1e10).toBeCloseTo(angstroms, 9);
  expect(found.pixelMetres.map((size) => size * 1e6)).toEqual(
    microns.map((size) => expect.closeTo(size, 9)),
  );
});

test('R-AXIS counts above 15 bits are expanded', async () => {
  const words = Uint16Array.of(7, 0x7fff, 0x8000 + 1024, 0xffff);
  const { values } = await read(smv('RAXIS_COMPRESSION_RATIO=32;', words));
  expect(values).toEqual([7, 32767, 32768, 1048544]);
});

test.each([
  ['dtrek.img', 'img', (bytes) => bytes],
  ['v2.mar2300', 'mar2300', (bytes) => bytes],
  ['little.mar2300', 'mar3450.gz', gzipSync],
  ['sections-int32.cbf', 'cbf.gz', gzipSync],
])('a folder of files like %s, ending in %s, opens', async (name, ending, wrap) => {
  const folder = newFolder();
  for (const frame of [1, 2])
    writeFileSync(join(folder, `x_${frame}.${ending}`), wrap(bytesOf(name)));
  const { images } = await openStack(readContext(files), [folder]);
  const { values } = await read(bytesOf(name));
  const found = await readSamples(images, upTo(images.frames), upTo(images.height));
  expect([...found]).toEqual([...values, ...values]);
});

describe('bad files', () => {
  const words = new Uint16Array(4);
  test.each([
    ['with x-CBF_CANONICAL', bytesOf('canonical.cbf')],
    ['not those of 24 x 24', replaced('flat-int32.cbf', '; "flat"', '')],
    ['not those of 24 x 24', replaced('packed-int32.cbf', 'PACKED', 'PACKED_V2')],
    ['does not give its sides', replaced('packed-int32.cbf', /X-Binary-Size-Fastest.*/, '')],
    ['spiral', withWord('little.mar2300', 12, 2)],
    ['not that of 24 x 24', withWord('little.mar2300', 4, 60000)],
    ['overflows among', withWord('little.mar2300', 8, 2 ** 30)],
    ['no packed image', withWord('little.mar2300', 8, 0)],
    ['pixel 577', withWord('little.mar2300', 4096, 577)],
    ['do not unpack', bytesOf('little.mar2300').fill(0, 4600)],
    ['longer than its 23 x 24', replaced('dtrek.img', 'SIZE1= 24', 'SIZE1= 23')],
    ['truncated', smv('SIZE1=9000;\nSIZE2=9000;', words)],
    ['unknown type "complex"', smv('TYPE=complex;', words)],
    ['compressed with DTCBF', smv('COMPRESSION=DTCBF;', words)],
    ['byte order', smv('BYTE_ORDER=vax;', words)],
  ])('one is refused with "%s"', async (message, bytes) => {
    await expect(read(bytes)).rejects.toThrow(message);
  });

  test.each(READABLE)('%s is refused if cut short, and survives damage', async (name) => {
    const sound = bytesOf(name);
    const end = sound.length - (name.endsWith('.cbf') ? 50 : 2);
    for (let length = end; length > 0; length -= 37) {
      expect(await readOrRefuse('frame', () => read(sound.subarray(0, length)))).toBeUndefined();
    }
    await forAll(100, edits, (changes) =>
      readOrRefuse('frame', () => read(damage(sound, changes))),
    );
  });
});
