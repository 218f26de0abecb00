// Where beambench keeps things, and whether it can.
import { existsSync, mkdtempSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { MIB } from '../../../common/numbers.js';
import { fileError } from '../../../system/file-errors.js';
import {
  historyFile,
  lockFolder,
  sinogramCacheFolder,
  tuningFolder,
  workbenchFolder,
} from '../../../system/home.js';
import { builtScript } from '../../../system/installation.js';
import type { Check } from './schema.js';

const GIB = 1024 * MIB;
const LITTLE_SPACE = GIB;
const MOVE_HOME = 'Give yourself the right and the room to write there, or name another folder in';

export function paths(): Record<string, string> {
  return {
    program: resolve(builtScript('..')),
    node: process.execPath,
    history: historyFile(),
    workbench: workbenchFolder(),
    tunings: tuningFolder(),
    cache: sinogramCacheFolder(),
    locks: lockFolder(),
    temporary: tmpdir(),
  };
}

/** Writes a file where the folder is or would be made, leaves nothing, and gives the free bytes. */
function tryWriting(folder: string): number {
  let existing = folder;
  while (!existsSync(existing) && existing !== dirname(existing)) existing = dirname(existing);
  const trial = mkdtempSync(join(existing, '.beambench-doctor-'));
  try {
    writeFileSync(join(trial, 'trial'), 'trial');
    const { bavail, bsize } = statfsSync(trial);
    return bavail * bsize;
  } finally {
    rmSync(trial, { recursive: true, force: true });
  }
}

function checkWriting(name: string, folders: readonly string[], variable: string): Check {
  const remedy = `${MOVE_HOME} ${variable}.`;
  let free = Infinity;
  for (const folder of folders) {
    try {
      free = Math.min(free, tryWriting(folder));
    } catch (error) {
      return { name, status: 'failed', finding: fileError('write', folder, error).message, remedy };
    }
  }
  return free < LITTLE_SPACE
    ? { name, status: 'warning', finding: `only ${Math.floor(free / MIB)} MiB free`, remedy }
    : { name, status: 'ok', finding: `writable, with ${Math.floor(free / GIB)} GiB free` };
}

export function checkFolders(): Record<'home' | 'cache' | 'locks' | 'temporary', Check> {
  const home = [dirname(historyFile()), workbenchFolder(), tuningFolder()];
  const locks = checkWriting('lock folder', [lockFolder()], 'BEAMBENCH_HOME');
  const temporary = process.platform === 'win32' ? 'TEMP' : 'TMPDIR';
  return {
    home: checkWriting('home folder', home, 'BEAMBENCH_HOME'),
    cache: checkWriting('cache folder', [sinogramCacheFolder()], 'BEAMBENCH_HOME'),
    // Without locks, timings may be disturbed, but every job runs.
    locks: locks.status === 'failed' ? { ...locks, status: 'warning' } : locks,
    temporary: checkWriting('temporary folder', [tmpdir()], temporary),
  };
}
