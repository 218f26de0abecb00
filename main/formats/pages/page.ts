import { checkSides } from '../../common/limits.js';
import { SAMPLE_ARRAYS, viewBytes, type SampleType } from '../../common/samples.js';
import type { HeaderReader } from '../../io/header-reader.js';
import { int64Mark, type ImageShape } from '../frame-file.js';
import { swapBytes } from './byte-order.js';
import { widenHalves } from './half-float.js';

export { checkSides, MAX_PIXELS, MAX_SIDE } from '../../common/limits.js';

/** A header's entries, with their keys in lower case. */
export type Fields = ReadonlyMap<string, string>;

/** One image in a file. */
export interface Page {
  readonly shape: ImageShape;
  readonly fields: Fields;
  /** Set if its pixels lie in the file as the GPU wants them, byte order apart. */
  readonly raw?: { readonly offset: number; readonly bigEndian: boolean };
  decode(reader: HeaderReader): Promise<Uint8Array>;
}

export type StoredType = SampleType | 'float16' | 'float64' | 'int64' | 'uint64';

export interface PlainLayout {
  readonly height: number;
  readonly width: number;
  readonly type: StoredType;
  readonly offset: number;
  readonly bigEndian: boolean;
}

function bytesOf(type: StoredType): number {
  return Number(/\d+/.exec(type)?.[0]) / 8;
}

export function storedBytes({
  height,
  width,
  type,
}: Omit<PlainLayout, 'offset' | 'bigEndian'>): number {
  return height * width * bytesOf(type);
}

function asFloats(type: StoredType, bytes: Uint8Array): Float32Array {
  const { buffer } = new Uint8Array(bytes);
  if (type === 'float16') return widenHalves(new Uint16Array(buffer));
  if (type === 'float64') return new Float32Array(new Float64Array(buffer));
  return Float32Array.from(
    type === 'int64' ? new BigInt64Array(buffer) : new BigUint64Array(buffer),
    Number,
  );
}

/** Brings stored pixels into this machine's byte order, and those of other widths into float32. */
export function toSamples(
  bytes: Uint8Array,
  { type, bigEndian }: Pick<PlainLayout, 'type' | 'bigEndian'>,
): Uint8Array {
  if (bigEndian) swapBytes(bytes, bytesOf(type));
  return type in SAMPLE_ARRAYS ? bytes : viewBytes(asFloats(type, bytes));
}

export function shapeOfLayout({
  height,
  width,
  type,
}: Pick<PlainLayout, 'height' | 'width' | 'type'>): ImageShape {
  const read = type in SAMPLE_ARRAYS ? (type as SampleType) : 'float32';
  return { height, width, type: read, ...int64Mark(type === 'int64') };
}

/** A page whose pixels follow each other uncompressed. */
export function plainPage(
  reader: HeaderReader,
  layout: PlainLayout,
  fields: Fields = new Map(),
): Page {
  const { height, width, type, offset, bigEndian } = layout;
  checkSides(reader.path, height, width);
  reader.require(offset, storedBytes(layout));
  return {
    shape: shapeOfLayout(layout),
    fields,
    raw: type in SAMPLE_ARRAYS ? { offset, bigEndian } : undefined,
    decode: async (source) => toSamples(await source.bytes(offset, storedBytes(layout)), layout),
  };
}
