// A zip archive without compression, for a few small files. Not every system has a `zip` program.
import { crc32 } from 'node:zlib';

const SIGNATURES = { file: 0x04034b50, entry: 0x02014b50, end: 0x06054b50 };
const ZIP_VERSION = 20;
/** 1 January 1980 as MS-DOS has it, so that the same files give the same bytes. */
const DATE = (1 << 5) | 1;

function short(value) {
  return Buffer.from(Uint16Array.of(value).buffer);
}

function long(value) {
  return Buffer.from(Uint32Array.of(value).buffer);
}

/** What a file's own header and its entry in the directory both say. */
function description(name, bytes) {
  const [flags, method, time, extraBytes] = [0, 0, 0, 0];
  return Buffer.concat([
    ...[ZIP_VERSION, flags, method, time, DATE].map(short),
    ...[crc32(bytes), bytes.length, bytes.length].map(long),
    ...[name.length, extraBytes].map(short),
  ]);
}

/** `files` are pairs of a path in ASCII and its bytes. */
export function plainZip(files) {
  const [stored, entries] = [[], []];
  let offset = 0;
  for (const [path, bytes] of files) {
    const name = Buffer.from(path);
    const described = description(name, bytes);
    // The length of a comment, the disk and two kinds of attributes.
    const unused = Buffer.alloc(10);
    const start = [long(SIGNATURES.entry), short(ZIP_VERSION)];
    entries.push(...start, described, unused, long(offset), name);
    stored.push(Buffer.concat([long(SIGNATURES.file), described, name, bytes]));
    offset += stored.at(-1).length;
  }
  const directory = Buffer.concat(entries);
  const [disk, commentBytes] = [0, 0];
  const end = [
    long(SIGNATURES.end),
    ...[disk, disk, files.length, files.length].map(short),
    ...[directory.length, offset].map(long),
    short(commentBytes),
  ];
  return Buffer.concat([...stored, directory, ...end]);
}
