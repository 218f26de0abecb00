/** A repeatable stream of numbers in [0, 1): a Weyl sequence through an integer mixer. */
export function seededRandom(seed: number): () => number {
  let state = seed | 0;
  return (): number => {
    state = (state + 0x9e3779b9) | 0;
    return mixBits(state) / 2 ** 32;
  };
}

/** Scrambles a 32-bit integer. The CPU version of `mixBits` in shaders/lib/random.wgsl. */
export function mixBits(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

/** Uniform white noise between `low` and `high`. */
export function noise(length: number, low: number, high: number, seed: number): Float32Array {
  const random = seededRandom(seed);
  const values = new Float32Array(length);
  for (let index = 0; index < length; index++) values[index] = low + (high - low) * random();
  return values;
}
