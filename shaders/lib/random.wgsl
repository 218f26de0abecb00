// Scrambles a 32-bit integer. `mixBits` in main/common/random.ts does the same on the CPU.
fn mixBits(value: u32) -> u32 {
  var bits = (value ^ (value >> 16u)) * 0x85ebca6bu;
  bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
  return bits ^ (bits >> 16u);
}

// Nearly normal, with mean 0 and variance 1: the sum of a random word's four bytes.
fn bellOf(bits: u32) -> f32 {
  return (dot(unpack4x8unorm(bits), vec4f(255.0)) - 510.0) / 147.8;
}
