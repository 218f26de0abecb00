// Unpacks one strip or tile. Libraries load on first use, and each is told how much it may give.
import { inflateSync } from 'node:zlib';
import { divideUp, MIB } from '../../../gpu/core/numbers.js';
import { DEFLATE_RATIO } from '../limits.js';
import type { Directory } from './directories.js';
import { unpackLzw } from './lzw.js';

export const UNCOMPRESSED = 1;
const LERC = 34887;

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

const deflate: Codec = {
  bestRatio: DEFLATE_RATIO,
  unpack: (packed, length) => inflateSync(packed, { maxOutputLength: roomFor(length) }),
};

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
  return new Uint8Array(data.length / 3).map((_, pixel) => data[3 * pixel]);
}

async function unpackLerc(packed: Buffer, _: number, page: Directory): Promise<Uint8Array> {
  const { getDecoder } = await import('geotiff');
  const parameters = { planarConfiguration: 1, LercParameters: page.lercParameters };
  const decoder = await getDecoder(LERC, parameters as never);
  return new Uint8Array(await decoder.decodeBlock(new Uint8Array(packed).buffer));
}

/** By the number in the page's directory. */
export const CODECS: ReadonlyMap<number, Codec> = new Map([
  [UNCOMPRESSED, { bestRatio: 1, unpack: (packed): Uint8Array => packed }],
  [5, { bestRatio: 4096, unpack: unpackLzw }],
  [7, { bestRatio: 512, unpack: unpackJpeg }],
  [8, deflate],
  [32773, { bestRatio: 64, unpack: unpackBits }],
  [32946, deflate],
  [LERC, { bestRatio: Infinity, unpack: unpackLerc }],
  [50000, { bestRatio: 2 ** 15, unpack: unpackZstandard }],
] satisfies [number, Codec][]);
