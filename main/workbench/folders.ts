// The server's disk, as a browser's file picker shows it.
import { readdir, stat } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import type { FolderEntry, Replies } from '../bridge/replies.js';
import { ZARR_NAME } from '../common/file-names.js';
import { isNode } from '../formats/zarr/node.js';
import { naturalOrder } from '../io/folder.js';
import { naming } from '../system/file-errors.js';
import { absolutePath } from '../system/paths.js';

/** Each size is a request of its own on a network file system. */
const MOST_MEASURED = 2000;

async function measured(entry: FolderEntry): Promise<FolderEntry> {
  const found = await stat(entry.path).catch(() => undefined);
  if (!found) return entry;
  const bytes = found.isDirectory() ? undefined : found.size;
  return { ...entry, bytes, modified: found.mtime.toISOString() };
}

/** A Zarr volume is chosen as a file is. A path with a separator at its end still lists it. */
function isVolume(path: string): boolean {
  return ZARR_NAME.test(path) && isNode(path);
}

function asFolder(path: string): string {
  return isVolume(path) ? path + sep : path;
}

/** The path of a file gives the folder that it is in. */
export async function listFolder(given = process.cwd()): Promise<Replies['folder']> {
  const named = absolutePath(given);
  const isWhole = isVolume(named) && !/[/\\]$/.test(given);
  const isFile = isWhole || (await naming('read', named, stat(named))).isFile();
  const path = isFile ? dirname(named) : named;
  const found = await naming('read', path, readdir(path, { withFileTypes: true }));
  const entries: FolderEntry[] = [];
  for (const entry of found.filter(({ name }) => !name.startsWith('.'))) {
    const whole = join(path, entry.name);
    const target = entry.isSymbolicLink() ? await stat(whole).catch(() => entry) : entry;
    entries.push({
      name: entry.name,
      path: whole,
      isFolder: target.isDirectory() && !isVolume(whole),
    });
  }
  entries.sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || naturalOrder(a.name, b.name));
  const first = await Promise.all(entries.slice(0, MOST_MEASURED).map(measured));
  return {
    path: asFolder(path),
    parent: asFolder(dirname(path)),
    entries: first.concat(entries.slice(MOST_MEASURED)),
    file: isFile ? named : undefined,
  };
}
