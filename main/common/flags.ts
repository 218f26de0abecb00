// Arrays with a byte for each pixel, which is a flag if it is not 0. Most are 0, so they are taken
// four at a time.

/** All but the last few flags, as words. */
function wordsOf(flags: Uint8Array): Int32Array {
  const aligned = flags.byteOffset % 4 === 0 ? flags : new Uint8Array(flags);
  return new Int32Array(aligned.buffer, aligned.byteOffset, Math.floor(flags.length / 4));
}

/** 1 in each byte that is not 0. */
function asOnes(word: number): number {
  return ((word | ((word & 0x7f7f7f7f) + 0x7f7f7f7f)) >>> 7) & 0x01010101;
}

export function eachFlagged(flags: Uint8Array, visit: (index: number) => void): void {
  const words = wordsOf(flags);
  for (let word = 0; word < words.length; word++) {
    if (words[word] === 0) continue;
    for (let index = 4 * word; index < 4 * word + 4; index++) if (flags[index] !== 0) visit(index);
  }
  for (let index = 4 * words.length; index < flags.length; index++) {
    if (flags[index] !== 0) visit(index);
  }
}

/** Sets the flags in `target`, which holds 0 and 1 and begins its buffer. Gives how many are new. */
export function addFlags(target: Uint8Array, flags: Uint8Array): number {
  const [words, targetWords] = [wordsOf(flags), wordsOf(target)];
  let added = 0;
  for (let word = 0; word < words.length; word++) {
    if (words[word] === 0) continue;
    const fresh = asOnes(words[word]) & ~targetWords[word];
    targetWords[word] |= fresh;
    // The product's top byte is the sum of the four.
    added += Math.imul(fresh, 0x01010101) >>> 24;
  }
  for (let index = 4 * words.length; index < flags.length; index++) {
    if (flags[index] === 0 || target[index] !== 0) continue;
    target[index] = 1;
    added++;
  }
  return added;
}

/** Sets a bit of `bits` for each flag. */
export function packFlags(flags: Uint8Array, bits: Uint32Array): void {
  const words = wordsOf(flags);
  for (let word = 0; word < words.length; word++) {
    if (words[word] === 0) continue;
    // The product has the four side by side in its top byte.
    bits[word >> 3] |= (Math.imul(asOnes(words[word]), 0x01020408) >>> 24) << (4 * (word & 7));
  }
  for (let index = 4 * words.length; index < flags.length; index++) {
    if (flags[index] !== 0) bits[index >> 5] |= 1 << (index & 31);
  }
}
