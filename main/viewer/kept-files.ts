import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { saveFile } from '../outputs/save.js';
import { naming } from '../system/file-errors.js';
import { workbenchFolder } from '../system/home.js';

const A_WHILE_MS = 3_600_000;

function hashOf(contents: string | Uint8Array): string {
  return createHash('sha256').update(contents).digest('hex').slice(0, 12);
}

/** For what only previews read. */
export async function keepForAWhile(ending: string, contents: string): Promise<string> {
  const folder = join(workbenchFolder(), 'drafts');
  await naming('write', folder, mkdir(folder, { recursive: true }));
  for (const name of await readdir(folder)) {
    const status = await stat(join(folder, name)).catch(() => undefined);
    if (status && status.mtimeMs < Date.now() - A_WHILE_MS)
      await rm(join(folder, name), { force: true });
  }
  const path = join(folder, hashOf(contents) + ending);
  return existsSync(path) ? path : (await saveFile(path, contents, true))[0];
}

export function isKept(path: string): boolean {
  return path.startsWith(join(workbenchFolder(), 'kept') + sep);
}

/** Keeps what was drawn or typed in the window under its contents, so that its runs can be repeated. */
export async function keep(name: string, contents: string | Uint8Array): Promise<string> {
  const folder = join(workbenchFolder(), 'kept', hashOf(contents));
  // Written again, it would pass for a changed input of the runs that have used it.
  if (existsSync(join(folder, name))) return join(folder, name);
  await naming('write', folder, mkdir(folder, { recursive: true }));
  return (await saveFile(join(folder, name), contents, true))[0];
}
