// Gives a staged output its name. The caller has made sure that what is there may be replaced.
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { StagedOutput } from '../bridge/group.js';
import { InputError } from '../common/errors.js';
import { whenFree } from '../outputs/rename.js';
import { systemPath } from '../system/byte-names.js';
import { errorCode, fileError } from '../system/file-errors.js';
import { isFolder, realPath } from '../system/paths.js';

/** A symbolic link stays, and is written through. */
export function clearPlace(name: string): void {
  rmSync(systemPath(realPath(name)), { recursive: true, force: true });
}

export async function placeOutput({ name, temporary }: StagedOutput): Promise<void> {
  const target = realPath(name);
  try {
    mkdirSync(systemPath(dirname(target)), { recursive: true });
    if (isFolder(temporary) && isFolder(target)) clearPlace(target);
    await whenFree(() => renameSync(temporary, systemPath(target)));
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw fileError('write', name, error);
    throw new InputError(
      `Cannot write ${name}: all outputs of a watch must be on one file system.`,
    );
  }
}
