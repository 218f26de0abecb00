// The files that hold an array's chunks, and what it means if some are missing.
import { join } from 'node:path';
import { valueCount } from '../../common/arrays.js';
import { InputError } from '../../common/errors.js';
import { divideUp } from '../../common/numbers.js';
import { counted } from '../../common/text.js';
import { filesBelow } from '../../io/folder.js';
import { fileError } from '../../system/file-errors.js';
import type { ZarrArray } from './array.js';
import { gapsInShards } from './shard-gaps.js';

/** Such as `c/0/1/2` or `0.1.2`. */
const CHUNK_KEY = /^(?:c[./])?(\d+(?:[./]\d+)*)$/;

/** How many files there are along each dimension, if none is missing. */
function gridOf({ stored }: ZarrArray): number[] {
  return stored.shape.map((length, axis) => divideUp(length, stored.fileShape[axis]));
}

/** What the array's own keys begin with, and what parts their numbers. */
function keyFormOf({ version, metadata }: ZarrArray): { prefix: string[]; separator: unknown } {
  if (version === 2) return { prefix: [], separator: metadata.dimension_separator ?? '.' };
  const { name, configuration } = metadata.chunk_key_encoding as {
    name: string;
    configuration?: { separator?: string };
  };
  if (name === 'v2') return { prefix: [], separator: configuration?.separator ?? '.' };
  return { prefix: ['c'], separator: configuration?.separator ?? '/' };
}

function keysIn(folder: string): string[] {
  try {
    return filesBelow(folder, true);
  } catch (error) {
    throw fileError('read', folder, error);
  }
}

/** Those that exist, in a fixed order. */
export function chunkFilesOf(array: ZarrArray): string[] {
  const grid = gridOf(array);
  const { prefix, separator } = keyFormOf(array);
  const isChunk = (key: string): boolean => {
    const place = CHUNK_KEY.exec(key)?.[1].split(/[./]/).map(Number);
    if (place?.length !== grid.length || place.some((at, axis) => at >= grid[axis])) return false;
    if (key === [...prefix, ...place].join(String(separator))) return true;
    // They would all be taken for missing, and be read as the fill value.
    throw new InputError(`${array.folder} has the chunk ${key}, whose name its metadata rule out.`);
  };
  const keys = keysIn(array.folder).filter(isChunk);
  return keys.sort().map((key) => join(array.folder, key));
}

export function incomplete({ folder }: ZarrArray, what: string): InputError {
  return new InputError(`${folder} is incomplete: it lacks ${what}. Copy it again.`);
}

/** Refuses an array that cannot do without the files that it lacks, and else gives a notice of them. */
export function noticeOfMissing(array: ZarrArray, files: readonly string[]): string | undefined {
  const total = valueCount(gridOf(array));
  const gaps = array.hasAllChunks ? 0 : gapsInShards(array, files);
  const lacking = [
    files.length < total && `${total - files.length} of its ${total} files of chunks`,
    gaps > 0 && `${counted(gaps, 'chunk')} within its shards`,
  ]
    .filter(Boolean)
    .join(' and ');
  if (lacking === '') return undefined;
  if (array.hasAllChunks) throw incomplete(array, lacking);
  return (
    `${array.folder} lacks ${lacking}, which are read as ${array.stored.fill}. Zarr leaves out ` +
    'chunks that hold only that value, but an unfinished copy looks the same.'
  );
}
