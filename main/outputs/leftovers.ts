// Clears away what jobs leave behind. A hidden name alone proves nothing: a lock must be one by
// its contents, and vouches for the files with its id; a folder of parts must hold nothing else.
import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { belongsTo, ENDINGS, hiddenIn, othersLike, withEnding } from './hidden-names.js';
import { isLock, readLock, stateOf } from './output-lock.js';
import { isWorthKeeping, storesIn, storesLike } from './stores.js';

/** Parts and caches that nobody has used for this long are cleared by a later job. */
export const KEPT_DAYS = 14;
export const DAY_MS = 86_400_000;

function remove(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

function isHeld(hidden: string): boolean {
  return othersLike(hidden, ENDINGS.lock).some((lock) => stateOf(lock) !== 'dead');
}

function targetOf(lock: string): string | undefined {
  const name = readLock(lock)?.target;
  return name === undefined ? undefined : join(dirname(lock), basename(name));
}

/** Leaves only what is worth having: the earlier result, and finished parts. The lock goes last. */
function releaseOutput(lock: string): void {
  if (!existsSync(lock)) return;
  const replaced = withEnding(lock, ENDINGS.replaced);
  if (existsSync(replaced)) {
    const target = targetOf(lock);
    if (target === undefined) return;
    if (existsSync(target)) remove(replaced);
    else renameSync(replaced, target);
  }
  remove(withEnding(lock, ENDINGS.temporary));
  for (const folder of storesLike(lock)) {
    if (!isWorthKeeping(folder) && !isHeld(lock)) remove(folder);
  }
  remove(lock);
}

/** Removes what a job has named as temporary. What cannot be deleted is left for a later job. */
export function removeTemporaries(paths: readonly string[]): void {
  for (const path of paths) {
    try {
      if (path.endsWith(`.${ENDINGS.lock}`)) releaseOutput(path);
      else remove(path);
    } catch {
      // It is another user's, or a process has not let go of it yet.
    }
  }
}

function deadLocks(folder: string): string[] {
  return hiddenIn(folder, ENDINGS.lock).filter((lock) => isLock(lock) && stateOf(lock) === 'dead');
}

/** Clears up after jobs that have died in a folder. */
export function releaseDeadOutputs(folder: string): void {
  removeTemporaries(deadLocks(folder));
}

export interface Leftovers {
  /** The folders of parts that no job is using. */
  readonly parts: readonly string[];
  /** Of dead jobs. Removing these deletes the `litter`, and puts the `displaced` folders back. */
  readonly locks: readonly string[];
  readonly litter: readonly string[];
  readonly displaced: readonly string[];
}

/** What jobs have left in a folder, or with `output` only for that. */
export function leftIn(folder: string, output?: string): Leftovers {
  const isWanted = (hidden: string): boolean => output === undefined || belongsTo(hidden, output);
  const locks = deadLocks(folder).filter(isWanted);
  const litter: string[] = [];
  const displaced: string[] = [];
  for (const lock of locks) {
    const replaced = withEnding(lock, ENDINGS.replaced);
    const target = targetOf(lock);
    if (existsSync(replaced)) {
      if (target === undefined) continue;
      if (existsSync(target)) litter.push(replaced);
      else displaced.push(target);
    }
    litter.push(...[withEnding(lock, ENDINGS.temporary), lock].filter((path) => existsSync(path)));
  }
  return { parts: abandonedParts(folder, 0).filter(isWanted), locks, litter, displaced };
}

/** The folders of parts that no job is using, and that none has added to for some days. */
export function abandonedParts(folder: string, days = KEPT_DAYS): string[] {
  return storesIn(folder).filter((path) => {
    const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    return (days === 0 || Date.now() - changed >= days * DAY_MS) && !isHeld(path);
  });
}
