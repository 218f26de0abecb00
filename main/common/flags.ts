/** Calls `visit` for each flag that is not 0, in order. Most are 0, and those are passed four at a time. */
export function eachFlagged(flags: Uint8Array, visit: (index: number) => void): void {
  const aligned = flags.byteOffset % 4 === 0 ? flags : flags.slice();
  const words = new Uint32Array(aligned.buffer, aligned.byteOffset, Math.floor(flags.length / 4));
  for (let word = 0; word < words.length; word++) {
    if (words[word] === 0) continue;
    for (let index = 4 * word; index < 4 * word + 4; index++) if (flags[index] !== 0) visit(index);
  }
  for (let index = 4 * words.length; index < flags.length; index++) {
    if (flags[index] !== 0) visit(index);
  }
}
