// TIFF's LZW. geotiff has one too, but its output has no bound, and some files end the process.

const CLEAR = 256;
const END = 257;
const FIRST_FREE = 258;
const CODE_BITS = { least: 9, most: 12 };

/**
 * Up to `length` bytes. Each new code stands for the latest string and the byte after it, which lie
 * side by side in the output, so the table holds only places there.
 */
export function unpackLzw(packed: Uint8Array, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  const starts = new Uint32Array(2 ** CODE_BITS.most);
  const ends = new Uint32Array(2 ** CODE_BITS.most);
  let free = FIRST_FREE;
  let codeBits = CODE_BITS.least;
  let sink = 0;
  for (let bit = 0; sink < length && bit + codeBits <= 8 * packed.length;) {
    const at = Math.floor(bit / 8);
    const window = (packed[at] << 16) | (packed[at + 1] << 8) | packed[at + 2];
    const code = (window >> (24 - codeBits - (bit % 8))) & ((1 << codeBits) - 1);
    bit += codeBits;
    if (code === END || code >= free) break;
    if (code === CLEAR) {
      free = FIRST_FREE;
      codeBits = CODE_BITS.least;
      continue;
    }

    const start = sink;
    if (code < CLEAR) bytes[sink++] = code;
    else {
      const end = Math.min(ends[code], starts[code] + length - sink);
      for (let source = starts[code]; source < end; source++) bytes[sink++] = bytes[source];
    }
    if (free === starts.length) continue;
    starts[free] = start;
    ends[free++] = sink + 1;
    if (free === 1 << codeBits && codeBits < CODE_BITS.most) codeBits++;
  }
  return bytes.subarray(0, sink);
}
