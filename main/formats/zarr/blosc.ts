// The Blosc codec. numcodecs ignores its decoder's errors, and then gives whatever its memory held,
// which is often the chunk before. So a chunk is checked here before it is decoded.
//
// A chunk is a header, the place of each block, and the blocks. A block is one stream, or one for
// each byte of a value, and a stream is its length and its bytes.
import { inflateSync } from 'node:zlib';
import Blosc from 'numcodecs/blosc';
import { cut, lengthOf, upTo } from '../../common/numbers.js';
import { bloscLzLength, lz4Length } from './stream-lengths.js';

const HEADER_BYTES = 16;
const FORMAT_VERSION = 2;
const FLAGS = { isCopied: 0x02, isUnsplit: 0x10 };
const SPLITTING = { mostStreams: 16, leastBytes: 128 };

type Measure = (stream: Uint8Array) => Promise<number | undefined> | number | undefined;

async function zstdLength(stream: Uint8Array): Promise<number> {
  const { default: Zstd } = await import('numcodecs/zstd');
  return (await Zstd.fromConfig({}).decode(stream)).length;
}

/** By the compressor's number in the header. 2 is Snappy, which numcodecs lacks. */
const MEASURES: Readonly<Record<number, Measure | undefined>> = {
  0: bloscLzLength,
  1: lz4Length,
  3: (stream) => inflateSync(stream).length,
  4: zstdLength,
};

interface Header {
  readonly flags: number;
  readonly valueBytes: number;
  readonly plainBytes: number;
  readonly blockBytes: number;
  readonly measure: Measure;
}

function readHeader(chunk: Buffer): Header {
  if (chunk.length < HEADER_BYTES || chunk.readUInt32LE(12) !== chunk.length) {
    throw new Error('it is not as long as its header says');
  }
  const [version, streamVersion, flags, valueBytes] = chunk;
  const [plainBytes, blockBytes] = [chunk.readInt32LE(4), chunk.readInt32LE(8)];
  const measure = MEASURES[flags >> 5];
  const hasSizes = valueBytes > 0 && blockBytes > 0 && blockBytes <= plainBytes;
  const isWhole =
    flags & FLAGS.isCopied
      ? chunk.length === HEADER_BYTES + plainBytes
      : chunk.length >= HEADER_BYTES + (4 * plainBytes) / blockBytes;
  if (version !== FORMAT_VERSION || streamVersion !== 1 || !measure || !hasSizes || !isWhole) {
    throw new Error('its Blosc header is not a valid one');
  }
  return { flags, valueBytes, plainBytes, blockBytes, measure };
}

function streamsIn({ flags, valueBytes, blockBytes }: Header, length: number): number {
  const isSplit =
    !(flags & FLAGS.isUnsplit) &&
    length === blockBytes &&
    valueBytes <= SPLITTING.mostStreams &&
    blockBytes / valueBytes >= SPLITTING.leastBytes;
  return isSplit ? valueBytes : 1;
}

async function checkStreams(chunk: Buffer, header: Header): Promise<void> {
  if (header.flags & FLAGS.isCopied) return;
  const damage = 'its compressed data are not valid';
  const blocks = cut(upTo(header.plainBytes), header.blockBytes);
  for (const [number, block] of blocks.entries()) {
    const streams = streamsIn(header, lengthOf(block));
    const expected = lengthOf(block) / streams;
    let at = chunk.readUInt32LE(HEADER_BYTES + 4 * number);
    for (let count = 0; count < streams; count++) {
      if (at < HEADER_BYTES + 4 * blocks.length || at + 4 > chunk.length) throw new Error(damage);
      const end = at + 4 + chunk.readUInt32LE(at);
      if (end > chunk.length) throw new Error(damage);
      const stream = chunk.subarray(at + 4, end);
      // What would not get shorter is stored as it is.
      const found = stream.length === expected ? expected : await header.measure(stream);
      if (found !== expected) throw new Error(damage);
      at = end;
    }
  }
}

const blosc = Blosc.fromConfig({});

/** `hasChecksum` tells that the bytes are known to be as they were written. */
export async function decodeBlosc(bytes: Uint8Array, hasChecksum: boolean): Promise<Uint8Array> {
  const chunk = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const header = readHeader(chunk);
  if (!hasChecksum) await checkStreams(chunk, header);
  return blosc.decode(bytes);
}
