import { rowBytes, type StackShape } from '../../common/frame-source.js';
import { roundUp, sumOf } from '../../common/numbers.js';
import { bytesPerSample, viewBytes } from '../../common/samples.js';
import { VERSION } from '../../system/installation.js';
import { BIG, CLASSIC, FIELD_TYPES, SAMPLE_FORMATS, TAGS, type Flavour } from './tags.js';

/** Pixels begin on a page of memory, which spares the system a partial one at every write. */
const DATA_ALIGNMENT = 4096;
const BLACK_IS_ZERO = 1;
const NONE = 1;

export interface TiffMetadata {
  readonly description: string;
  readonly software: string;
  /** Pixels in one unit of length, which the description names. */
  readonly resolution?: number;
}

interface Field {
  readonly tag: number;
  readonly type: number;
  readonly count: number;
  readonly value: Buffer;
}

function littleEndian(value: number, length: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes.subarray(0, length);
}

function integer(tag: number, value: number, length: number): Field {
  const type = { 2: FIELD_TYPES.short, 4: FIELD_TYPES.long }[length] ?? FIELD_TYPES.long8;
  return { tag, type, count: 1, value: littleEndian(value, length) };
}

function text(tag: number, value: string): Field {
  const bytes = Buffer.from(`${value}\0`, 'latin1');
  return { tag, type: FIELD_TYPES.ascii, count: bytes.length, value: bytes };
}

function rational(tag: number, value: number): Field {
  const denominator = Math.max(Math.floor(2 ** 31 / Math.max(value, 1)), 1);
  const parts = [Math.round(value * denominator), denominator].map((part) => littleEndian(part, 4));
  return { tag, type: FIELD_TYPES.rational, count: 1, value: Buffer.concat(parts) };
}

/** A directory at `position`, followed by the values too long for their entries. */
function encodeDirectory(
  fields: Field[],
  position: number,
  isLast: boolean,
  flavour: Flavour,
): Buffer {
  const { countBytes, entryBytes, wordBytes } = flavour;
  const padded = (value: Buffer, length: number): Buffer => Buffer.concat([value], length);
  const tail: Buffer[] = [];
  let end = position + countBytes + fields.length * entryBytes + wordBytes;
  const entries = fields
    .sort((a, b) => a.tag - b.tag)
    .flatMap(({ tag, type, count, value }) => {
      const head = [littleEndian(tag, 2), littleEndian(type, 2), littleEndian(count, wordBytes)];
      if (value.length <= wordBytes) return [...head, padded(value, wordBytes)];
      const offset = littleEndian(end, wordBytes);
      tail.push(padded(value, roundUp(value.length, 2)));
      end += roundUp(value.length, 2);
      return [...head, offset];
    });
  const next = littleEndian(isLast ? 0 : end, wordBytes);
  return Buffer.concat([littleEndian(fields.length, countBytes), ...entries, next, ...tail]);
}

function encode(
  shape: StackShape,
  metadata: TiffMetadata,
  flavour: Flavour,
  dataStart: number,
): Buffer[] {
  const { width, height, frames, type } = shape;
  const { wordBytes, headerBytes } = flavour;
  const frameBytes = height * rowBytes(shape);
  const format = SAMPLE_FORMATS[type.replace(/\d+/, '') as keyof typeof SAMPLE_FORMATS];
  const magic = Buffer.from(flavour === BIG ? '49492b0008000000' : '49492a00', 'hex');
  const parts: Buffer[] = [magic, littleEndian(headerBytes, wordBytes)];
  let position = headerBytes;
  for (let page = 0; page < frames; page++) {
    const fields = [
      integer(TAGS.width, width, 4),
      integer(TAGS.height, height, 4),
      integer(TAGS.bitsPerSample, 8 * bytesPerSample(type), 2),
      integer(TAGS.compression, NONE, 2),
      integer(TAGS.photometric, BLACK_IS_ZERO, 2),
      integer(TAGS.stripOffsets, dataStart + page * frameBytes, wordBytes),
      integer(TAGS.samplesPerPixel, 1, 2),
      integer(TAGS.rowsPerStrip, height, 4),
      integer(TAGS.stripByteCounts, frameBytes, wordBytes),
      rational(TAGS.xResolution, metadata.resolution ?? 1),
      rational(TAGS.yResolution, metadata.resolution ?? 1),
      integer(TAGS.resolutionUnit, NONE, 2),
      integer(TAGS.sampleFormat, format, 2),
    ];
    if (page === 0) {
      fields.push(
        text(TAGS.description, metadata.description),
        text(TAGS.software, metadata.software),
      );
    }
    const directory = encodeDirectory(fields, position, page === frames - 1, flavour);
    parts.push(directory);
    position += directory.length;
  }
  return parts;
}

/**
 * All of a TIFF file but its pixels, which follow it frame after frame without gaps, and so can
 * be written in any order. It is BigTIFF if the file will pass 4 GiB.
 */
export function tiffHeader(shape: StackShape, metadata: TiffMetadata): Buffer {
  const lengthAs = (flavour: Flavour): number =>
    roundUp(sumOf(encode(shape, metadata, flavour, 0).map(({ length }) => length)), DATA_ALIGNMENT);
  const dataBytes = shape.frames * shape.height * rowBytes(shape);
  const flavour = lengthAs(CLASSIC) + dataBytes < 2 ** 32 ? CLASSIC : BIG;
  const length = lengthAs(flavour);
  return Buffer.concat(encode(shape, metadata, flavour, length), length);
}

/** A whole file of one image. */
export function encodeTiff(
  pixels: ArrayBufferView,
  shape: Omit<StackShape, 'frames'>,
  description: string,
): Buffer {
  const header = tiffHeader(
    { ...shape, frames: 1 },
    { description, software: `beambench ${VERSION}` },
  );
  return Buffer.concat([header, viewBytes(pixels)]);
}
