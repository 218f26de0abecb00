// A shard that exists may still lack some of its chunks, which only its index tells.
import { relative } from 'node:path';
import { valueCount } from '../../common/arrays.js';
import { divideUp, sumOf } from '../../common/numbers.js';
import { OpenFile } from '../../io/open-file.js';
import { fileError } from '../../system/file-errors.js';
import type { ZarrArray } from './array.js';

/** An offset and a length, all of whose bits are set for a chunk that is not there. */
const ENTRY_BYTES = 16;

/** Undefined if the file is too short, which reading its chunks then reports. */
function readIndex({ stored }: ZarrArray, path: string, entries: number): Uint8Array | undefined {
  const bytes = new Uint8Array(ENTRY_BYTES * entries);
  try {
    return OpenFile.useSync(path, (file, size) => {
      const fromEnd = size - bytes.length - (stored.shardIndex?.trailingBytes ?? 0);
      if (fromEnd < 0) return undefined;
      file.readSync(bytes, stored.shardIndex?.isAtStart ? 0 : fromEnd);
      return bytes;
    });
  } catch (error) {
    throw fileError('read', path, error);
  }
}

function gapsIn(array: ZarrArray, path: string): number {
  const { shape, chunkShape, fileShape } = array.stored;
  const shard = relative(array.folder, path).match(/\d+/g)?.map(Number) ?? [];
  const counts = fileShape.map((length, axis) => length / chunkShape[axis]);
  // A shard at the array's edge has places that lie beyond it.
  const inside = shape.map((length, axis) =>
    divideUp(length - shard[axis] * fileShape[axis], chunkShape[axis]),
  );
  const isInside = (entry: number): boolean => {
    let rest = entry;
    for (let axis = counts.length - 1; axis >= 0; axis--) {
      if (rest % counts[axis] >= inside[axis]) return false;
      rest = Math.floor(rest / counts[axis]);
    }
    return true;
  };
  const entries = valueCount(counts);
  const index = readIndex(array, path, entries);
  let gaps = 0;
  for (let entry = 0; index && entry < entries; entry++) {
    const own = index.subarray(ENTRY_BYTES * entry, ENTRY_BYTES * (entry + 1));
    if (own.every((byte) => byte === 0xff) && isInside(entry)) gaps++;
  }
  return gaps;
}

/** How many chunks are missing from these files of an array. */
export function gapsInShards(array: ZarrArray, files: readonly string[]): number {
  return array.stored.shardIndex ? sumOf(files.map((path) => gapsIn(array, path))) : 0;
}
