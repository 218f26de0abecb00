import { join } from 'node:path';
import { InputError } from '../common/errors.js';
import { asLatin1, listNames } from '../system/byte-names.js';
import { naming } from '../system/file-errors.js';

const COLLATOR = new Intl.Collator('en', { numeric: true });

/** image_2 comes before image_10. A name in Latin-1 keeps its place among those in UTF-8. */
export function naturalOrder(a: string, b: string): number {
  return COLLATOR.compare(asLatin1(a), asLatin1(b));
}

/** The files with some ending in a folder, hidden ones apart. `kind` is for the message. */
export async function listFolder(folder: string, ending: RegExp, kind: string): Promise<string[]> {
  const names = await naming('read', folder, listNames(folder));
  const wanted = names.filter((name) => !name.startsWith('.') && ending.test(name));
  if (wanted.length === 0) throw new InputError(`${folder} holds no ${kind} files.`);
  return wanted.sort(naturalOrder).map((name) => join(folder, name));
}
