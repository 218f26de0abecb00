// Bob Jenkins's lookup3 hash, which HDF5 puts after its newer structures.

const MIX_TURNS = [4, 6, 8, 16, 19, 4];
const FINAL_TURNS = [14, 11, 25, 16, 4, 14, 24];

function rotate(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

export function checksumOf(bytes: Buffer): number {
  const state = new Uint32Array(3).fill(0xdeadbeef + bytes.length);
  const padded = Buffer.concat([bytes], 12 * Math.ceil(bytes.length / 12));
  for (let at = 0; at < padded.length; at += 12) {
    for (let word = 0; word < 3; word++) state[word] += padded.readUInt32LE(at + 4 * word);
    if (at + 12 === padded.length) break;
    MIX_TURNS.forEach((bits, step) => {
      const [own, next, previous] = [step % 3, (step + 1) % 3, (step + 2) % 3];
      state[own] = (state[own] - state[previous]) ^ rotate(state[previous], bits);
      state[previous] += state[next];
    });
  }
  FINAL_TURNS.forEach((bits, step) => {
    const [own, previous] = [(step + 2) % 3, (step + 1) % 3];
    state[own] = (state[own] ^ state[previous]) - rotate(state[previous], bits);
  });
  return state[2];
}
