// The slime rule of Minecraft's Java Edition, without 64-bit integers. gpu/slime/rule.ts is its twin.
// A chunk's sum is the seed plus a term of x and a term of z, modulo 2^48. A generator that is
// seeded with the sum draws 31 bits, and the chunk is a slime chunk if ten divides them.

// 48 bits as x + 2^16 y. The x part may run over 16 bits, so two are added without a carry.
alias Wide = vec2u;

const X_SQUARED = 4987142;
const X_LINEAR = 5947611;
const Z_SQUARED = 4392871u;
const Z_LINEAR = 389711;

// The game's own constant and the generator's scrambling, in one.
const SCRAMBLE = Wide(0xe432u, 0x5e434u);
const MULTIPLIER = Wide(0xe66du, 0x5deecu);
const MULTIPLIER_32 = 0xdeece66du;
const INCREMENT = 11u;
// A state whose upper 32 bits reach this is drawn again, one time in 2^28.
const REDRAWN_FROM = 0xfffffff0u;
const INVERSE_OF_FIVE = 0xcccccccdu;

fn widen(value: i32) -> Wide {
  return Wide(u32(value) & 0xffffu, u32(value >> 16u));
}

fn carried(value: Wide) -> Wide {
  return Wide(value.x & 0xffffu, value.y + (value.x >> 16u));
}

fn lowWord(value: Wide) -> u32 {
  return value.x + (value.y << 16u);
}

// Each product wraps at 32 bits, as it does in Java.
fn termOfX(x: i32) -> Wide {
  return widen(x * x * X_SQUARED) + widen(x * X_LINEAR);
}

// Here only the square wraps: its product has 64 bits.
fn termOfZ(z: i32) -> Wide {
  let square = widen(z * z);
  let low = square.x * (Z_SQUARED & 0xffffu);
  let high = square.x * (Z_SQUARED >> 16u) + square.y * Z_SQUARED;
  return Wide(low, high) + widen(z * Z_LINEAR);
}

// The low words of the two terms, for a fraction of the cost.
fn lowOfX(x: i32) -> u32 {
  return u32((x * X_SQUARED + X_LINEAR) * x);
}

fn lowOfZ(z: i32) -> u32 {
  return u32((z * i32(Z_SQUARED) + Z_LINEAR) * z);
}

fn nextState(state: Wide) -> Wide {
  let low = state.x * MULTIPLIER.x + INCREMENT;
  return carried(Wide(low, state.x * MULTIPLIER.y + state.y * MULTIPLIER_32));
}

// Its y is twice the first draw, and one more bit.
fn firstState(sum: Wide) -> Wide {
  return nextState(carried(sum) ^ SCRAMBLE);
}

// Whether ten divides the draw, and it is not drawn again. Multiples of 20 become their quotient,
// and all else something larger.
fn drawsZero(state: Wide) -> bool {
  let fifth = (state.y & ~1u) * INVERSE_OF_FIVE;
  return ((fifth >> 2u) | (fifth << 30u)) < REDRAWN_FROM / 20u;
}

// A slime chunk by its first draw. All but one in 2^28 of them are.
fn isPlainSlime(sum: Wide) -> bool {
  return drawsZero(firstState(sum));
}

// No state is drawn again twice.
fn isSlime(sum: Wide) -> bool {
  var state = firstState(sum);
  if (state.y >= REDRAWN_FROM) {
    state = nextState(state);
  }
  return drawsZero(state);
}

// Whether the first draw is odd depends only on the sum's low 18 bits, so it repeats in x, in z
// and in the seed.
const PERIOD = 1u << 18u;
// Moves those 18 bits to the top of a word.
const PARITY_SHIFT = 14u;

// Takes the low word of a sum, shifted by PARITY_SHIFT. Gives 1 if the first draw is odd.
fn parityOf(shifted: u32) -> u32 {
  const scramble = (SCRAMBLE.x + ((SCRAMBLE.y & 3u) << 16u)) << PARITY_SHIFT;
  let state = (shifted ^ scramble) * MULTIPLIER_32;
  return (state + (INCREMENT << PARITY_SHIFT)) >> 31u;
}
