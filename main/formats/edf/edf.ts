// The ESRF data format: for each image a header of `key = value ;` in braces, then its pixels.
import { unzipSync } from 'node:zlib';
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';
import { InputError } from '../../common/errors.js';
import { checkCount, checkSides, DEFLATE_RATIO, MAX_IMAGES } from '../../common/limits.js';
import { roundUp } from '../../common/numbers.js';
import type { HeaderReader } from '../../io/header-reader.js';
import {
  plainPage,
  shapeOfLayout,
  storedBytes,
  toSamples,
  type Fields,
  type Page,
  type PlainLayout,
  type StoredType,
} from '../pages/page.js';

const MAX_HEADER_BYTES = 2 ** 17;
const USUAL_HEADER_BYTES = 2 ** 12;
const HEADER_UNIT = 512;
const HEADER_END = /\}\r?\n/;
/** Each image gets a copy of a general header's entries. */
const MAX_GENERAL_ENTRIES = 1000;

const TYPES: readonly [RegExp, StoredType][] = [
  [/^unsigned(byte|char|8)$/, 'uint8'],
  [/^signed(byte|char|8)$/, 'int8'],
  [/^unsigned(short(integer)?|16)$/, 'uint16'],
  [/^signed(short(integer)?|16)$/, 'int16'],
  [/^unsigned(integer|long(integer)?|32)$/, 'uint32'],
  [/^signed(integer|long(integer)?|32)$/, 'int32'],
  [/^unsigned64$/, 'uint64'],
  [/^signed64$/, 'int64'],
  [/^float(value|32|ieee32)?$/, 'float32'],
  [/^(double(value|ieee64)?|float(ieee)?64)$/, 'float64'],
];

function damaged(path: string, cause: string): InputError {
  return new InputError(`${path} is a damaged EDF file: ${cause}.`);
}

/** Counters and motors come as a list of names and a list of values. */
function parseFields(text: string): Map<string, string> {
  const fields = new Map<string, string>();
  for (const entry of text.split(';')) {
    const equals = entry.indexOf('=');
    if (equals > 0)
      fields.set(entry.slice(0, equals).trim().toLowerCase(), entry.slice(equals + 1).trim());
  }
  for (const kind of ['counter', 'motor']) {
    const values = fields.get(`${kind}_pos`)?.split(/\s+/) ?? [];
    const names = fields.get(`${kind}_mne`)?.toLowerCase().split(/\s+/) ?? [];
    names.slice(0, values.length).forEach((name, index) => {
      if (!fields.has(name)) fields.set(name, values[index]);
    });
  }
  return fields;
}

function layoutOf(path: string, fields: Fields, offset: number): PlainLayout {
  const name = fields.get('datatype') ?? 'FloatValue';
  const type = TYPES.find(([pattern]) => pattern.test(name.toLowerCase()))?.[1];
  if (!type) throw new InputError(`${path} has pixels of the unknown type "${name.slice(0, 40)}".`);
  if (Number(fields.get('dim_3') ?? 1) !== 1)
    throw new InputError(`${path} holds a volume, not frames.`);
  const [width, height] = [Number(fields.get('dim_1')), Number(fields.get('dim_2') ?? 1)];
  checkSides(path, height, width);
  const order = fields.get('byteorder') ?? 'LowByteFirst';
  if (!/^(low|high)/i.test(order)) throw damaged(path, `its byte order is "${order.slice(0, 40)}"`);
  return { height, width, type, offset, bigEndian: /^high/i.test(order) };
}

function zippedPage(layout: PlainLayout, fields: Fields, length: number): Page {
  const decode = async (reader: HeaderReader): Promise<Uint8Array> => {
    const packed = await reader.bytes(layout.offset, length);
    try {
      const bytes = unzipSync(packed, { maxOutputLength: storedBytes(layout) });
      if (bytes.length === storedBytes(layout)) return toSamples(bytes, layout);
    } catch {
      // Reported below.
    }
    throw damaged(reader.path, 'its compressed pixels do not unpack to its size');
  };
  return { shape: shapeOfLayout(layout), fields, decode };
}

function pageOf(
  reader: HeaderReader,
  fields: Fields,
  offset: number,
): { page: Page; length: number } {
  const layout = layoutOf(reader.path, fields, offset);
  const length = Number(fields.get('edf_binarysize') ?? fields.get('size') ?? storedBytes(layout));
  const compression = fields.get('compression') ?? 'none';
  const isPlain = /^(no|un)/i.test(compression);
  if (!Number.isInteger(length) || length * (isPlain ? 1 : DEFLATE_RATIO) < storedBytes(layout)) {
    throw damaged(
      reader.path,
      `an image of ${layout.width} x ${layout.height} pixels has ${length} bytes`,
    );
  }
  if (isPlain) return { page: plainPage(reader, layout, fields), length };
  reader.require(offset, length);
  if (/^(gz|z)/i.test(compression)) return { page: zippedPage(layout, fields, length), length };
  throw new InputError(`${reader.path} is compressed with ${compression}, which cannot be read.`);
}

/** Text from `position` on, to the end of a header at least, if there is one. */
async function headAt(reader: HeaderReader, position: number): Promise<string> {
  const read = async (most: number): Promise<string> =>
    (await reader.bytes(position, Math.min(reader.size - position, most))).toString('latin1');
  const usual = await read(USUAL_HEADER_BYTES);
  return HEADER_END.test(usual) ? usual : read(MAX_HEADER_BYTES);
}

export async function readEdf(reader: HeaderReader): Promise<Page[]> {
  const pages: Page[] = [];
  let general: Fields = new Map();
  for (let position = 0; position < reader.size;) {
    const text = await headAt(reader, position);
    if (pages.length > 0 && /^[\s\0]*$/.test(text)) break;
    const end = HEADER_END.exec(text);
    if (!end || !/^\s*\{/.test(text))
      throw damaged(reader.path, `image ${pages.length} has no whole header`);
    const own = parseFields(text.slice(text.indexOf('{') + 1, end.index));
    position += end.index + end[0].length;
    // A first header without an image holds what is true of them all.
    if (own.has('edf_dataformatversion') && !own.has('edf_datablockid') && !own.has('dim_1')) {
      checkCount(reader.path, own.size, 'entries in its general header', MAX_GENERAL_ENTRIES);
      general = own;
      continue;
    }
    const { page, length } = pageOf(reader, new Map([...general, ...own]), position);
    pages.push(page);
    checkCount(reader.path, pages.length, 'images', MAX_IMAGES);
    position += length;
  }
  if (pages.length === 0) throw damaged(reader.path, 'it has no images');
  return pages;
}

export async function isOwnEdf(reader: HeaderReader): Promise<boolean> {
  return parseFields(await headAt(reader, 0)).get('program') === 'beambench';
}

/** A file of one image of bytes. */
export function encodeEdf(pixels: Uint8Array, { height, width }: FrameShape): Buffer {
  const entries = {
    HeaderID: 'EH:000001:000000:000000',
    Image: 1,
    ByteOrder: 'LowByteFirst',
    DataType: 'UnsignedByte',
    Dim_1: width,
    Dim_2: height,
    Size: pixels.length,
    Program: 'beambench',
  };
  const text = `{\n${Object.entries(entries)
    .map(([key, value]) => `${key} = ${value} ;\n`)
    .join('')}`;
  const header = `${text.padEnd(roundUp(text.length + 2, HEADER_UNIT) - 2)}}\n`;
  return Buffer.concat([Buffer.from(header, 'latin1'), pixels]);
}
