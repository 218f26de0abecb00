// The MIME header of a CBF file's binary section, which says how its pixels are stored.
import { InputError } from '../../common/errors.js';
import { checkCount, checkSides, MAX_IMAGES, MAX_PIXELS } from '../../common/limits.js';
import type { PackVersion } from '../pages/ccp4-pack.js';
import type { StoredType } from '../pages/page.js';

export type Compression = 'none' | 'byte offset' | 'packed';

export interface Section {
  readonly height: number;
  readonly width: number;
  /** The third dimension, whose steps the format also calls sections. */
  readonly images: number;
  /** In all the images. */
  readonly pixels: number;
  readonly type: StoredType;
  /** Compressed pixels have no byte order. */
  readonly bigEndian: boolean;
  readonly compression: Compression;
  /** These three are for packed pixels. */
  readonly version: PackVersion;
  readonly isFlat: boolean;
  readonly isCorrelated: boolean;
  /** Of the data, in bytes. */
  readonly length: number;
  readonly digest?: string;
}

const COMPRESSIONS: readonly [RegExp, Compression][] = [
  [/^x-CBF_NONE$/i, 'none'],
  [/BYTE_OFFSET/i, 'byte offset'],
  [/^x-CBF_PACKED(_V2)?$/i, 'packed'],
];

export function damaged(path: string, cause: string): InputError {
  return new InputError(`${path} is a damaged CBF file: ${cause}.`);
}

export function wrongSize(path: string, { width, height }: Section): InputError {
  return damaged(path, `its data are not those of ${width} x ${height} pixels`);
}

/** Undefined for a type that cannot be read in this compression. */
function typeOf(element: string, compression: Compression): StoredType | undefined {
  const [, unsigned, bits] = /^(un)?signed (8|16|32)-bit integer$/i.exec(element) ?? [];
  if (bits) return `${unsigned ? 'u' : ''}int${bits}` as StoredType;
  const realBits = /^signed (32|64)-bit real IEEE$/i.exec(element)?.[1];
  return realBits && compression === 'none' ? (`float${realBits}` as StoredType) : undefined;
}

export function parseSection(path: string, text: string): Section {
  const entry = (key: string): string | undefined =>
    new RegExp(`${key}\\s*[:=]\\s*"?([^";\\r\\n]*)`, 'i').exec(text)?.[1].trim();

  const conversion = entry('conversions') ?? 'x-CBF_NONE';
  const element = entry('X-Binary-Element-Type') ?? 'signed 32-bit integer';
  const compression = COMPRESSIONS.find(([pattern]) => pattern.test(conversion))?.[1];
  const type = compression && typeOf(element, compression);
  if (!compression || !type) {
    throw new InputError(
      `${path} holds ${element.slice(0, 40)} pixels with ${conversion.slice(0, 40)}. ` +
        'Only byte-offset, packed and uncompressed integers and uncompressed reals can be read.',
    );
  }

  const [width, height, third] = ['Fastest', 'Second', 'Third'].map((axis) =>
    Number(entry(`X-Binary-Size-${axis}-Dimension`)),
  );
  if (Number.isNaN(width) || Number.isNaN(height)) {
    throw new InputError(`${path} is a CBF file whose binary section does not give its sides.`);
  }
  checkSides(path, height, width);
  const images = third || 1;
  const section: Section = {
    height,
    width,
    images,
    pixels: images * height * width,
    type,
    bigEndian: /^big/i.test(entry('X-Binary-Element-Byte-Order') ?? ''),
    compression,
    version: /_V2$/i.test(conversion) ? 2 : 1,
    isFlat: /;\s*"?flat\b/i.test(text),
    isCorrelated: !/;\s*"?uncorrelated_sections\b/i.test(text),
    length: Number(entry('X-Binary-Size')),
    digest: entry('Content-MD5'),
  };
  // The checksum does not cover the header, and wrong sides would shear the image.
  const announced = Number(entry('X-Binary-Number-of-Elements') ?? section.pixels);
  if (announced !== section.pixels || !Number.isInteger(images) || images < 1) {
    throw wrongSize(path, section);
  }
  checkCount(path, images, 'images', MAX_IMAGES);
  checkCount(path, section.pixels, 'pixels', MAX_PIXELS);
  return section;
}
