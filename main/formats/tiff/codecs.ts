// Unpacks one strip or tile. Libraries load on first use, and each is told how much it may give.
import { createRequire } from 'node:module';
import { inflateSync } from 'node:zlib';
import type * as Lerc from 'lerc';
import { DEFLATE_RATIO } from '../../common/limits.js';
import { divideUp, MIB } from '../../common/numbers.js';
import type { Directory } from './directories.js';
import { unpackLzw } from './lzw.js';

export const UNCOMPRESSED = 1;
export const JPEG = 7;

interface Codec {
  /** The most bytes that one byte can stand for. */
  readonly bestRatio: number;
  /** `length` is that of a whole block. Damaged data throw, or give too few bytes. */
  unpack(packed: Buffer, length: number, page: Directory): Uint8Array | Promise<Uint8Array>;
}

/** A header below 128 counts literal bytes; one above it repeats the next byte. */
function unpackBits(packed: Buffer, length: number): Uint8Array {
  const bytes = Buffer.alloc(length);
  let sink = 0;
  for (let source = 0; source + 1 < packed.length && sink < length;) {
    const header = packed[source++];
    if (header < 128) sink += packed.copy(bytes, sink, source, (source += header + 1));
    if (header > 128) {
      const end = Math.min(sink + 257 - header, length);
      bytes.fill(packed[source++], sink, end);
      sink = end;
    }
  }
  return bytes.subarray(0, sink);
}

/** Some writers pad a block. */
function roomFor(length: number): number {
  return 2 * length + 4096;
}

function unpackDeflate(packed: Buffer, length: number): Uint8Array {
  return inflateSync(packed, { maxOutputLength: roomFor(length) });
}

const deflate: Codec = { bestRatio: DEFLATE_RATIO, unpack: unpackDeflate };

async function unpackZstandard(packed: Buffer, length: number): Promise<Uint8Array> {
  const decoder = new (await import('zstddec')).ZSTDDecoder();
  await decoder.init();
  return decoder.decode(packed, roomFor(length));
}

/** Tables that the blocks share are a JPEG stream of their own, between its two-byte marks. */
async function unpackJpeg(packed: Buffer, length: number, page: Directory): Promise<Uint8Array> {
  const { default: jpeg } = await import('jpeg-js');
  const tables = Buffer.from(page.jpegTables ?? []).subarray(2, -2);
  const { data } = jpeg.decode(Buffer.concat([packed.subarray(0, 2), tables, packed.subarray(2)]), {
    useTArray: true,
    formatAsRGBA: false,
    maxResolutionInMP: roomFor(length) / 1e6,
    maxMemoryUsageInMB: divideUp(32 * roomFor(length), MIB),
  });
  if (page.samplesPerPixel?.[0] === 3) return data;
  return new Uint8Array(data.length / 3).map((_, pixel) => data[3 * pixel]);
}

/** The second of a page's LERC parameters names one of these, which is applied on top. */
const LERC_WRAPPINGS: readonly Codec['unpack'][] = [
  (packed): Uint8Array => packed,
  unpackDeflate,
  unpackZstandard,
];

async function unpackLerc(packed: Buffer, length: number, page: Directory): Promise<Uint8Array> {
  // Before 20.19, Node cannot load the build that the package gives to `import`.
  const lerc = createRequire(import.meta.url)('lerc') as typeof Lerc;
  await lerc.load();
  const blob = await LERC_WRAPPINGS[page.lercParameters?.[1] ?? 0](packed, length, page);
  const { width, height, depthCount, bandCount } = lerc.getBlobInfo(blob);
  if (width * height * depthCount * bandCount > length) throw new Error('The block is too large.');

  const { pixels, pixelType, mask } = lerc.decode(blob);
  const [values] = pixels;
  const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  if (mask && pixelType.startsWith('F')) {
    // The mask stands for NaN. With all bits set, a float is one in either byte order.
    const size = values.BYTES_PER_ELEMENT;
    for (let pixel = 0; pixel < mask.length; pixel++) {
      if (!mask[pixel]) bytes.fill(0xff, pixel * size, (pixel + 1) * size);
    }
  }
  return bytes;
}

/** By the number in the page's directory. */
export const CODECS: ReadonlyMap<number, Codec> = new Map([
  [UNCOMPRESSED, { bestRatio: 1, unpack: (packed): Uint8Array => packed }],
  [5, { bestRatio: 4096, unpack: unpackLzw }],
  [JPEG, { bestRatio: 512, unpack: unpackJpeg }],
  [8, deflate],
  [32773, { bestRatio: 64, unpack: unpackBits }],
  [32946, deflate],
  [34887, { bestRatio: Infinity, unpack: unpackLerc }],
  [50000, { bestRatio: 2 ** 15, unpack: unpackZstandard }],
] satisfies [number, Codec][]);
