import { stat } from 'node:fs/promises';
import { InputError } from '../../gpu/core/errors.js';
import { naming } from './file-errors.js';
import { HeaderReader } from './header-reader.js';
import { findSuperblock } from './hdf5/storage.js';

const TIFF_MAGIC = ['49492a00', '4d4d002a', '49492b00', '4d4d002b'];

export type FileKind = 'folder' | 'hdf5' | 'tiff';

/** What a path holds, by its first bytes and not by its name. */
export async function sniff(path: string): Promise<FileKind> {
  const status = await naming('read', path, stat(path));
  if (status.isDirectory()) return 'folder';
  if (!status.isFile()) throw new InputError(`${path} is not a regular file.`);
  if (status.size === 0) throw new InputError(`${path} is empty.`);
  return HeaderReader.use(path, async (reader) => {
    const magic = await reader.bytes(0, Math.min(reader.size, 4));
    if (TIFF_MAGIC.includes(magic.toString('hex'))) return 'tiff';
    if ((await findSuperblock(reader)) !== undefined) return 'hdf5';
    throw new InputError(`${path} is neither an HDF5 nor a TIFF file.`);
  });
}
