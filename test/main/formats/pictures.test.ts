import { writeFileSync } from 'node:fs';
import { encode } from 'fast-png';
import jpeg from 'jpeg-js';
import { expect, test } from 'vitest';
import { viewSamples } from '../../../main/common/samples.js';
import { decodeImage, describeImages } from '../../../main/formats/pages/tasks.js';
import { newPath } from '../../support/files.js';
import { damage, edits, forAll, readOrRefuse } from '../../support/properties.js';

const SIZE = { width: 3, height: 2 };
const RAMP = { width: 24, height: 16 };

async function read(contents, path = newPath('picture')) {
  writeFileSync(path, contents);
  const { shape } = await describeImages(path, { channel: 0, wantsMask: false });
  return { ...shape, values: [...viewSamples(shape.type, await decodeImage(path, 0))] };
}

const png = (data, more, options = {}) => encode({ ...SIZE, data, ...more }, options);
const colours = [255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255, 0, 0, 0, 9, 9, 9];
const lumas = [76, 150, 29, 255, 0, 9];
const deep = [0, 1, 255, 256, 40_000, 65_535];
const withAlpha = (values, each) =>
  values.flatMap((value, at) => ((at + 1) % each ? value : [value, 7]));
const palette = lumas.map((_, at) => colours.slice(3 * at, 3 * at + 3));
const rampJpeg = jpeg.encode(
  { ...RAMP, data: new Uint8Array(4 * 24 * 16).map((_, at) => 10 * ((at >> 2) % 24)) },
  95,
).data;

test.each([
  ['8-bit grey', png(Uint8Array.from(lumas), { channels: 1 }), 'uint8', lumas],
  ['16-bit grey', png(Uint16Array.from(deep), { channels: 1, depth: 16 }), 'uint16', deep],
  [
    'interlaced',
    png(Uint8Array.from(lumas), { channels: 1 }, { interlace: 'Adam7' }),
    'uint8',
    lumas,
  ],
  ['grey with alpha', png(Uint8Array.from(withAlpha(lumas, 1)), { channels: 2 }), 'uint8', lumas],
  ['colour', png(Uint8Array.from(colours), { channels: 3 }), 'uint8', lumas],
  [
    'colour with alpha',
    png(Uint8Array.from(withAlpha(colours, 3)), { channels: 4 }),
    'uint8',
    lumas,
  ],
  ['a palette', png(Uint8Array.of(0, 1, 2, 3, 4, 5), { channels: 1, palette }), 'uint8', lumas],
  [
    'one bit',
    png(Uint8Array.of(0b10100000, 0b01100000), { channels: 1, depth: 1 }),
    'uint8',
    [255, 0, 255, 0, 255, 255],
  ],
])('a PNG of %s is read as grey', async (_, contents, type, values) => {
  expect(await read(contents)).toEqual({ ...SIZE, type, values });
});

test('a JPEG is read as grey', async () => {
  const { values, ...shape } = await read(rampJpeg);
  expect(shape).toEqual({ ...RAMP, type: 'uint8' });
  values.forEach((value, at) => expect(Math.abs(value - 10 * (at % 24))).toBeLessThan(4));
});

test('a picture that is cut short, or claims a huge size, is refused', async () => {
  const sound = Buffer.from(png(Uint8Array.from(colours), { channels: 3 }));
  await expect(read(sound.subarray(0, -20))).rejects.toThrow(/damaged or cut short/);
  await expect(read(rampJpeg.subarray(0, -30))).rejects.toThrow(/damaged or cut short/);
  await expect(read(sound.fill(0x7f, 16, 24))).rejects.toThrow(/limits/);
});

test.each([
  ['PNG', png(Uint16Array.from(deep), { channels: 1, depth: 16 })],
  ['JPEG', rampJpeg],
])('a damaged %s is read or refused in plain words', async (_, sound) => {
  const path = newPath('damaged');
  await forAll(100, edits, async (changes) => {
    const image = await readOrRefuse(path, () => read(damage(Buffer.from(sound), changes), path));
    if (image) expect(image.values).toHaveLength(image.width * image.height);
  });
});
