// The Blosc codec. numcodecs ignores its decoder's errors, and then gives whatever its memory held,
// which is often the chunk before. So a chunk is checked here before it is decoded.
import { inflateSync } from 'node:zlib';
import Blosc from 'numcodecs/blosc';
import { cut, lengthOf, upTo } from '../../common/numbers.js';
import { COMPRESSOR_SHIFT, COMPRESSORS, FLAGS, FORMAT_VERSION } from './blosc-header.js';
import { HEADER_BYTES, LENGTH_AT, STREAM_VERSION } from './blosc-header.js';
import { bloscLzLength, lz4Length } from './stream-lengths.js';

const SPLITTING = { mostStreams: 16, leastBytes: 128 };

type Measure = (stream: Uint8Array) => Promise<number | undefined> | number | undefined;

async function zstdLength(stream: Uint8Array): Promise<number> {
  const { default: Zstd } = await import('numcodecs/zstd');
  return (await Zstd.fromConfig({}).decode(stream)).length;
}

const MEASURES: Readonly<Record<number, Measure | undefined>> = {
  [COMPRESSORS.blosclz]: bloscLzLength,
  [COMPRESSORS.lz4]: lz4Length,
  [COMPRESSORS.zlib]: (stream) => inflateSync(stream).length,
  [COMPRESSORS.zstd]: zstdLength,
};

interface Header {
  readonly flags: number;
  readonly valueBytes: number;
  readonly plainBytes: number;
  readonly blockBytes: number;
  readonly measure: Measure;
}

function readHeader(chunk: Buffer): Header {
  if (chunk.length < HEADER_BYTES || chunk.readUInt32LE(LENGTH_AT.chunk) !== chunk.length) {
    throw new Error('it is not as long as its header says');
  }
  const [version, streamVersion, flags, valueBytes] = chunk;
  const plainBytes = chunk.readInt32LE(LENGTH_AT.plain);
  const blockBytes = chunk.readInt32LE(LENGTH_AT.block);
  const measure = MEASURES[flags >> COMPRESSOR_SHIFT];
  const hasSizes = valueBytes > 0 && blockBytes > 0 && blockBytes <= plainBytes;
  const isWhole =
    flags & FLAGS.isCopied
      ? chunk.length === HEADER_BYTES + plainBytes
      : chunk.length >= HEADER_BYTES + (4 * plainBytes) / blockBytes;
  const isKnown = version === FORMAT_VERSION && streamVersion === STREAM_VERSION;
  if (!isKnown || !measure || !hasSizes || !isWhole) {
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
