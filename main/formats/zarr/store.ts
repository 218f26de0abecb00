// An array's folder as zarrita reads it. Unlike its own store, this one notices files that are cut
// short or lost.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { AsyncReadable, RangeQuery } from 'zarrita';
import { InputError } from '../../common/errors.js';
import { OpenFile } from '../../io/open-file.js';
import { countBytesRead } from '../../io/worker-tally.js';
import { errorCode, fileError, truncated } from '../../system/file-errors.js';
import type { ZarrArray } from './array.js';
import { incomplete } from './chunk-files.js';
import type { JsonObject } from './node.js';

function readRange(file: OpenFile, size: number, range: RangeQuery | undefined): Uint8Array {
  const { offset, length } =
    range && 'suffixLength' in range
      ? { offset: size - range.suffixLength, length: range.suffixLength }
      : (range ?? { offset: 0, length: size });
  if (length === 0 || offset < 0 || offset + length > size) throw truncated(file.path);
  const bytes = new Uint8Array(countBytesRead(length));
  file.readSync(bytes, offset);
  return bytes;
}

function read(array: ZarrArray, key: string, range?: RangeQuery): Uint8Array | undefined {
  const path = join(array.folder, key);
  try {
    return OpenFile.useSync(path, (file, size) => readRange(file, size, range));
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw fileError('read', path, error);
    if (!existsSync(array.file))
      throw new InputError(`${array.folder} has gone while it was read.`);
    if (array.hasAllChunks) throw incomplete(array, key.slice(1));
    return undefined;
  }
}

/** It gives `metadata` in place of the array's file, which may have changed since it was checked. */
export function storeOf(array: ZarrArray, metadata: JsonObject): AsyncReadable {
  const metadataKey = `/${basename(array.file)}`;
  const get = (key: string, range?: RangeQuery): Promise<Uint8Array | undefined> =>
    new Promise((resolve) =>
      resolve(
        key === metadataKey ? Buffer.from(JSON.stringify(metadata)) : read(array, key, range),
      ),
    );
  return { get: (key) => get(key), getRange: get };
}
