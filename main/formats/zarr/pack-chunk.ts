// Writes a chunk in Blosc's format, with byte shuffling and zlib.
//
// The low bytes of measured values are noise, and compressing them takes most of the time for no gain.
// Blosc's format lets each byte of a value be a stream that is compressed or not, but its own encoder
// tries them all. So the chunk is put together here, and zlib gets only the streams that repay it.
import { constants, deflateSync } from 'node:zlib';
import { sumOf } from '../../common/numbers.js';
import { COMPRESSOR_SHIFT, COMPRESSORS, FLAGS, FORMAT_VERSION } from './blosc-header.js';
import { HEADER_BYTES, LENGTH_AT, STREAM_VERSION } from './blosc-header.js';

/** What the array's metadata say of it. */
export const BLOSC = { cname: 'zlib', clevel: 1, shuffle: 'shuffle', blocksize: 0 } as const;

/** A stream is judged by every so many of its bytes. The number is prime, so as not to follow the rows. */
const SAMPLE_STEP = 61;
/** With more bits a byte than `noise` a stream is not worth the time. With fewer than `runs` it has long runs. */
const ENTROPY = { noise: 5, runs: 0.5 };
/** After the header, the place of the only block. */
const BLOCK_AT = HEADER_BYTES + 4;

const EVEN_BYTES = 0x00ff00ff;
const ODD_BYTES = 0xff00ff00;

/** Transposes four values of four bytes at a time. */
function shuffleFours(values: Int32Array, streams: Int32Array): void {
  const length = values.length / 4;
  for (let word = 0; word < length; word++) {
    const a = values[4 * word];
    const b = values[4 * word + 1];
    const c = values[4 * word + 2];
    const d = values[4 * word + 3];
    const lowAc = (a & 0xffff) | (c << 16);
    const lowBd = (b & 0xffff) | (d << 16);
    const highAc = (a >>> 16) | (c & 0xffff0000);
    const highBd = (b >>> 16) | (d & 0xffff0000);
    streams[word] = (lowAc & EVEN_BYTES) | ((lowBd & EVEN_BYTES) << 8);
    streams[length + word] = ((lowAc >>> 8) & EVEN_BYTES) | (lowBd & ODD_BYTES);
    streams[2 * length + word] = (highAc & EVEN_BYTES) | ((highBd & EVEN_BYTES) << 8);
    streams[3 * length + word] = ((highAc >>> 8) & EVEN_BYTES) | (highBd & ODD_BYTES);
  }
}

function shuffleTwos(values: Uint8Array, streams: Uint8Array): void {
  const length = values.length / 2;
  for (let value = 0; value < length; value++) {
    streams[value] = values[2 * value];
    streams[length + value] = values[2 * value + 1];
  }
}

/** In bits a byte, estimated from a sample. */
function entropyOf(stream: Uint8Array): number {
  const counts = new Uint32Array(256);
  for (let at = 0; at < stream.length; at += SAMPLE_STEP) counts[stream[at]]++;
  const total = Math.ceil(stream.length / SAMPLE_STEP);
  let bits = 0;
  for (const count of counts) if (count > 0) bits += count * Math.log2(total / count);
  return bits / total;
}

function packStream(stream: Uint8Array, isHighest: boolean): Uint8Array {
  const entropy = entropyOf(stream);
  if (entropy > ENTROPY.noise && !isHighest) return stream;
  // A search for repeats finds nothing in noise but runs, and Huffman's code cannot go below a bit a byte.
  const strategy = entropy < ENTROPY.runs ? constants.Z_RLE : constants.Z_HUFFMAN_ONLY;
  const packed = deflateSync(stream, { level: BLOSC.clevel, strategy, chunkSize: stream.length });
  return packed.length < stream.length ? packed : stream;
}

/** Packs chunks of one size. The caller fills `values`. */
export class ChunkPacker {
  readonly values: Uint8Array;
  private readonly shuffled: Uint8Array;

  /** `count` is a multiple of four and at least 128, below which Blosc has no streams. */
  constructor(
    count: number,
    private readonly valueBytes: number,
  ) {
    this.values = new Uint8Array(count * valueBytes);
    this.shuffled = valueBytes === 1 ? this.values : new Uint8Array(this.values.length);
  }

  /** No chunk gets longer than this. */
  get mostBytes(): number {
    return HEADER_BYTES + this.values.length;
  }

  /** Gives the start of `target`, which it has filled. */
  pack(target: Buffer): Buffer {
    const streams = this.shuffle().map((stream, byte) =>
      packStream(stream, byte === this.valueBytes - 1),
    );
    const length = BLOCK_AT + sumOf(streams.map((stream) => 4 + stream.length));
    if (length >= this.mostBytes) {
      target.set(this.values, HEADER_BYTES);
      return this.withHeader(target.subarray(0, this.mostBytes), FLAGS.isCopied);
    }
    let at = target.writeUInt32LE(BLOCK_AT, HEADER_BYTES);
    for (const stream of streams) {
      at = target.writeUInt32LE(stream.length, at);
      target.set(stream, at);
      at += stream.length;
    }
    return this.withHeader(target.subarray(0, length), FLAGS.isShuffled);
  }

  /** A stream for each byte of a value, from the lowest. */
  private shuffle(): Uint8Array[] {
    const { values, shuffled, valueBytes } = this;
    if (valueBytes === 2) shuffleTwos(values, shuffled);
    if (valueBytes === 4) {
      shuffleFours(new Int32Array(values.buffer), new Int32Array(shuffled.buffer));
    }
    const length = values.length / valueBytes;
    return Array.from({ length: valueBytes }, (_, byte) =>
      shuffled.subarray(byte * length, (byte + 1) * length),
    );
  }

  private withHeader(chunk: Buffer, flags: number): Buffer {
    const compressor = COMPRESSORS.zlib << COMPRESSOR_SHIFT;
    chunk.set([FORMAT_VERSION, STREAM_VERSION, compressor | flags, this.valueBytes]);
    chunk.writeUInt32LE(this.values.length, LENGTH_AT.plain);
    chunk.writeUInt32LE(this.values.length, LENGTH_AT.block);
    chunk.writeUInt32LE(chunk.length, LENGTH_AT.chunk);
    return chunk;
  }
}
