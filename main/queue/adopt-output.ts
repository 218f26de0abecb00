import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { History } from '../history/history.js';
import { readRecord, stampsIn, writeRecord } from '../outputs/records.js';
import { absolutePath } from '../system/paths.js';

/**
 * Gives an output of the first release a record. That release kept only the history, which tells when
 * the output was written: a file from another time is not part of it.
 */
export async function adoptOutput(history: History, path: string): Promise<void> {
  if (!existsSync(path) || readRecord(path)) return;
  try {
    const run = await history.latestWith(absolutePath(path));
    if (!run) return;
    const began = Date.parse(run.startedAt);
    const own = Object.entries(stampsIn(path)).filter(([name]) => {
      const age = statSync(join(path, name)).mtimeMs - began;
      return age >= 0 && age <= 1000 * (run.seconds ?? 0);
    });
    if (own.length > 0) writeRecord(path, undefined, Object.fromEntries(own));
  } catch {
    // It is then judged by its contents.
  }
}
