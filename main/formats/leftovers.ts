// Clears away what jobs leave behind. Only names of beambench's own making are touched.
import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWorthKeeping } from '../parts/finished.js';
import { ENDINGS, hiddenIn, othersLike, withEnding } from './hidden-names.js';
import { readLock, stateOf } from './output-lock.js';

/** Parts and caches that nobody has used for this long are cleared by a later job. */
export const KEPT_DAYS = 14;
export const DAY_MS = 86_400_000;

function remove(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

function isHeld(hidden: string): boolean {
  return othersLike(hidden, ENDINGS.lock).some((lock) => stateOf(lock) !== 'dead');
}

/** Leaves only what is worth having: the earlier result, and finished parts. The lock goes last. */
function releaseOutput(lock: string): void {
  if (!existsSync(lock)) return;
  const replaced = withEnding(lock, ENDINGS.replaced);
  if (existsSync(replaced)) {
    const name = readLock(lock)?.target;
    if (name === undefined) return;
    const target = join(dirname(lock), basename(name));
    if (existsSync(target)) remove(replaced);
    else renameSync(replaced, target);
  }
  remove(withEnding(lock, ENDINGS.temporary));
  for (const folder of othersLike(lock, ENDINGS.parts)) {
    if (!isWorthKeeping(folder) && !isHeld(lock)) remove(folder);
  }
  remove(lock);
}

/** Removes what a job has named as temporary. What resists is left for a later job. */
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

/** Clears up after jobs that have died in a folder. */
export function releaseDeadOutputs(folder: string): void {
  removeTemporaries(hiddenIn(folder, ENDINGS.lock).filter((lock) => stateOf(lock) === 'dead'));
}

/** The folders of parts that no job is using, and that none has added to for some days. */
export function abandonedParts(folder: string, days = KEPT_DAYS): string[] {
  return hiddenIn(folder, ENDINGS.parts).filter((path) => {
    const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    return (days === 0 || Date.now() - changed >= days * DAY_MS) && !isHeld(path);
  });
}
