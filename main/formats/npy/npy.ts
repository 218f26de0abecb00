// NumPy's array files, in which pyFAI and Dioptas users keep masks and flats.
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';
import { ARRAY_TYPES, valueCount } from '../../common/arrays.js';
import { InputError } from '../../common/errors.js';
import { checkCount, MAX_FRAMES, MAX_IMAGES } from '../../common/limits.js';
import { roundUp } from '../../common/numbers.js';
import { bytesPerSample } from '../../common/samples.js';
import type { HeaderReader } from '../../io/header-reader.js';
import { swapBytes } from '../pages/byte-order.js';
import { widenHalves } from '../pages/half-float.js';
import { plainPage, storedBytes, type Page, type StoredType } from '../pages/page.js';

export const NPY_MAGIC = '\x93NUMPY';

const MAX_HEADER_BYTES = 2 ** 16;

const TYPES: Readonly<Record<string, StoredType>> = {
  b1: 'uint8',
  u1: 'uint8',
  u2: 'uint16',
  u4: 'uint32',
  u8: 'uint64',
  i1: 'int8',
  i2: 'int16',
  i4: 'int32',
  i8: 'int64',
  f2: 'float16',
  f4: 'float32',
  f8: 'float64',
};

/** `stored` has the image's columns as its rows. */
function transposed(stored: Page): Page {
  const { height: width, width: height, type } = stored.shape;
  const size = bytesPerSample(type);
  const decode = async (reader: HeaderReader): Promise<Uint8Array> => {
    const columns = await stored.decode(reader);
    return columns.map((_, at) => {
      const pixel = Math.floor(at / size);
      return columns[((pixel % width) * height + Math.floor(pixel / width)) * size + (at % size)];
    });
  };
  return { shape: { height, width, type }, fields: stored.fields, decode };
}

interface NpyHeader {
  readonly type: StoredType;
  readonly bigEndian: boolean;
  readonly shape: readonly number[];
  readonly byColumn: boolean;
  /** Of the first value. */
  readonly offset: number;
}

export async function readNpyHeader(reader: HeaderReader): Promise<NpyHeader> {
  const prefix = await reader.bytes(0, 12);
  const lengthBytes = prefix[6] === 1 ? 2 : 4;
  const length = prefix.readUIntLE(8, lengthBytes);
  checkCount(reader.path, length, 'bytes of header', MAX_HEADER_BYTES);
  const header = (await reader.bytes(8 + lengthBytes, length)).toString('latin1');
  const [, order, code = ''] = /'descr':\s*'([<>|=])([a-z]\d)'/.exec(header) ?? [];
  // Python 2 wrote an L after a long number.
  const shape = /'shape':\s*\(([\d\s,L]*)\)/.exec(header)?.[1].match(/\d+/g)?.map(Number) ?? [];
  const [, fortranOrder] = /'fortran_order':\s*(True|False)/.exec(header) ?? [];
  if (!(code in TYPES) || !fortranOrder || shape.length < 1 || shape.length > 3 || shape[0] === 0) {
    throw new InputError(
      `${reader.path} holds no images: its header is ${JSON.stringify(header.trim().slice(0, 100))}.`,
    );
  }
  const offset = 8 + lengthBytes + length;
  return {
    type: TYPES[code],
    bigEndian: order === '>',
    shape,
    byColumn: fortranOrder === 'True',
    offset,
  };
}

/** All of a file's numbers as they are stored, in their full precision. */
export async function readNpyValues(
  reader: HeaderReader,
  { type, bigEndian, shape, offset }: NpyHeader,
): Promise<ArrayLike<number | bigint>> {
  const count = valueCount(shape);
  const bytes = await reader.bytes(offset, storedBytes({ type, height: 1, width: count }));
  if (bigEndian) swapBytes(bytes, bytes.length / count);
  const { buffer } = new Uint8Array(bytes);
  return type === 'float16' ? widenHalves(new Uint16Array(buffer)) : new ARRAY_TYPES[type](buffer);
}

/** The numbers of a file with one axis. */
export async function readNpyList(reader: HeaderReader): Promise<number[]> {
  const header = await readNpyHeader(reader);
  const { shape } = header;
  if (shape.length > 1) {
    throw new InputError(`${reader.path} has the shape [${shape.join(', ')}], and must be a list.`);
  }
  checkCount(reader.path, shape[0], 'values', MAX_FRAMES);
  return Array.from(await readNpyValues(reader, header), Number);
}

export async function readNpy(reader: HeaderReader): Promise<Page[]> {
  const { type, bigEndian, shape, byColumn, offset: first } = await readNpyHeader(reader);
  if (shape.length === 1)
    throw new InputError(`${reader.path} holds no images, but a list of numbers.`);
  if (shape.length === 3 && byColumn) {
    throw new InputError(
      `${reader.path} holds no images that can be read one by one, since it is in Fortran order. ` +
        'Save it through numpy.ascontiguousarray.',
    );
  }
  const [height, width] = byColumn ? shape.toReversed() : shape.slice(-2);
  const image = { height, width, type, bigEndian };
  const count = shape.length === 3 ? shape[0] : 1;
  checkCount(reader.path, count, 'images', MAX_IMAGES);
  const pages: Page[] = [];
  while (pages.length < count) {
    const offset = first + pages.length * storedBytes(image);
    pages.push(plainPage(reader, { ...image, offset }));
  }
  return byColumn ? pages.map(transposed) : pages;
}

/** A file of one image of bytes. */
export function encodeNpy(pixels: Uint8Array, { height, width }: FrameShape): Buffer {
  const text = `{'descr': '|u1', 'fortran_order': False, 'shape': (${height}, ${width}), }`;
  const prefix = Buffer.from(`${NPY_MAGIC}\x01\0\0\0`, 'latin1');
  const length = roundUp(prefix.length + text.length + 1, 64) - prefix.length;
  prefix.writeUInt16LE(length, 8);
  return Buffer.concat([prefix, Buffer.from(`${text.padEnd(length - 1)}\n`, 'latin1'), pixels]);
}
