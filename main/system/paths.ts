// Paths as the system reads them. Node's `resolve` and `join` strike out `name/..` unseen, which
// names another file if `name` is a symbolic link.
import { lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { decodeName, systemPath } from './byte-names.js';
import { fileError } from './file-errors.js';

const MOST_LINKS = 40;

function isLink(path: string): boolean {
  try {
    return lstatSync(systemPath(path)).isSymbolicLink();
  } catch {
    return false;
  }
}

export function isFolder(path: string): boolean {
  try {
    return statSync(systemPath(path)).isDirectory();
  } catch {
    return false;
  }
}

function parentOf(folder: string): string {
  if (!isLink(folder)) return dirname(folder);
  try {
    return dirname(realpathSync.native(folder));
  } catch (error) {
    throw fileError('read', `${folder}/..`, error);
  }
}

/** Like `resolve(folder, path)`. Links stay in it, but for those that a `..` leads out of. */
export function absolutePath(path: string, folder = '.'): string {
  // Windows itself strikes such pairs out.
  if (process.platform === 'win32') return resolve(folder, path);
  const whole = isAbsolute(path) ? path : `${folder}/${path}`;
  let reached = isAbsolute(whole) ? '/' : process.cwd();
  for (const name of whole.split('/')) {
    reached = name === '..' ? parentOf(reached) : join(reached, name);
  }
  return reached;
}

/** Where a file is, or would be if it were written: every link is followed, also one that dangles. */
export function realPath(path: string, links = 0): string {
  const whole = absolutePath(path);
  try {
    return decodeName(realpathSync.native(systemPath(whole), 'buffer'));
  } catch {
    // A loop is reported by whoever opens the path.
    if (links === MOST_LINKS || dirname(whole) === whole) return whole;
    const folder = realPath(dirname(whole), links);
    if (!isLink(whole)) return join(folder, basename(whole));
    const target = decodeName(readlinkSync(systemPath(whole), 'buffer'));
    return realPath(absolutePath(target, folder), links + 1);
  }
}
