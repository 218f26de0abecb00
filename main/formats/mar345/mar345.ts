// mar345 image plates: a header of 16 words and lines of text, a table of the pixels above 16 bits,
// and the image in CCP4's packing.
import { InputError } from '../../common/errors.js';
import { checkSides } from '../../common/limits.js';
import { roundUp } from '../../common/numbers.js';
import { viewBytes } from '../../common/samples.js';
import type { HeaderReader } from '../../io/header-reader.js';
import { truncated } from '../../system/file-errors.js';
import {
  fewestPackedBytes,
  mostPackedBytes,
  unpackOffsets,
  type PackVersion,
} from '../pages/ccp4-pack.js';
import type { Fields, Page } from '../pages/page.js';
import { withPilatusKeys } from '../pages/pilatus-keys.js';

/** The number 1234, in the byte order of the header and the table. */
export const MAR345_MAGICS = { little: '\xd2\x04\0\0', big: '\0\0\x04\xd2' };

const HEADER_BYTES = 4096;
const TEXT_START = 64;
/** Places among the header's words. Lengths are in µm, and the wavelength in 10⁻⁶ Å. */
const WORD = { width: 1, overflows: 2, format: 3, pixels: 5, column: 6, row: 7, wavelength: 8 };
const SPIRAL_FORMAT = 2;
/** An overflow is a pixel's number, counted from 1, and its value. Eight make a record. */
const OVERFLOW_BYTES = 8;
const RECORD_BYTES = 64;
const PACK_LINE = /^[\s\0]*CCP4 packed image( V2)?, X: *(\d+), Y: *(\d+)\n/;
const PACK_LINE_BYTES = 256;
const WIDEST_OFFSET = 32;
/** What a writer may leave after the last pixel. More shows that blocks were misread. */
const SPARE_BYTES = 8;

interface Layout {
  readonly height: number;
  readonly width: number;
  readonly bigEndian: boolean;
  readonly overflows: number;
  readonly version: PackVersion;
  /** Where the packed pixels begin. They reach to the end of the file. */
  readonly offset: number;
}

function damaged(path: string, cause: string): InputError {
  return new InputError(`${path} is a damaged mar345 file: ${cause}.`);
}

function wordOf(bytes: Buffer, place: number, bigEndian: boolean): number {
  return bigEndian ? bytes.readInt32BE(4 * place) : bytes.readInt32LE(4 * place);
}

/** `TIME 60` gives `time`, and `PIXEL LENGTH 100 HEIGHT 100` also `pixel_length` and `pixel_height`. */
function parseFields(text: string): Fields {
  const fields = new Map<string, string>();
  for (const line of text.split('END OF HEADER', 1)[0].split('\n')) {
    const [key, ...words] = line.toLowerCase().trim().split(/\s+/);
    if (words.length > 0) fields.set(key, words.join(' '));
    for (let place = 1; place < words.length; place += 2) {
      fields.set(`${key}_${words[place - 1]}`, words[place]);
    }
  }
  return fields;
}

/** There is no geometry: programs differ in the corner and the axis that `CENTER` counts from. */
function fieldsOf(header: Buffer, bigEndian: boolean): Fields {
  const fields = parseFields(header.toString('latin1', TEXT_START));
  // FabIO writes no line for a figure that it lacks, and a placeholder in its word.
  const figure = (key: string, place: number, scale: number, placeholder: number): number => {
    const word = wordOf(header, place, bigEndian);
    return Number(fields.get(key)) || (word === placeholder ? NaN : word / scale);
  };
  const pixelMicrons = [
    figure('pixel_length', WORD.column, 1, 1),
    figure('pixel_height', WORD.row, 1, 1),
  ];
  return withPilatusKeys(fields, {
    pixelMm: pixelMicrons.map((microns) => microns / 1000),
    wavelengthAngstroms: figure('wavelength', WORD.wavelength, 1e6, 1e6),
    exposureSeconds: Number(fields.get('time')),
  });
}

async function readLayout(
  reader: HeaderReader,
  header: Buffer,
  bigEndian: boolean,
): Promise<Layout> {
  const { path, size } = reader;
  const word = (place: number): number => wordOf(header, place, bigEndian);
  if (word(WORD.format) === SPIRAL_FORMAT) {
    throw new InputError(`${path} is a mar345 spiral scan. Convert it to an image first.`);
  }
  const [width, pixels, overflows] = [WORD.width, WORD.pixels, WORD.overflows].map(word);
  if (overflows < 0 || overflows > pixels) {
    throw damaged(path, `it announces ${overflows} overflows among ${pixels} pixels`);
  }

  const lineAt = HEADER_BYTES + roundUp(overflows * OVERFLOW_BYTES, RECORD_BYTES);
  if (lineAt >= size) throw truncated(path);
  const text = await reader.bytes(lineAt, Math.min(size - lineAt, PACK_LINE_BYTES));
  const line = PACK_LINE.exec(text.toString('latin1'));
  if (!line) throw damaged(path, 'no packed image follows its header');
  const [columns, height] = [line[2], line[3]].map(Number);
  // No pixel of a single column has neighbours to be predicted from.
  if (columns !== width || width * height !== pixels || width < 2) {
    throw damaged(path, `its header is not that of ${columns} x ${height} pixels`);
  }
  checkSides(path, height, width);

  const offset = lineAt + line[0].length;
  reader.require(offset, fewestPackedBytes(pixels));
  if (size - offset > mostPackedBytes(pixels, WIDEST_OFFSET) + SPARE_BYTES) {
    throw damaged(path, `it is longer than its ${width} x ${height} pixels need`);
  }
  return { height, width, bigEndian, overflows, version: line[1] ? 2 : 1, offset };
}

/**
 * Turns offsets into pixels. The prediction is the mean of the pixel before and the three above,
 * taken as signed words and across the ends of rows. Until there are four, it is the pixel before.
 */
function addPredictions(words: Int16Array, width: number): void {
  const averagedFrom = Math.min(width + 1, words.length);
  for (let pixel = 1; pixel < averagedFrom; pixel++) words[pixel] += words[pixel - 1];
  for (let pixel = averagedFrom; pixel < words.length; pixel++) {
    const above = pixel - width;
    const sum = words[pixel - 1] + words[above - 1] + words[above] + words[above + 1];
    words[pixel] += Math.trunc((sum + 2) / 4);
  }
}

async function putOverflows(
  reader: HeaderReader,
  { overflows, bigEndian }: Layout,
  pixels: Uint32Array,
): Promise<void> {
  const table = await reader.bytes(HEADER_BYTES, overflows * OVERFLOW_BYTES);
  for (let entry = 0; entry < overflows; entry++) {
    const number = wordOf(table, 2 * entry, bigEndian);
    const value = wordOf(table, 2 * entry + 1, bigEndian);
    if (number < 0 || number > pixels.length || value < 0) {
      throw damaged(reader.path, `an overflow gives pixel ${number} the value ${value}`);
    }
    if (number > 0) pixels[number - 1] = value;
  }
}

async function decode(reader: HeaderReader, layout: Layout): Promise<Uint8Array> {
  const { height, width, version, offset } = layout;
  const packed = await reader.bytes(offset, reader.size - offset);
  const words = new Int16Array(height * width);
  const used = unpackOffsets(packed, version, WIDEST_OFFSET, words);
  if (used === undefined || packed.length - used > SPARE_BYTES) {
    throw new InputError(
      `${reader.path} is a truncated or damaged mar345 file: ` +
        `its data do not unpack to ${width} x ${height} pixels.`,
    );
  }
  addPredictions(words, width);
  const pixels = new Uint32Array(new Uint16Array(words.buffer));
  await putOverflows(reader, layout, pixels);
  return viewBytes(pixels);
}

export async function readMar345(reader: HeaderReader): Promise<Page[]> {
  const header = await reader.bytes(0, HEADER_BYTES);
  const bigEndian = header.toString('latin1', 0, 4) === MAR345_MAGICS.big;
  const layout = await readLayout(reader, header, bigEndian);
  return [
    {
      shape: { height: layout.height, width: layout.width, type: 'uint32' },
      fields: fieldsOf(header, bigEndian),
      decode: (source) => decode(source, layout),
    },
  ];
}
