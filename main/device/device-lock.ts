// Keeps beambench's other processes off a device while kernels are timed on it. Every job that has
// the device leaves an empty file; one whose process has gone counts for nothing.
import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { lockFolder } from '../system/home.js';
import { isRunning } from '../system/processes.js';

const POLL_MS = 100;
/** Like /tmp: every user may add files, and remove only their own. */
const SHARED_FOLDER = 0o1777;

export interface Turn {
  readonly device: string;
  /** Which of several identical cards it is. Without one, it may be any of them. */
  readonly address?: string;
  readonly alone: boolean;
  readonly signal: AbortSignal;
  readonly onWait: (pid: number) => void;
}

interface Holder {
  readonly file: string;
  readonly alone: boolean;
  readonly pid: number;
  readonly card?: string;
}

function removeQuietly(path: string): void {
  try {
    rmSync(path, { force: true });
  } catch {
    // It is another user's.
  }
}

function otherHolders(folder: string, prefix: string, own: string): Holder[] {
  const names = readdirSync(folder).filter((file) => file.startsWith(prefix) && file !== own);
  return names.flatMap((file) => {
    const [, mode, pid, card] = file.split('-');
    if (isRunning(Number(pid))) return { file, alone: mode === 'alone', pid: Number(pid), card };
    removeQuietly(join(folder, file));
    return [];
  });
}

/**
 * Waits for the device, and gives the function that hands it back. A job shows its file and then
 * looks for others, so of two that come at once at least one sees the other. A job that wants the
 * device alone keeps its file while it waits for ordinary jobs, so that no new ones get ahead.
 */
export async function takeDevice(turn: Turn): Promise<() => void> {
  const { device, alone, signal, onWait } = turn;
  const card = turn.address?.replace(/\W/g, '_');
  const blocks = (holder: Holder): boolean =>
    (alone || holder.alone) && (!card || !holder.card || holder.card === card);
  const folder = lockFolder();
  const prefix = createHash('sha256').update(`${hostname()} ${device}`).digest('hex').slice(0, 16);
  const own = `${prefix}-${alone ? 'alone' : 'shared'}-${process.pid}${card ? `-${card}` : ''}`;
  const release = (): void => removeQuietly(join(folder, own));
  try {
    if (mkdirSync(folder, { recursive: true })) chmodSync(folder, SHARED_FOLDER);
    for (;;) {
      writeFileSync(join(folder, own), '');
      const blocking = otherHolders(folder, prefix, own).filter(blocks);
      if (blocking.length === 0) return release;
      if (blocking.some((holder) => holder.alone)) release();
      onWait(blocking[0].pid);
      await setTimeout(POLL_MS * (1 + Math.random()), undefined, { signal });
    }
  } catch {
    release();
    // A folder that cannot be written stops no job.
    signal.throwIfAborted();
    return release;
  }
}
