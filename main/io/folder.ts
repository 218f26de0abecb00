import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../common/errors.js';
import { naming } from '../system/file-errors.js';

/** image_2 comes before image_10. */
export const naturalOrder: (a: string, b: string) => number = new Intl.Collator('en', {
  numeric: true,
}).compare;

/** The files with some ending in a folder, hidden ones apart. `kind` is for the message. */
export async function listFolder(folder: string, ending: RegExp, kind: string): Promise<string[]> {
  const names = await naming('read', folder, readdir(folder));
  const wanted = names.filter((name) => !name.startsWith('.') && ending.test(name));
  if (wanted.length === 0) throw new InputError(`${folder} holds no ${kind} files.`);
  return wanted.sort(naturalOrder).map((name) => join(folder, name));
}
