// miniCBF: a text header, then the differences between pixels in as few bytes as each needs.
import { createHash } from 'node:crypto';
import { InputError } from '../../common/errors.js';
import { checkSides } from '../../common/limits.js';
import { SAMPLE_ARRAYS, viewBytes, type SampleType } from '../../common/samples.js';
import type { HeaderReader } from '../../io/header-reader.js';
import type { ImageShape } from '../frame-file.js';
import { pilatusFields } from '../pages/header-fields.js';
import type { Page } from '../pages/page.js';

/** The header must end within this many bytes. */
export const CBF_HEADER_BYTES = 2 ** 16;

const BINARY_MARK = Buffer.from('0c1a04d5', 'hex');
const SECTION_MARK = '--CIF-BINARY-FORMAT-SECTION--';
/** The marks of 1, 2 and 4 bytes, and a difference of 8. */
const LONGEST_STEP = 15;

function damaged(path: string, cause: string): InputError {
  return new InputError(`${path} is a damaged CBF file: ${cause}.`);
}

/** The smallest value of each width says that a wider difference follows. */
function expand(path: string, packed: Buffer, { height, width, type }: ImageShape): Uint8Array {
  const pixels = new SAMPLE_ARRAYS[type](height * width);
  let value = 0;
  let at = 0;
  const take = (bytes: number): number => {
    if (at + bytes > packed.length) throw damaged(path, 'its data end before its last pixel');
    at += bytes;
    return packed.readIntLE(at - bytes, Math.min(bytes, 4));
  };
  for (let pixel = 0; pixel < pixels.length; pixel++) {
    let step = at < packed.length ? (packed[at++] << 24) >> 24 : take(1);
    if (step === -(2 ** 7)) {
      step = take(2);
      if (step === -(2 ** 15)) step = take(4);
      if (step === -(2 ** 31)) step = take(8);
    }
    value = (value + step) | 0;
    pixels[pixel] = value;
  }
  return viewBytes(pixels);
}

export async function readCbf(reader: HeaderReader): Promise<Page[]> {
  const { path } = reader;
  const head = await reader.bytes(0, Math.min(reader.size, CBF_HEADER_BYTES));
  const end = head.indexOf(BINARY_MARK);
  const text = head.toString('latin1', 0, Math.max(end, 0));
  const sectionAt = text.lastIndexOf(SECTION_MARK);
  if (sectionAt < 0) throw damaged(path, 'it has no binary section');
  const section = text.slice(sectionAt);
  const entry = (key: string): string | undefined =>
    new RegExp(`${key}\\s*[:=]\\s*"?([^"\\r\\n]*)`, 'i').exec(section)?.[1].trim();

  const conversion = entry('conversions') ?? 'no compression';
  const element = entry('X-Binary-Element-Type') ?? 'signed 32-bit integer';
  const [, unsigned, bits] = /^(un)?signed (8|16|32)-bit integer$/i.exec(element) ?? [];
  if (!/BYTE_OFFSET/i.test(conversion) || !bits) {
    throw new InputError(
      `${path} holds ${element} pixels with ${conversion}. Only byte-offset integers can be read.`,
    );
  }
  const shape = {
    height: Number(entry('X-Binary-Size-Second-Dimension')),
    width: Number(entry('X-Binary-Size-Fastest-Dimension')),
    type: `${unsigned ? 'u' : ''}int${bits}` as SampleType,
  };
  checkSides(path, shape.height, shape.width);
  const length = Number(entry('X-Binary-Size'));
  const pixels = shape.height * shape.width;
  // The checksum does not cover the header, and wrong sides would shear the image.
  const announced = Number(entry('X-Binary-Number-of-Elements') ?? pixels);
  if (announced !== pixels || !(length >= pixels && length <= LONGEST_STEP * pixels)) {
    throw damaged(path, `its data are not those of ${shape.width} x ${shape.height} pixels`);
  }
  // Of a file inside gzip or bzip2, only the start may have been unpacked.
  if (!reader.contents) reader.require(end + BINARY_MARK.length, length);

  const decode = async (source: HeaderReader): Promise<Uint8Array> => {
    const packed = await source.bytes(end + BINARY_MARK.length, length);
    const digest = entry('Content-MD5');
    if (digest && digest !== createHash('md5').update(packed).digest('base64')) {
      throw damaged(path, 'its data do not match its checksum');
    }
    return expand(path, packed, shape);
  };
  return [{ shape, fields: pilatusFields(text.slice(0, sectionAt)), decode }];
}
