// The slime rule of Minecraft's Java Edition on the CPU, as in shaders/slime/rule.wgsl.
// Only a seed's low 48 bits matter, and a double holds those exactly. No imports: the map uses it.

/** Seeds that differ by a multiple of this give the same slime chunks. */
export const SEED_PERIOD = 2 ** 48;
/** Whether a first draw is odd repeats this often in x, in z and in the seed. */
export const PARITY_PERIOD = 2 ** 18;
/** The world's border is this many chunks from its middle. */
export const WORLD_EDGE = 1_875_000;
export const CHUNK_BLOCKS = 16;

/** A draw of at least this is thrown away. */
export const REDRAWN_FROM = 2 ** 31 - 8;
/** The game's own constant and the generator's scrambling, in one. */
export const SCRAMBLE = 0x5e434e432;
export const MULTIPLIER = 0x5deece66d;
export const INCREMENT = 11;

/** Such as 3 x 3: `width` runs along x and `height` along z. */
export interface Shape {
  readonly width: number;
  readonly height: number;
}

export function lowBitsOf(seed: bigint): number {
  return Number(BigInt.asUintN(48, seed));
}

/** Bits 0 to 15 of a whole number. */
export function lowPart(value: number): number {
  return value & 0xffff;
}

/** Bits 16 to 47, signed. */
export function highPart(value: number): number {
  return Math.floor(value / 0x10000) | 0;
}

/** What a chunk adds to the seed, modulo 2^48. All but one of Java's products wrap at 32 bits. */
export function termOf(x: number, z: number): number {
  const square = Math.imul(z, z);
  const ofSquare = Math.imul(square >> 16, 4392871) * 0x10000 + lowPart(square) * 4392871;
  const ofX = Math.imul(Math.imul(x, x), 4987142) + Math.imul(x, 5947611);
  return ofX + ofSquare + Math.imul(z, 389711);
}

const [MULTIPLIER_LOW, MULTIPLIER_HIGH] = [lowPart(MULTIPLIER), highPart(MULTIPLIER)];
const [SCRAMBLE_LOW, SCRAMBLE_HIGH] = [lowPart(SCRAMBLE), highPart(SCRAMBLE)];

/** Bits 16 to 47 of the generator's next state. */
function nextHigh(low: number, high: number): number {
  const carry = (Math.imul(low, MULTIPLIER_LOW) + INCREMENT) >>> 16;
  return (carry + Math.imul(low, MULTIPLIER_HIGH) + Math.imul(high, MULTIPLIER | 0)) | 0;
}

/** `sum` is a seed plus a chunk's term. */
export function firstDraw(sum: number): number {
  return nextHigh(lowPart(sum) ^ SCRAMBLE_LOW, highPart(sum) ^ SCRAMBLE_HIGH) >>> 1;
}

/** What Java's `nextInt(10)` gives. No state is drawn again twice. */
export function rollOf(sum: number): number {
  const low = lowPart(sum) ^ SCRAMBLE_LOW;
  const high = nextHigh(low, highPart(sum) ^ SCRAMBLE_HIGH);
  if (high >>> 1 < REDRAWN_FROM) return (high >>> 1) % 10;
  return (nextHigh(lowPart(Math.imul(low, MULTIPLIER_LOW) + INCREMENT), high) >>> 1) % 10;
}

export function isSlime(seed: number, x: number, z: number): boolean {
  return rollOf(seed + termOf(x, z)) === 0;
}

/** Whether the rectangle with this corner of lowest x and z has only slime chunks. */
export function isSolid(seed: number, x: number, z: number, { width, height }: Shape): boolean {
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      if (!isSlime(seed, x + column, z + row)) return false;
    }
  }
  return true;
}
