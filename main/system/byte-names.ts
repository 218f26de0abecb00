// On Linux a file's name is any bytes, such as Latin-1 from an old share. Node reads names as UTF-8
// and loses the bytes that are not. Here each of those is the lone surrogate U+DC00 + byte, as in
// Python, which JSON and messages between threads keep.
import { isUtf8 } from 'node:buffer';
import { readdirSync } from 'node:fs';
import { readdir } from 'node:fs/promises';

const SURROGATE_BASE = 0xdc00;
/** With the `u` flag, half of a pair does not match. */
const STRAY_BYTE = /([\udc80-\udcff])/gu;
const CHARACTER_LENGTHS = [1, 2, 3, 4];

function byteOf(surrogate: string): number {
  return surrogate.charCodeAt(0) - SURROGATE_BASE;
}

export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let name = '';
  for (let at = 0; at < bytes.length;) {
    const length = CHARACTER_LENGTHS.find((count) => isUtf8(bytes.subarray(at, at + count)));
    name += length
      ? bytes.toString('utf8', at, at + length)
      : String.fromCharCode(SURROGATE_BASE + bytes[at]);
    at += length ?? 1;
  }
  return name;
}

/** What `node:fs` must be given for a path that may come from `listNames`. */
export function systemPath(path: string): string | Buffer {
  const parts = path.split(STRAY_BYTE);
  if (parts.length === 1) return path;
  return Buffer.concat(
    parts.map((part, place) => (place % 2 === 1 ? Buffer.of(byteOf(part)) : Buffer.from(part))),
  );
}

/** For a terminal or a column of text: `caf\xe9.tif`. */
export function withBytesEscaped(text: string): string {
  return text.replace(STRAY_BYTE, (surrogate) => `\\x${byteOf(surrogate).toString(16)}`);
}

/** The likeliest reading, for sorting names and comparing their words. */
export function asLatin1(name: string): string {
  return name.replace(STRAY_BYTE, (surrogate) => String.fromCharCode(byteOf(surrogate)));
}

/** `readdir`, without losing bytes. */
export async function listNames(folder: string): Promise<string[]> {
  return (await readdir(systemPath(folder), 'buffer')).map(decodeName);
}

export function listNamesSync(folder: string): string[] {
  return readdirSync(systemPath(folder), 'buffer').map(decodeName);
}
