import { stat } from 'node:fs/promises';
import { InputError } from '../common/errors.js';
import { findSuperblock } from '../formats/hdf5/object-header.js';
import { isTiff } from '../formats/tiff/directories.js';
import { HeaderReader } from '../io/header-reader.js';
import { naming } from '../system/file-errors.js';

export type FileKind = 'folder' | 'hdf5' | 'tiff';

/** What a path holds, by its first bytes and not by its name; undefined if none of these. */
export async function kindOf(path: string): Promise<FileKind | undefined> {
  const status = await naming('read', path, stat(path));
  if (status.isDirectory()) return 'folder';
  if (!status.isFile()) throw new InputError(`${path} is not a regular file.`);
  if (status.size === 0) throw new InputError(`${path} is empty.`);
  return HeaderReader.use(path, async (reader) => {
    if (isTiff(await reader.bytes(0, Math.min(reader.size, 4)))) return 'tiff';
    return (await findSuperblock(reader)) === undefined ? undefined : 'hdf5';
  });
}

/** Like `kindOf`, where no other kind will do. */
export async function sniff(path: string): Promise<FileKind> {
  const kind = await kindOf(path);
  if (!kind) throw new InputError(`${path} is neither an HDF5 nor a TIFF file.`);
  return kind;
}
