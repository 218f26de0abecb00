// Decodes a batch of bitshuffle-LZ4 chunks, one frame each, as they lie in an HDF5 file.
//
// A chunk is a 12-byte header, then blocks that each begin with their length, then the last
// pixels % 8 pixels as they are. A block is LZ4, and inflates to bit planes: bit 0 of all its
// pixels, then bit 1, and so on. Numbers in the header and the lengths are big-endian.
//
// `chunks` begins with each chunk's offset and length in bytes. Whatever a chunk holds, every
// loop ends and writes only its own block; one that is not sound sets its frame's fault.

// #include lib/grid.wgsl

struct Params {
  frames: u32,
  pixels: u32,
  // From one frame to the next, in pixels.
  stride: u32,
  blockPixels: u32,
  // In each frame. The last may be short.
  blocks: u32,
}

const HEADER_BYTES = 12u;
const LENGTH_BYTES = 4u;
const SHORTEST_MATCH = 4u;
// A length of this in a token goes on in the bytes that follow.
const LONG_LENGTH = 15u;
// Few, so that a batch's blocks spread over all of a large card.
const INFLATE_THREADS = 32u;

override PIXEL_BYTES: u32;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> chunks: array<u32>;
// For each frame: where each block's length is, and then where the last block ends.
@group(0) @binding(2) var<storage, read_write> blockStarts: array<u32>;
@group(0) @binding(3) var<storage, read_write> planes: array<u32>;
@group(0) @binding(4) var<storage, read_write> frames: array<u32>;
@group(0) @binding(5) var<storage, read_write> faults: array<atomic<u32>>;

// The four bytes at `offset`, given the word that holds the first and the word after it.
fn straddling(low: u32, high: u32, offset: u32) -> u32 {
  let shift = offset % 4u * 8u;
  return (low >> shift) | ((high << 1u) << (31u - shift));
}

fn chunkBytes(offset: u32) -> u32 {
  return straddling(chunks[offset / 4u], chunks[offset / 4u + 1u], offset);
}

fn bigEndianAt(offset: u32) -> u32 {
  let bytes = chunkBytes(offset);
  return (bytes << 24u) | ((bytes & 0xff00u) << 8u) | ((bytes >> 8u) & 0xff00u) | (bytes >> 24u);
}

fn firstBytes(bytes: u32, count: u32) -> u32 {
  return extractBits(bytes, 0u, 8u * count);
}

fn pixelsInBlock(block: u32) -> u32 {
  return min(params.blockPixels, (params.pixels & ~7u) - block * params.blockPixels);
}

fn blockOffset(frame: u32, block: u32) -> u32 {
  return (frame * params.stride + block * params.blockPixels) * PIXEL_BYTES;
}

fn findBlocks(frame: u32) -> bool {
  let start = chunks[2u * frame];
  let end = start + chunks[2u * frame + 1u];
  let header = vec3u(bigEndianAt(start), bigEndianAt(start + 4u), bigEndianAt(start + 8u));
  if (any(header != vec3u(0u, params.pixels, params.blockPixels) * PIXEL_BYTES)) {
    return false;
  }
  var at = start + HEADER_BYTES;
  let row = frame * (params.blocks + 1u);
  for (var block = 0u; block < params.blocks; block++) {
    let length = bigEndianAt(at);
    if (at + LENGTH_BYTES > end || length > end - at - LENGTH_BYTES) {
      return false;
    }
    blockStarts[row + block] = at;
    at += LENGTH_BYTES + length;
  }
  blockStarts[row + params.blocks] = at;
  return at + params.pixels % 8u * PIXEL_BYTES == end;
}

// A thread for each frame follows the chain of lengths.
@compute @workgroup_size(1)
fn walk(@builtin(workgroup_id) group: vec3u) {
  let frame = workgroupIndex(group);
  atomicStore(&faults[frame], u32(!findBlocks(frame)));
}

// Most planes are empty. With these zeros in place, `inflate` can skip them.
@compute @workgroup_size(ITEM_THREADS)
fn clear(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  for (var step = 0u; step < 8u; step++) {
    planes[(workgroupIndex(group) * 8u + step) * ITEM_THREADS + thread] = 0u;
  }
}

// The next byte to read and to write, and what has been written of the latest word.
var<private> source: u32;
var<private> sink: u32;
var<private> openWord: u32;

fn readLength(first: u32, end: u32) -> u32 {
  var length = first;
  var goesOn = first == LONG_LENGTH;
  while (goesOn && source < end) {
    let byte = chunkBytes(source) & 0xffu;
    source++;
    length += byte;
    goesOn = byte == 0xffu;
  }
  return length;
}

// Writes one to four bytes. A word is stored before it is full, since a match may read it.
fn append(bytes: u32, count: u32) {
  let used = sink % 4u;
  openWord |= bytes << (8u * used);
  planes[sink / 4u] = openWord;
  if (used + count >= 4u) {
    openWord = (bytes >> 1u) >> (31u - 8u * used);
    if (openWord != 0u) {
      planes[sink / 4u + 1u] = openWord;
    }
  }
  sink += count;
}

fn skipZeros(count: u32) {
  openWord = select(0u, openWord, sink % 4u + count < 4u);
  sink += count;
}

// LZ4 alternates literal bytes with matches, which copy from `distance` bytes back. Both are
// steps of one loop here, so that a thread in a long copy does not hold up those beside it.
fn inflateBlock(sourceEnd: u32, sinkEnd: u32) -> bool {
  let sinkStart = sink;
  var zerosSince = sink;
  var token = 0u;
  var inMatch = true;
  var distance = 0u;
  var left = 0u;
  while (left > 0u || source < sourceEnd) {
    if (left == 0u) {
      let head = chunkBytes(source);
      inMatch = !inMatch;
      token = select(head & 0xffu, token, inMatch);
      distance = head & 0xffffu;
      source += select(1u, 2u, inMatch);
      left = readLength(select(token >> 4u, token & 15u, inMatch), sourceEnd);
      left += select(0u, SHORTEST_MATCH, inMatch);
      let badMatch = distance == 0u || distance > sink - sinkStart;
      let badLiterals = source + left > sourceEnd;
      if (left > sinkEnd - sink || select(badLiterals, badMatch, inMatch)) {
        return false;
      }
    }
    if (left == 0u || (inMatch && distance <= sink - zerosSince)) {
      skipZeros(left);
      left = 0u;
      continue;
    }

    var count = min(left, 4u);
    var bytes: u32;
    if (inMatch) {
      let earlier = sink - distance;
      count = min(count, distance);
      bytes = straddling(planes[earlier / 4u], planes[earlier / 4u + 1u], earlier);
      // A pattern shorter than a word has now been repeated, and twice as much can be copied.
      distance = select(distance, 2u * distance, distance < 4u);
    } else {
      bytes = chunkBytes(source);
      source += count;
    }
    bytes = firstBytes(bytes, count);
    if (bytes != 0u) {
      zerosSince = sink + firstLeadingBit(bytes) / 8u + 1u;
    }
    append(bytes, count);
    left -= count;
  }
  return !inMatch && source == sourceEnd && sink == sinkEnd;
}

// A thread for each block.
@compute @workgroup_size(INFLATE_THREADS)
fn inflate(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = workgroupIndex(group) * INFLATE_THREADS + thread;
  let frame = index / params.blocks;
  let block = index % params.blocks;
  if (frame >= params.frames || atomicLoad(&faults[frame]) != 0u) {
    return;
  }
  let entry = frame * (params.blocks + 1u) + block;
  source = blockStarts[entry] + LENGTH_BYTES;
  sink = blockOffset(frame, block);
  if (!inflateBlock(blockStarts[entry + 1u], sink + pixelsInBlock(block) * PIXEL_BYTES)) {
    atomicStore(&faults[frame], 1u);
  }
}

// Exchanges the bits under `mask` with those `distance` places above them.
fn exchangeBits(rows: vec2u, mask: u32, distance: u32) -> vec2u {
  let differing = (rows ^ (rows >> vec2u(distance))) & vec2u(mask);
  return rows ^ differing ^ (differing << vec2u(distance));
}

// Mirrors 8 x 8 bits, a byte a row: first within 2 x 2 squares, then 4 x 4, then the whole.
fn transposeBits(bytes: vec2u) -> vec2u {
  let rows = exchangeBits(exchangeBits(bytes, 0x00aa00aau, 7u), 0x0000ccccu, 14u);
  let differing = ((rows.x >> 4u) ^ rows.y) & 0x0f0f0f0fu;
  return rows ^ vec2u(differing << 4u, differing);
}

// Byte `part` of eight pixels, from the eight planes that hold its bits.
fn gatherBytes(offset: u32, planeBytes: u32, part: u32) -> vec2u {
  var rows = vec2u(0u);
  for (var bit = 0u; bit < 8u; bit++) {
    let at = offset + (8u * part + bit) * planeBytes;
    rows[bit / 4u] |= ((planes[at / 4u] >> (at % 4u * 8u)) & 0xffu) << (bit % 4u * 8u);
  }
  return transposeBits(rows);
}

// A thread for every eight pixels, padding included.
@compute @workgroup_size(ITEM_THREADS)
fn unshuffle(@builtin(global_invocation_id) thread: vec3u) {
  let index = 8u * itemIndex(thread);
  let frame = index / params.stride;
  let pixel = index % params.stride;
  var words: array<u32, 8>;
  if (pixel + 8u <= params.pixels) {
    let block = pixel / params.blockPixels;
    let offset = blockOffset(frame, block) + pixel % params.blockPixels / 8u;
    for (var part = 0u; part < PIXEL_BYTES; part++) {
      let bytes = gatherBytes(offset, pixelsInBlock(block) / 8u, part);
      for (var lane = 0u; lane < 8u; lane++) {
        let at = lane * PIXEL_BYTES + part;
        words[at / 4u] |= ((bytes[lane / 4u] >> (lane % 4u * 8u)) & 0xffu) << (at % 4u * 8u);
      }
    }
  } else if (pixel < params.pixels) {
    let tail = blockStarts[frame * (params.blocks + 1u) + params.blocks];
    let tailBytes = (params.pixels - pixel) * PIXEL_BYTES;
    for (var word = 0u; word < 2u * PIXEL_BYTES; word++) {
      let count = min(tailBytes - min(4u * word, tailBytes), 4u);
      words[word] = firstBytes(chunkBytes(tail + 4u * word), count);
    }
  }
  for (var word = 0u; word < 2u * PIXEL_BYTES; word++) {
    frames[index / 4u * PIXEL_BYTES + word] = words[word];
  }
}
