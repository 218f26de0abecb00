// FITS: headers of 80-character cards, each followed by its big-endian array, in blocks of 2880 bytes.
import { InputError } from '../../common/errors.js';
import { checkCount, MAX_IMAGES } from '../../common/limits.js';
import { indicesOf, roundUp, upTo } from '../../common/numbers.js';
import { SAMPLE_ARRAYS, viewBytes, viewSamples, type SampleType } from '../../common/samples.js';
import type { HeaderReader } from '../../io/header-reader.js';
import { plainPage, storedBytes, type Fields, type Page, type StoredType } from '../pages/page.js';

export const FITS_MAGIC = 'SIMPLE  =';

const BLOCK_BYTES = 2880;
const CARD = /.{80}/gs;
const MAX_HEADER_BLOCKS = 1000;
const MAX_AXES = 999;

const TYPES: Readonly<Record<string, StoredType>> = {
  '8': 'uint8',
  '16': 'int16',
  '32': 'int32',
  '64': 'int64',
  '-32': 'float32',
  '-64': 'float64',
};
/** FITS has no unsigned words, and stores them less this zero. */
const UNSIGNED: Readonly<Record<string, SampleType>> = {
  'int16 32768': 'uint16',
  'int32 2147483648': 'uint32',
};

function damaged(path: string, cause: string): InputError {
  return new InputError(`${path} is a damaged FITS file: ${cause}.`);
}

/** A card's value is a quoted text, or all up to a comment. */
function valueOf(card: string): string {
  const quoted = /^\s*'((?:[^']|'')*)'/.exec(card.slice(9));
  return (quoted ? quoted[1] : card.slice(9).split('/')[0]).trim();
}

async function readHeader(
  reader: HeaderReader,
  start: number,
): Promise<{ fields: Fields; end: number }> {
  const fields = new Map<string, string>();
  for (let block = 0; block < MAX_HEADER_BLOCKS; block++) {
    const position = start + block * BLOCK_BYTES;
    const text = (await reader.bytes(position, BLOCK_BYTES)).toString('latin1');
    for (const card of text.match(CARD) ?? []) {
      const key = card.slice(0, 8).trim().toLowerCase();
      if (key === 'end') return { fields, end: position + BLOCK_BYTES };
      if (card[8] === '=') fields.set(key, valueOf(card));
    }
  }
  throw damaged(reader.path, 'a header has no END');
}

/** Fortran writes an exponent with a D. */
function numberIn(path: string, fields: Fields, key: string, fallback = NaN): number {
  const value = Number(fields.get(key)?.replace(/d/i, 'e') ?? fallback);
  if (Number.isFinite(value)) return value;
  throw damaged(path, `its ${key.toUpperCase()} is no number`);
}

function countIn(path: string, fields: Fields, key: string, fallback = NaN): number {
  const count = numberIn(path, fields, key, fallback);
  if (Number.isInteger(count) && count >= 0) return count;
  throw damaged(path, `its ${key.toUpperCase()} is ${count}`);
}

/** A pixel's value is BZERO + BSCALE times what is stored. */
function scaled(page: Page, zero: number, scale: number): Page {
  if (zero === 0 && scale === 1) return page;
  const stored = page.shape.type;
  const type = (scale === 1 && UNSIGNED[`${stored} ${zero}`]) || 'float32';
  const decode = async (reader: HeaderReader): Promise<Uint8Array> => {
    const samples = viewSamples(stored, new Uint8Array(await page.decode(reader)));
    const values = new SAMPLE_ARRAYS[type](samples.length);
    for (let pixel = 0; pixel < values.length; pixel++)
      values[pixel] = zero + scale * samples[pixel];
    return viewBytes(values);
  };
  const { height, width } = page.shape;
  return { shape: { height, width, type }, fields: page.fields, decode };
}

/** The images of the primary array and of IMAGE extensions, with their rows as they are stored. */
export async function readFits(reader: HeaderReader): Promise<Page[]> {
  const { path } = reader;
  const pages: Page[] = [];
  const beginsExtension = async (position: number): Promise<boolean> =>
    position + BLOCK_BYTES <= reader.size &&
    (await reader.bytes(position, 8)).toString('latin1') === 'XTENSION';
  for (let position = 0; position === 0 || (await beginsExtension(position));) {
    const { fields, end } = await readHeader(reader, position);
    if (fields.get('zimage') === 'T') {
      throw new InputError(`${path} holds tile-compressed images. Unpack it with funpack.`);
    }
    const bits = numberIn(path, fields, 'bitpix');
    const type = TYPES[bits] as StoredType | undefined;
    const axes = countIn(path, fields, 'naxis');
    if (!type || axes > MAX_AXES) throw damaged(path, `it has ${axes} axes of ${bits} bits`);
    const lengths = indicesOf(upTo(axes)).map((axis) => countIn(path, fields, `naxis${axis + 1}`));
    const values = axes === 0 ? 0 : lengths.reduce((product, length) => product * length);

    if ((fields.get('xtension') ?? 'IMAGE') === 'IMAGE' && axes >= 2 && values > 0) {
      const [width, height] = lengths;
      const count = values / (width * height);
      checkCount(path, pages.length + count, 'images', MAX_IMAGES);
      const [zero, scale] = [
        numberIn(path, fields, 'bzero', 0),
        numberIn(path, fields, 'bscale', 1),
      ];
      for (let image = 0; image < count; image++) {
        const offset = end + image * storedBytes({ height, width, type });
        const layout = { height, width, type, offset, bigEndian: true };
        pages.push(scaled(plainPage(reader, layout, fields), zero, scale));
      }
    }
    const bytes = ((values + countIn(path, fields, 'pcount', 0)) * Math.abs(bits)) / 8;
    position = end + roundUp(bytes, BLOCK_BYTES);
  }
  if (pages.length === 0) throw new InputError(`${path} is a FITS file without images.`);
  return pages;
}
