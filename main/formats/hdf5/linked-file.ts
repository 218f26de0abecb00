// Finds the file that an external link or a virtual dataset names.
import { existsSync } from 'node:fs';
import { dirname, join, win32 } from 'node:path';
import { absolutePath, realPath } from '../../system/paths.js';

/** What was found away from its place, with the words that say so. */
const moved = new Map<string, string>();

/** A master that is a symbolic link has two folders. As in HDF5, the link's counts first. */
function foldersOf(master: string): string[] {
  return [...new Set([dirname(absolutePath(master)), dirname(realPath(master))])];
}

/** Where the name points. One that was written on Windows has backslashes. */
export function namedFiles(from: string, target: string): string[] {
  const names = [...new Set([target, target.replaceAll('\\', '/')])];
  return foldersOf(from).flatMap((folder) => names.map((name) => absolutePath(name, folder)));
}

/** Where a link points: as written, or beside the linking file if the data have been moved. */
export function linkedFile(from: string, target: string): string {
  const named = namedFiles(from, target);
  const inPlace = named.find((path) => existsSync(path));
  if (inPlace !== undefined) return inPlace;
  const beside = foldersOf(from)
    .map((folder) => join(folder, win32.basename(target)))
    .find((path) => existsSync(path));
  if (beside === undefined) return named[0];
  moved.set(beside, `${from} names ${target}, which is not there, so ${beside} is read instead.`);
  return beside;
}

/** Says which of these files were not found where they are named. */
export function noticeOfMoved(files: readonly string[]): string | undefined {
  const [first, ...others] = [...new Set(files)].flatMap((file) => moved.get(file) ?? []);
  return others.length > 0 ? `${first} So it is with ${others.length} more.` : first;
}
