// Keeps two jobs off one output, also between hosts on NFS. A job creates its lock file and
// then looks for others, so of two that come at once at least one sees the other.
import { readFileSync, rmSync, statSync, utimes, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as z from 'zod';
import { InputError } from '../common/errors.js';
import { errorCode, fileError } from '../system/file-errors.js';
import { identityOf, identitySchema, isAlive } from '../system/processes.js';
import { ENDINGS, newHiddenName, othersLike } from './hidden-names.js';

const HEARTBEAT_MS = 20_000;
/** Another host's lock is stale if it has not been touched for this long. */
const SILENCE_MINUTES = 5;
/** A lock is empty between its making and its writing, or after a power cut. */
const EMPTY_MS = 2000;
const POLL_MS = 50;
/** Two that came at once both step back, and try again. */
const TRIES = { living: 4, ending: 600 };

const schema = z.object({ target: z.string(), writer: identitySchema, command: identitySchema });

export type LockContents = z.output<typeof schema>;

export function readLock(lock: string): LockContents | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(lock, 'utf8')));
  } catch {
    return undefined;
  }
}

/** Whether a file with a lock's name is one, even a damaged one. A power cut may leave zeros. */
export function isLock(path: string): boolean {
  try {
    const text = readFileSync(path, 'latin1').replaceAll('\0', '');
    return text === '' || text.startsWith('{"target":');
  } catch (error) {
    // Another user's may be closed to this one.
    return errorCode(error) === 'EACCES';
  }
}

/** `ending`: the job's command has died, and its device process is about to stop. */
export function stateOf(lock: string): 'living' | 'ending' | 'dead' {
  const contents = readLock(lock);
  const status = statSync(lock, { throwIfNoEntry: false });
  if (!status || !isLock(lock)) return 'dead';
  const silence = Date.now() - status.mtimeMs;
  if (status.size === 0) return Math.abs(silence) < EMPTY_MS ? 'ending' : 'dead';
  const isWriting = contents && isAlive(contents.writer);
  if (isWriting === undefined) return silence < 60_000 * SILENCE_MINUTES ? 'living' : 'dead';
  if (!isWriting) return 'dead';
  return contents && isAlive(contents.command) ? 'living' : 'ending';
}

function refusal(name: string, lock: string): InputError {
  const writer = readLock(lock)?.writer;
  const who = writer ? ` (process ${writer.pid} on ${writer.host})` : '';
  const isRemote = !writer || isAlive(writer) === undefined;
  const lapse = isRemote
    ? ` If it has crashed, its lock lapses in ${SILENCE_MINUTES} minutes.`
    : '';
  return new InputError(
    `Another job is writing ${name}${who}. Wait for it, or name another output.${lapse}`,
  );
}

function keepFresh(lock: string): void {
  const timer = setInterval(() => {
    utimes(lock, new Date(), new Date(), (error) => {
      if (errorCode(error) === 'ENOENT') clearInterval(timer);
    });
  }, HEARTBEAT_MS).unref();
}

/** Gives the lock's path. `onShown` is called with it before the file is created. */
export async function lockOutput(
  name: string,
  target: string,
  onShown: (lock: string) => void,
): Promise<string> {
  const lock = newHiddenName(target, ENDINGS.lock);
  const contents: LockContents = {
    target: basename(target),
    writer: identityOf(process.pid),
    command: identityOf(process.connected ? process.ppid : process.pid),
  };
  onShown(lock);
  for (let tries = 1; ; tries++) {
    try {
      writeFileSync(lock, JSON.stringify(contents));
    } catch (error) {
      throw fileError('write', name, error);
    }
    const [other] = othersLike(lock, ENDINGS.lock).flatMap((path) => {
      const state = stateOf(path);
      return state === 'dead' ? [] : { path, state };
    }) as ({ path: string; state: keyof typeof TRIES } | undefined)[];
    if (!other) break;
    rmSync(lock);
    if (tries >= TRIES[other.state]) throw refusal(name, other.path);
    await setTimeout(POLL_MS * (0.5 + Math.random()));
  }
  keepFresh(lock);
  return lock;
}
