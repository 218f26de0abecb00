// How many bytes a compressed stream stands for, found by following its tokens without copying.
// A stream that no decoder could follow gives undefined.

const LZ4 = { leastMatch: 4, longRun: 15 };
const BLOSCLZ = { leastMatch: 2, longRun: 7, farMark: 8191 };

class Cursor {
  at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  /** Zero past the end, which `at` then shows. */
  next(): number {
    return this.at++ < this.bytes.length ? this.bytes[this.at - 1] : 0;
  }

  /** A length of `longRun` goes on in the next bytes, for as long as those are 255. */
  length(start: number, longRun: number): number {
    let length = start;
    for (let more = start === longRun ? 255 : 0; more === 255; length += more) more = this.next();
    return length;
  }
}

/** Sequences of literals and a match. The last has only literals. */
export function lz4Length(stream: Uint8Array): number | undefined {
  const cursor = new Cursor(stream);
  let length = 0;
  while (cursor.at < stream.length) {
    const token = cursor.next();
    const literals = cursor.length(token >> 4, LZ4.longRun);
    cursor.at += literals;
    length += literals;
    if (cursor.at === stream.length) return length;
    const distance = cursor.next() + 256 * cursor.next();
    if (distance === 0 || distance > length) return undefined;
    length += cursor.length(token & 15, LZ4.longRun) + LZ4.leastMatch;
  }
  return undefined;
}

/** A token's top three bits are a match's length, or zero for literals. The first is always literals. */
export function bloscLzLength(stream: Uint8Array): number | undefined {
  const cursor = new Cursor(stream);
  let length = 0;
  while (cursor.at < stream.length) {
    const token = cursor.next();
    const [high, low] = [length === 0 ? 0 : token >> 5, token & 31];
    if (high === 0) {
      cursor.at += low + 1;
      length += low + 1;
      continue;
    }
    const match = cursor.length(high, BLOSCLZ.longRun) + BLOSCLZ.leastMatch;
    let distance = 256 * low + cursor.next();
    if (distance === BLOSCLZ.farMark) distance += 256 * cursor.next() + cursor.next();
    if (distance >= length) return undefined;
    length += match;
  }
  return cursor.at === stream.length ? length : undefined;
}
