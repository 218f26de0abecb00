// Reads detector pixels of any supported type from the 32-bit words that hold them.

const UINT8 = 0u;
const INT8 = 1u;
const UINT16 = 2u;
const INT16 = 3u;
const UINT32 = 4u;
const INT32 = 5u;
const FLOAT32 = 6u;

override SAMPLE_TYPE: u32;
override SAMPLE_BITS: u32 = 8u << min(SAMPLE_TYPE / 2u, 2u);
override SAMPLES_PER_WORD: u32 = 32u / SAMPLE_BITS;

// Compilers may assume that floats are finite, so the test is made on the bits.
fn isFiniteBits(bits: u32) -> bool {
  return (bits & 0x7f800000u) != 0x7f800000u;
}

// Whether a word holds a number at all, and not NaN or an infinity.
fn isNumber(word: u32) -> bool {
  return SAMPLE_TYPE != FLOAT32 || isFiniteBits(word);
}

// Sample `index` of an array, given the word at index / SAMPLES_PER_WORD.
fn sampleOf(word: u32, index: u32) -> f32 {
  let offset = (index % SAMPLES_PER_WORD) * SAMPLE_BITS;
  if (SAMPLE_TYPE == FLOAT32) {
    return bitcast<f32>(word);
  }
  if (SAMPLE_TYPE == INT8 || SAMPLE_TYPE == INT16 || SAMPLE_TYPE == INT32) {
    return f32(extractBits(bitcast<i32>(word), offset, SAMPLE_BITS));
  }
  return f32(extractBits(word, offset, SAMPLE_BITS));
}
