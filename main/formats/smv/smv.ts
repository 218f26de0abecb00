// SMV, of ADSC and of Rigaku's d*TREK: a padded header of `KEY=value;` in braces, then one image.
import { InputError } from '../../common/errors.js';
import { roundUp } from '../../common/numbers.js';
import { viewBytes, viewSamples } from '../../common/samples.js';
import type { HeaderReader } from '../../io/header-reader.js';
import {
  plainPage,
  storedBytes,
  type Fields,
  type Page,
  type PlainLayout,
  type StoredType,
} from '../pages/page.js';
import { withPilatusKeys, type DetectorFigures } from '../pages/pilatus-keys.js';

export const SMV_START = /^\{\s*HEADER_BYTES/;

const MAX_HEADER_BYTES = 2 ** 17;
const BLOCK_BYTES = 512;
/** An R-AXIS pixel from this value on counts in steps of the compression ratio. */
const RAXIS_FLAG = 0x8000;

/** ADSC's `TYPE` and d*TREK's `Data_type`, with spaces for underscores. */
const TYPES: readonly [RegExp, StoredType][] = [
  [/^unsigned char$/, 'uint8'],
  [/^signed char$/, 'int8'],
  [/^unsigned short( int)?$/, 'uint16'],
  [/^(signed )?short( int)?$/, 'int16'],
  [/^unsigned (long|int|long int)$/, 'uint32'],
  [/^(signed )?(long|int|long int|long integer)$/, 'int32'],
  [/^float( ieee)?$/, 'float32'],
];

function damaged(path: string, cause: string): InputError {
  return new InputError(`${path} is a damaged SMV file: ${cause}.`);
}

async function readHeader(reader: HeaderReader): Promise<{ fields: Fields; end: number }> {
  const start = await reader.bytes(0, Math.min(reader.size, BLOCK_BYTES));
  const end = Number(/HEADER_BYTES\s*=\s*(\d+)\s*;/.exec(start.toString('latin1'))?.[1]);
  if (!(end <= MAX_HEADER_BYTES)) {
    throw damaged(reader.path, `its HEADER_BYTES is no number up to ${MAX_HEADER_BYTES}`);
  }
  const text = (await reader.bytes(0, end)).toString('latin1');
  // A value may hold braces of its own.
  const brace = text.search(/[;\r\n][ \t]*\}/);
  if (brace < 0) throw damaged(reader.path, `its header does not end within ${end} bytes`);

  const fields = new Map<string, string>();
  for (const entry of text.slice(1, brace).split(/[;\r\n]/)) {
    const equals = entry.indexOf('=');
    const key = entry.slice(0, equals).trim().toLowerCase();
    if (equals > 0) fields.set(key, entry.slice(equals + 1).trim());
  }
  return { fields, end };
}

function typeOf(path: string, fields: Fields): StoredType {
  // `mad` is d*TREK's name for any image, and no type of pixel.
  const name = fields.get('data_type') ?? fields.get('type')?.replace(/^mad$/i, '');
  const words = (name || 'unsigned short').toLowerCase().replaceAll('_', ' ');
  const type = TYPES.find(([pattern]) => pattern.test(words))?.[1];
  if (type) return type;
  throw new InputError(`${path} has pixels of the unknown type "${name?.slice(0, 40)}".`);
}

function layoutOf(path: string, fields: Fields, offset: number): PlainLayout {
  const compression = fields.get('compression') ?? 'none';
  if (!/^no/i.test(compression)) {
    throw new InputError(
      `${path} is compressed with ${compression.slice(0, 40)}, which cannot be read.`,
    );
  }
  if (Number(fields.get('size3') ?? 1) > 1) {
    throw new InputError(`${path} holds a volume, not frames.`);
  }
  if (!fields.has('size1') || !fields.has('size2')) throw damaged(path, 'it lacks SIZE1 or SIZE2');
  const order = fields.get('byte_order') ?? 'little_endian';
  if (!/^(little|big)/i.test(order)) {
    throw damaged(path, `its byte order is "${order.slice(0, 40)}"`);
  }
  return {
    height: Number(fields.get('size2')),
    width: Number(fields.get('size1')),
    type: typeOf(path, fields),
    offset,
    bigEndian: /^big/i.test(order),
  };
}

/** Sides that are too short would shear the image. d*TREK may put a mask after the pixels. */
function checkLength({ path, size }: HeaderReader, layout: PlainLayout, fields: Fields): void {
  const end = layout.offset + storedBytes(layout) + (Number(fields.get('bitmapsize')) || 0);
  if (size <= end || size === roundUp(end, BLOCK_BYTES)) return;
  throw damaged(path, `it is longer than its ${layout.width} x ${layout.height} pixels need`);
}

/** There is no geometry: which corner and axis a beam centre counts from differs by site. */
function figuresOf(fields: Fields): DetectorFigures {
  const numbersAt = (key: string): number[] => fields.get(key)?.split(/\s+/).map(Number) ?? [];
  const numberAt = (key: string, place = 0): number | undefined => numbersAt(key).at(place);
  // d*TREK begins a detector's keys with its name.
  const [detector] = (fields.get('detector_names') ?? '').toLowerCase().split(/\s+/);
  const [, , columnMm, rowMm] = numbersAt(`${detector}spatial_distortion_info`);
  const sideMm = numberAt('pixel_size');
  return {
    pixelMm: sideMm ? [sideMm, numberAt('pixel_size', 1) || sideMm] : [columnMm, rowMm],
    // d*TREK puts the number of wavelengths before them.
    wavelengthAngstroms:
      numberAt('source_wavelength', 1) ??
      numberAt('scan_wavelength') ??
      (numberAt('wavelength', 1) || numberAt('wavelength')),
    exposureSeconds: numberAt('rotation', 3) ?? numberAt('time') ?? numberAt('exposure_time'),
    saturation: numberAt('saturated_value') ?? numberAt('ccd_image_saturation'),
  };
}

/** R-AXIS image plates keep counts of up to 20 bits in 16. */
function withRaxisCounts(page: Page, ratio: number): Page {
  const decode = async (reader: HeaderReader): Promise<Uint8Array> => {
    const counts = new Uint32Array(viewSamples('uint16', await page.decode(reader)));
    for (let pixel = 0; pixel < counts.length; pixel++) {
      if (counts[pixel] >= RAXIS_FLAG) counts[pixel] = (counts[pixel] - RAXIS_FLAG) * ratio;
    }
    return viewBytes(counts);
  };
  return { shape: { ...page.shape, type: 'uint32' }, fields: page.fields, decode };
}

export async function readSmv(reader: HeaderReader): Promise<Page[]> {
  const { fields, end } = await readHeader(reader);
  const layout = layoutOf(reader.path, fields, end);
  const page = plainPage(reader, layout, withPilatusKeys(fields, figuresOf(fields)));
  checkLength(reader, layout, fields);

  const ratio = Number(fields.get('raxis_compression_ratio') ?? 0);
  if (!Number.isInteger(ratio) || ratio < 0 || ratio > RAXIS_FLAG) {
    throw damaged(reader.path, `its RAXIS_COMPRESSION_RATIO is ${ratio}`);
  }
  return [ratio > 1 && layout.type === 'uint16' ? withRaxisCounts(page, ratio) : page];
}
