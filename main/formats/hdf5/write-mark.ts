// The HDF5 library marks a file's superblock for as long as a writer has the file open.
import { HeaderReader } from '../../io/header-reader.js';
import { findSuperblock } from './object-header.js';

const VERSION_AT = 8;
/** Where the "file consistency flags" are, in superblocks before version 2 and from it on. */
const FLAGS_AT = { early: 20, late: 11 };
const FLAGS = { writing: 1, swmr: 4 };

/** `swmr` is a writer that lets others read meanwhile. A writer that crashes leaves its mark. */
export type WriteMark = 'writing' | 'swmr';

/** Undefined for a file that has been closed, or is not HDF5. */
export function writeMarkOf(path: string): Promise<WriteMark | undefined> {
  return HeaderReader.use(path, async (reader) => {
    const start = await findSuperblock(reader);
    if (start === undefined) return undefined;
    const superblock = await reader.bytes(start, FLAGS_AT.early + 1);
    const flags = superblock[superblock[VERSION_AT] < 2 ? FLAGS_AT.early : FLAGS_AT.late];
    if (flags & FLAGS.swmr) return 'swmr';
    return flags & FLAGS.writing ? 'writing' : undefined;
  });
}
