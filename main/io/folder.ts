import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../common/errors.js';
import { asLatin1, listNames } from '../system/byte-names.js';
import { naming } from '../system/file-errors.js';
import { isFolder } from '../system/paths.js';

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

/** All but folders at any depth, as paths within `folder` that are parted by slashes. */
export function filesBelow(folder: string, followsLinks = false): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    const isLinked = followsLinks && entry.isSymbolicLink() && isFolder(path);
    if (!entry.isDirectory() && !isLinked) return entry.name;
    return filesBelow(path, followsLinks).map((name) => `${entry.name}/${name}`);
  });
}
