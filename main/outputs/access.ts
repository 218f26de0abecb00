// An output takes the place of what was there, and should be open to the same people.
import type { Stats } from 'node:fs';
import { chmod, chown, readdir } from 'node:fs/promises';
import { join } from 'node:path';

const PERMISSION_BITS = 0o7777;
/** Files that are made in such a folder get its group. */
const SETGID = 0o2000;
const UNCHANGED = -1;

async function giveGroup(path: string, { gid, mode }: Stats, isFolder: boolean): Promise<void> {
  await chown(path, UNCHANGED, gid);
  if (!isFolder || !(mode & SETGID)) return;
  const names = await readdir(path, { recursive: true });
  for (const name of names) await chown(join(path, name), UNCHANGED, gid);
}

/**
 * Gives `path` the mode, group and owner in `earlier`, as far as the system lets this user: only
 * root can give a file away, and some file systems have no modes.
 */
export async function copyAccess(earlier: Stats, path: string): Promise<void> {
  const ignore = (): undefined => undefined;
  await giveGroup(path, earlier, earlier.isDirectory()).catch(ignore);
  await chown(path, earlier.uid, UNCHANGED).catch(ignore);
  // Last, since a change of owner clears the setgid bit.
  await chmod(path, earlier.mode & PERMISSION_BITS).catch(ignore);
}
