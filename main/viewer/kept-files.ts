import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { saveFile } from '../outputs/save.js';
import { naming } from '../system/file-errors.js';
import { workbenchFolder } from '../system/home.js';

/** Keeps what was drawn or typed in the window under its contents, so that its runs can be repeated. */
export async function keep(name: string, contents: string | Uint8Array): Promise<string> {
  const folder = join(
    workbenchFolder(),
    'kept',
    createHash('sha256').update(contents).digest('hex').slice(0, 12),
  );
  // Written again, it would pass for a changed input of the runs that have used it.
  if (existsSync(join(folder, name))) return join(folder, name);
  await naming('write', folder, mkdir(folder, { recursive: true }));
  return (await saveFile(join(folder, name), contents, true))[0];
}
