// Windows lets no file be replaced while any program has it open, as a viewer or a virus scanner may.
import { existsSync, renameSync } from 'node:fs';
import { extname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { errorCode } from '../system/file-errors.js';

/** The window's own viewer lets go of a file well within this. */
const PATIENCE = { tries: 20, pauseMs: 250 };
const IN_USE = ['EPERM', 'EACCES', 'EBUSY'];

export function isInUse(error: unknown): boolean {
  return process.platform === 'win32' && IN_USE.includes(errorCode(error) ?? '');
}

/** Calls `rename` until no file of it is in use, for a few seconds. */
export async function whenFree(rename: () => Promise<void> | void): Promise<void> {
  for (let left = PATIENCE.tries; ; left--) {
    try {
      return await rename();
    } catch (error) {
      if (left === 0 || !isInUse(error)) throw error;
    }
    await setTimeout(PATIENCE.pauseMs);
  }
}

/** Gives finished work a free name beside its target, such as `volume.new.h5`. */
export function keepBeside(temporary: string, target: string): string {
  const ending = extname(target);
  const stem = target.slice(0, target.length - ending.length);
  let kept = `${stem}.new${ending}`;
  for (let number = 2; existsSync(kept); number++) kept = `${stem}.new${number}${ending}`;
  renameSync(temporary, kept);
  return kept;
}
