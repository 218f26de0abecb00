// The chunks that are slime chunks only by their second draw, found by running the generator back.
import {
  highPart,
  INCREMENT,
  lowPart,
  REDRAWN_FROM,
  rollOf,
  SCRAMBLE,
  SEED_PERIOD,
} from './rule.js';

/** The generator's multiplier times this is 1, modulo 2^48. */
const INVERSE_MULTIPLIER = 0xdfe05bcb1365;
/** A draw leaves out this many low bits of the state. */
const DRAW_SHIFT = 17n;

let known: Float64Array | undefined;

/** Every sum of a seed and a term that gives such a chunk, ascending: 104,848 of 2^48. */
export function redrawnSums(): Float64Array {
  if (known) return known;
  const first = BigInt(REDRAWN_FROM) << DRAW_SHIFT;
  const step = BigInt(INVERSE_MULTIPLIER);
  let before = Number(BigInt.asUintN(48, (first - BigInt(INCREMENT)) * step));
  const sums: number[] = [];
  for (let state = Number(first); state < SEED_PERIOD; state++) {
    const high = (highPart(before) ^ highPart(SCRAMBLE)) >>> 0;
    const sum = high * 0x10000 + (lowPart(before) ^ lowPart(SCRAMBLE));
    if (rollOf(sum) === 0) sums.push(sum);
    before += INVERSE_MULTIPLIER;
    if (before >= SEED_PERIOD) before -= SEED_PERIOD;
  }
  return (known = Float64Array.from(sums).sort());
}
