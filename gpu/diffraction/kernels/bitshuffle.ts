// Bitshuffle-LZ4 on the CPU, written to be read: the example and the CPU version of the unpack kernel, and masks.
// shaders/diffraction/unpack.wgsl describes the format.
import { InputError } from '../../../main/common/errors.js';
import { eachFlagged } from '../../../main/common/flags.js';
import { cut, lengthOf, roundDown, upTo } from '../../../main/common/numbers.js';

export const CHUNK_HEADER_BYTES = 12;

const SHORTEST_MATCH = 4;
const LONG_LENGTH = 15;
/** A byte that lengthens a match stands for this many, and none for more. */
const BEST_RATIO = 255;
const FARTHEST_MATCH = 65535;
/** LZ4 lets no match begin in a block's last 12 bytes, or reach into its last 5. */
const MATCH_MARGINS = { start: 12, end: 5 };

/** Mirrors a matrix of bits with `rows` rows: pixels to planes, or planes to pixels. */
function transposeBits(bytes: Uint8Array, rows: number): Uint8Array {
  const columns = (8 * bytes.length) / rows;
  const mirrored = new Uint8Array(bytes.length);
  bytes.forEach((byte, offset) => {
    for (let bit = 0; byte >> bit !== 0; bit++) {
      const from = 8 * offset + bit;
      const to = (from % columns) * rows + Math.floor(from / columns);
      mirrored[to >> 3] |= ((byte >> bit) & 1) << (to & 7);
    }
  });
  return mirrored;
}

function deflate(bytes: Uint8Array): number[] {
  const packed: number[] = [];
  const pushRest = (length: number): void => {
    for (let rest = length - LONG_LENGTH; rest >= 0; rest -= 255) packed.push(Math.min(rest, 255));
  };
  const pushLiterals = (literals: Uint8Array, matchLength: number): void => {
    packed.push((Math.min(literals.length, LONG_LENGTH) << 4) | Math.min(matchLength, LONG_LENGTH));
    pushRest(literals.length);
    for (const literal of literals) packed.push(literal);
  };

  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const lastSeen = new Map<number, number>();
  let pending = 0;
  for (let at = 0; at < bytes.length - MATCH_MARGINS.start; at++) {
    const distance = at - (lastSeen.get(view.getInt32(at)) ?? -Infinity);
    lastSeen.set(view.getInt32(at), at);
    if (distance > FARTHEST_MATCH) continue;
    let end = at + SHORTEST_MATCH;
    while (end < bytes.length - MATCH_MARGINS.end && bytes[end] === bytes[end - distance]) end++;
    pushLiterals(bytes.subarray(pending, at), end - at - SHORTEST_MATCH);
    packed.push(distance & 255, distance >> 8);
    pushRest(end - at - SHORTEST_MATCH);
    pending = end;
    at = end - 1;
  }
  pushLiterals(bytes.subarray(pending), 0);
  return packed;
}

function check(isSound: boolean): void {
  if (!isSound) throw new InputError('A bitshuffle-LZ4 chunk is damaged.');
}

/** Fills all of `bytes`. */
function inflate(packed: Uint8Array, bytes: Uint8Array): void {
  const { length } = bytes;
  let source = 0;
  let sink = 0;
  const readLength = (first: number): number => {
    let total = first;
    for (let more = first === LONG_LENGTH; more; more = packed[source++] === 255) {
      total += packed[source];
    }
    return total;
  };
  for (;;) {
    check(source < packed.length);
    const token = packed[source++];
    const literals = readLength(token >> 4);
    check(source + literals <= packed.length && sink + literals <= length);
    for (let left = literals; left > 0; left--) bytes[sink++] = packed[source++];
    if (source === packed.length) break;
    const distance = packed[source++] | (packed[source++] << 8);
    const end = sink + readLength(token & 15) + SHORTEST_MATCH;
    check(distance > 0 && distance <= sink && end <= length);
    // A match may overlap itself, and then repeats what has been copied so far.
    for (const from = sink - distance; sink < end; sink = Math.min(2 * sink - from, end)) {
      bytes.copyWithin(sink, from, Math.min(sink, from + end - sink));
    }
  }
  check(sink === length);
}

export function packChunk(frame: Uint8Array, pixelBytes: number, blockBytes: number): Uint8Array {
  const shuffled = roundDown(frame.length, 8 * pixelBytes);
  const blocks = cut(upTo(shuffled), blockBytes).map((block) =>
    deflate(transposeBits(frame.subarray(block.start, block.end), lengthOf(block) / pixelBytes)),
  );
  const blockEnd = blocks.reduce((end, block) => end + 4 + block.length, CHUNK_HEADER_BYTES);
  const chunk = new Uint8Array(blockEnd + frame.length - shuffled);
  const view = new DataView(chunk.buffer);
  view.setBigUint64(0, BigInt(frame.length));
  view.setUint32(8, blockBytes);
  let at = CHUNK_HEADER_BYTES;
  for (const block of blocks) {
    view.setUint32(at, block.length);
    chunk.set(block, at + 4);
    at += 4 + block.length;
  }
  chunk.set(frame.subarray(shuffled), at);
  return chunk;
}

/** The length of a chunk's frame. */
function frameBytesOf(chunk: Uint8Array, pixelBytes: number): number {
  check(chunk.length >= CHUNK_HEADER_BYTES);
  const frameBytes = Number(new DataView(chunk.buffer, chunk.byteOffset).getBigUint64(0));
  check(frameBytes <= BEST_RATIO * chunk.length && frameBytes % pixelBytes === 0);
  return frameBytes;
}

/** Lends `visit` each block's planes of bits, with its place in the frame. Gives the last pixels, which are plain. */
function eachBlock(
  chunk: Uint8Array,
  pixelBytes: number,
  visit: (planes: Uint8Array, start: number) => void,
): Uint8Array {
  const frameBytes = frameBytesOf(chunk, pixelBytes);
  const view = new DataView(chunk.buffer, chunk.byteOffset, chunk.length);
  const blockBytes = view.getUint32(8);
  check(blockBytes > 0 && blockBytes % (8 * pixelBytes) === 0);
  const shuffled = roundDown(frameBytes, 8 * pixelBytes);
  const memory = new Uint8Array(Math.min(blockBytes, shuffled));
  let at = CHUNK_HEADER_BYTES;
  for (let start = 0; start < shuffled; start += blockBytes) {
    check(at + 4 <= chunk.length);
    const end = at + 4 + view.getUint32(at);
    const planes = memory.subarray(0, shuffled - start);
    inflate(chunk.subarray(at + 4, end), planes);
    visit(planes, start);
    at = end;
  }
  check(chunk.length - at === frameBytes - shuffled);
  return chunk.subarray(at);
}

/** Refuses the chunks that the kernel flags. */
export function unpackChunk(chunk: Uint8Array, pixelBytes: number): Uint8Array {
  const frame = new Uint8Array(frameBytesOf(chunk, pixelBytes));
  const rest = eachBlock(chunk, pixelBytes, (planes, start) => {
    frame.set(transposeBits(planes, 8 * pixelBytes), start);
  });
  frame.set(rest, frame.length - rest.length);
  return frame;
}

interface Flagging {
  readonly pixels: number;
  readonly pixelBytes: number;
  /** A multiple of 8. */
  readonly lowBits: number;
}

/** 1 for each pixel that has any of its low bits set. It is quick if few have. */
export function flagsOfChunk(
  chunk: Uint8Array,
  { pixels, pixelBytes, lowBits }: Flagging,
): Uint8Array {
  check(frameBytesOf(chunk, pixelBytes) === pixels * pixelBytes);
  const flags = new Uint8Array(pixels);
  const rest = eachBlock(chunk, pixelBytes, (planes, start) => {
    const planeBytes = planes.length / (8 * pixelBytes);
    eachFlagged(planes.subarray(0, lowBits * planeBytes), (at) => {
      const first = start / pixelBytes + 8 * (at % planeBytes);
      for (let bit = 0; bit < 8; bit++) flags[first + bit] |= (planes[at] >> bit) & 1;
    });
  });
  const firstPlain = pixels - rest.length / pixelBytes;
  rest.forEach((byte, at) => {
    if (byte !== 0 && at % pixelBytes < lowBits / 8)
      flags[firstPlain + Math.floor(at / pixelBytes)] = 1;
  });
  return flags;
}
