import { readFileSync, readlinkSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import * as z from 'zod';
import { errorCode } from './file-errors.js';

/** Clocks are set, so the time of the last boot is known only roughly. */
const BOOT_SLACK_MS = 60_000;
const START_TIME_FIELD = 19;

function fromProc(read: () => string): string {
  try {
    return read().trim();
  } catch {
    return '';
  }
}

/** Linux's line about a process, from its state on. Empty on other systems. */
function statusFields(pid: number): string[] {
  const line = fromProc(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  return line.slice(line.lastIndexOf(')') + 2).split(' ');
}

/** On this host, whoever it belongs to. One that has ended but is not yet reaped does not count. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) !== 'EPERM') return false;
  }
  return statusFields(pid)[0] !== 'Z';
}

/** Whether a process that ran at some time still does. After a boot its id is another's. */
export function hasRunSince(pid: number, time: number): boolean {
  return time > Date.now() - 1000 * uptime() - BOOT_SLACK_MS && isRunning(pid);
}

export const identitySchema = z.object({
  host: z.string(),
  /** Containers on one host number their processes apart. */
  namespace: z.string(),
  pid: z.number().int().positive(),
  /** Tells it from a later process with the same id, where the system can. */
  birth: z.string(),
  seenAt: z.number(),
});

/** A process, as a file can name it. */
export type Identity = z.output<typeof identitySchema>;

export function identityOf(pid: number): Identity {
  const boot = fromProc(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8'));
  return {
    host: hostname(),
    namespace: fromProc(() => readlinkSync('/proc/self/ns/pid')),
    pid,
    birth: boot + (statusFields(pid).at(START_TIME_FIELD) ?? ''),
    seenAt: Date.now(),
  };
}

/** Undefined if it is on another host, and so cannot be asked. */
export function isAlive({ host, namespace, pid, birth, seenAt }: Identity): boolean | undefined {
  const now = identityOf(pid);
  if (host !== now.host || namespace !== now.namespace) return undefined;
  if (birth === '') return hasRunSince(pid, seenAt);
  // Where other users' processes are hidden, only the boot can be compared.
  return birth.startsWith(now.birth) && isRunning(pid);
}
