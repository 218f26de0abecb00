// NumPy's array files, in which pyFAI and Dioptas users keep masks and flats.
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';
import { InputError } from '../../common/errors.js';
import { checkCount, MAX_IMAGES } from '../../common/limits.js';
import { roundUp } from '../../common/numbers.js';
import { bytesPerSample } from '../../common/samples.js';
import type { HeaderReader } from '../../io/header-reader.js';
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

export async function readNpy(reader: HeaderReader): Promise<Page[]> {
  const prefix = await reader.bytes(0, 12);
  const lengthBytes = prefix[6] === 1 ? 2 : 4;
  const length = prefix.readUIntLE(8, lengthBytes);
  checkCount(reader.path, length, 'bytes of header', MAX_HEADER_BYTES);
  const header = (await reader.bytes(8 + lengthBytes, length)).toString('latin1');
  const [, order, code = ''] = /'descr':\s*'([<>|=])([a-z]\d)'/.exec(header) ?? [];
  // Python 2 wrote an L after a long number.
  const shape = /'shape':\s*\(([\d\s,L]*)\)/.exec(header)?.[1].match(/\d+/g)?.map(Number) ?? [];
  const [, fortranOrder] = /'fortran_order':\s*(True|False)/.exec(header) ?? [];
  const byColumn = fortranOrder === 'True';
  const isImages = shape.length === 2 || (shape.length === 3 && !byColumn && shape[0] > 0);
  if (!(code in TYPES) || !isImages || !fortranOrder) {
    throw new InputError(
      `${reader.path} holds no images: its header is ${JSON.stringify(header.trim().slice(0, 100))}.`,
    );
  }
  const [height, width] = byColumn ? shape.toReversed() : shape.slice(-2);
  const image = { height, width, type: TYPES[code], bigEndian: order === '>' };
  const count = shape.length === 3 ? shape[0] : 1;
  checkCount(reader.path, count, 'images', MAX_IMAGES);
  const pages: Page[] = [];
  while (pages.length < count) {
    const offset = 8 + lengthBytes + length + pages.length * storedBytes(image);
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
