// The server's disk, as a browser's file picker shows it.
import { readdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { FolderEntry, Replies } from '../bridge/replies.js';
import { naturalOrder } from '../io/folder.js';
import { naming } from '../system/file-errors.js';
import { absolutePath } from '../system/paths.js';

/** Each size is a request of its own on a network file system. */
const MOST_MEASURED = 2000;

async function measured(entry: FolderEntry): Promise<FolderEntry> {
  const found = await stat(entry.path).catch(() => undefined);
  if (!found) return entry;
  const bytes = entry.isFolder ? undefined : found.size;
  return { ...entry, bytes, modified: found.mtime.toISOString() };
}

/** The path of a file gives the folder that it is in. */
export async function listFolder(given = process.cwd()): Promise<Replies['folder']> {
  const named = absolutePath(given);
  const isFile = (await naming('read', named, stat(named))).isFile();
  const path = isFile ? dirname(named) : named;
  const found = await naming('read', path, readdir(path, { withFileTypes: true }));
  const entries: FolderEntry[] = [];
  for (const entry of found.filter(({ name }) => !name.startsWith('.'))) {
    const whole = join(path, entry.name);
    const target = entry.isSymbolicLink() ? await stat(whole).catch(() => entry) : entry;
    entries.push({ name: entry.name, path: whole, isFolder: target.isDirectory() });
  }
  entries.sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || naturalOrder(a.name, b.name));
  const first = await Promise.all(entries.slice(0, MOST_MEASURED).map(measured));
  return {
    path,
    parent: dirname(path),
    entries: first.concat(entries.slice(MOST_MEASURED)),
    file: isFile ? named : undefined,
  };
}
