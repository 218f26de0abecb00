// Reads a batch of frames of any pixel type, and tells measurements from markers.
// Frames lie `stride` pixels apart. Limits are compared as keys: unsigned integers in the order
// of the values they stand for, which is exact for every type and leaves NaN outside.

// #include lib/samples.wgsl

struct Batch {
  stride: u32,
  // The first and the last key of a measurement.
  validKeys: vec2u,
  // Keys among those that mark a missing pixel all the same.
  dummyKeys: vec2u,
}

struct Pixel {
  value: f32,
  isValid: bool,
}

const NO_RING = 0xffffu;
const SIGN_BIT = 0x80000000u;

@group(0) @binding(12) var<uniform> batch: Batch;
@group(0) @binding(13) var<storage, read> frames: array<u32>;

fn keyOf(word: u32, index: u32) -> u32 {
  let offset = (index % SAMPLES_PER_WORD) * SAMPLE_BITS;
  if (SAMPLE_TYPE == FLOAT32) {
    return select(word | SIGN_BIT, ~word, word >= SIGN_BIT);
  }
  if (SAMPLE_TYPE == INT8 || SAMPLE_TYPE == INT16 || SAMPLE_TYPE == INT32) {
    return bitcast<u32>(extractBits(bitcast<i32>(word), offset, SAMPLE_BITS)) ^ SIGN_BIT;
  }
  return extractBits(word, offset, SAMPLE_BITS);
}

fn isWithin(key: u32, keys: vec2u) -> bool {
  return key >= keys.x && key <= keys.y;
}

// `index` counts through the whole batch. An invalid pixel has the value 0.
fn pixelAt(index: u32) -> Pixel {
  let word = frames[index / SAMPLES_PER_WORD];
  let key = keyOf(word, index);
  let isValid = isWithin(key, batch.validKeys) && !isWithin(key, batch.dummyKeys);
  return Pixel(sampleOf(select(0u, word, isValid), index), isValid);
}
