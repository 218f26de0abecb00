import fc from 'fast-check';
import { expect } from 'vitest';
import { InputError } from '../../main/common/errors.js';

const SEED = Number(process.env.BEAMBENCH_TEST_SEED ?? 1);
const EFFORT = Number(process.env.BEAMBENCH_TEST_EFFORT ?? 1);

/** Checks that `check` passes for `cases` values, always the same ones unless a seed is given. */
export function forAll(cases, arbitrary, check) {
  const property = fc.asyncProperty(arbitrary, async (value) => void (await check(value)));
  return fc.assert(property, { seed: SEED, numRuns: cases * EFFORT });
}

/** fast-check's own integers crowd at the ends of their range. */
export const place = fc.noBias(fc.nat(2 ** 30));

const EXTREMES = ['00', 'ff', '80', '0000', 'ffff', '00000000', 'ffffff7f', '7fffffff', '00000040'];
const WORDS = ['-1', '0', '1e9', '9999', '99999999999', 'NaN', '1.5', ' ', '\n', '"', ';', '}'];

const patch = fc.oneof(
  fc.uint8Array({ minLength: 1, maxLength: 4 }).map((bytes) => Buffer.from(bytes)),
  fc.constantFrom(...EXTREMES, 'ff'.repeat(8)).map((hex) => Buffer.from(hex, 'hex')),
  fc.constantFrom(...WORDS).map((word) => Buffer.from(word)),
);

const edit = fc.record({
  how: fc.noBias(
    fc.constantFrom('flip', 'flip', 'write', 'write', 'write', 'insert', 'drop', 'cut'),
  ),
  place,
  patch,
});

/** A few changes to a file, for `damage`. */
export const edits = fc.array(edit, { minLength: 1, maxLength: 3 });

/** A changed copy. With `spans`, the changes fall within those. */
export function damage(sound, changes, spans = [{ start: 0, end: sound.length }]) {
  const apply = (bytes, { how, place, patch }) => {
    const { start, end } = spans[place % spans.length];
    const at = Math.min(start + ((place >> 8) % (end - start)), bytes.length);
    const [before, after] = [bytes.subarray(0, at), bytes.subarray(at)];
    if (how === 'cut') return before;
    if (how === 'insert') return Buffer.concat([before, patch, after]);
    if (how === 'drop') return Buffer.concat([before, after.subarray(patch.length)]);
    if (how === 'flip') after[0] ^= 1 << (patch[0] % 8);
    else patch.copy(after);
    return bytes;
  };
  return changes.reduce(apply, Buffer.from(sound));
}

/** Words of the runtime, which tell a user nothing. */
const INTERNALS = /undefined|out of range|outside (the|buffer)|Invalid (typed )?array|allocation/i;
const MOST_BYTES = 2 ** 26;

/**
 * Gives what `read` gives, or undefined if it refuses its input in plain words that hold `name`.
 * Either way it may not take much memory.
 */
export async function readOrRefuse(name, read) {
  const before = process.memoryUsage().arrayBuffers;
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    expect(error.message).toContain(name);
    expect(error.message).not.toMatch(INTERNALS);
    return undefined;
  } finally {
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(MOST_BYTES);
  }
}
