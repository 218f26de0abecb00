// What a job keeps beside an output until that is complete: `.NAME.ID.ENDING`.
import { createHash, randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

export const ENDINGS = {
  lock: 'beambench-lock',
  /** The output itself. It shares its id with the lock, as does the next. */
  temporary: 'partial',
  /** The folder that is being replaced, after it has been renamed and until it is deleted. */
  replaced: 'replaced',
  /** Outlives a job that is cut off. */
  parts: 'beambench-parts',
} as const;

type Ending = (typeof ENDINGS)[keyof typeof ENDINGS];

const HIDDEN = /^\.(.+)\.[0-9a-f]{8}\.([a-z-]+)$/s;
/** A name may have 255 bytes, and a character takes up to four. */
const LONGEST_STEM = 48;

function stemOf(target: string): string {
  const name = basename(target);
  if (name.length <= LONGEST_STEM) return name;
  const hash = createHash('sha256').update(name).digest('hex').slice(0, 8);
  return `${Array.from(name).slice(0, LONGEST_STEM).join('')}~${hash}`;
}

export function newHiddenName(target: string, ending: Ending): string {
  return join(dirname(target), `.${stemOf(target)}.${randomBytes(4).toString('hex')}.${ending}`);
}

export function belongsTo(hidden: string, target: string): boolean {
  return HIDDEN.exec(basename(hidden))?.[1] === stemOf(target);
}

export function withEnding(hidden: string, ending: Ending): string {
  return `${hidden.slice(0, hidden.lastIndexOf('.'))}.${ending}`;
}

/** Those with an ending in a folder, for any output. None if the folder cannot be listed. */
export function hiddenIn(folder: string, ending: Ending): string[] {
  try {
    const names = readdirSync(folder).filter((name) => HIDDEN.exec(name)?.[2] === ending);
    return names.map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** Those with an ending that belong to the same output as `hidden`, itself apart. */
export function othersLike(hidden: string, ending: Ending): string[] {
  const stem = (path: string): string | undefined => HIDDEN.exec(basename(path))?.[1];
  return hiddenIn(dirname(hidden), ending).filter(
    (path) => path !== hidden && stem(path) === stem(hidden),
  );
}
