// What Windows does differently with the names of files.
import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError } from '../common/errors.js';

const DEVICE_NAME = /^(con|prn|aux|nul|com[1-9]|lpt[1-9])(\.|$)/i;
/** A drive, or the start of a long path such as \\?\C: */
const ROOT = /^(\\\\[?.]\\)?([a-z]:)?/i;

/** A colon would write a hidden stream of another file, and a name such as nul.csv nothing at all. */
export function checkWindowsName(path: string): void {
  const names = path.replace(ROOT, '').split(/[\\/]/);
  const forbidden = /[<>:"|?*]/.exec(names.join(''))?.[0];
  const device = names.find((name) => DEVICE_NAME.test(name));
  if (forbidden === '"') {
    throw new InputError(
      `Cannot write ${path}: Windows takes \\" for a quotation mark. End a quoted folder in / instead.`,
    );
  }
  if (forbidden ?? device)
    throw new InputError(
      `Cannot write ${path}: Windows does not allow "${forbidden ?? device}" in a name.`,
    );
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder || '.');
  } catch {
    // The job says that it cannot read the word as it stands.
    return [];
  }
}

/** Windows' shells leave * and ? to the program. They count in a path's last name, in any letter case. */
export function expandWildcards(word: string): string[] {
  const pattern = basename(word);
  if (word.startsWith('-') || !/[*?]/.test(pattern) || !word.endsWith(pattern)) return [word];
  const folder = word.slice(0, -pattern.length);
  const literal = pattern.replace(/[.+^${}()|[\]\\]/g, '\\$&');
  const wanted = new RegExp(`^${literal.replaceAll('*', '.*').replaceAll('?', '.')}$`, 'i');
  const names = namesIn(folder).filter((name) => !name.startsWith('.') && wanted.test(name));
  names.sort(new Intl.Collator('en', { numeric: true }).compare);
  return names.length > 0 ? names.map((name) => folder + name) : [word];
}
