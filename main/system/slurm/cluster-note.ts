// Where a job's array is, noted among its parts: if the command is killed, the device process has
// to cancel the array.
import { readFileSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { naming } from '../file-errors.js';

const NOTE = 'cluster';

export function noteCluster(store: string, clusters: string | undefined): Promise<void> {
  const path = join(store, NOTE);
  const noting = clusters === undefined ? rm(path, { force: true }) : writeFile(path, clusters);
  return naming('write', path, noting);
}

export function notedCluster(store: string): string | undefined {
  try {
    return readFileSync(join(store, NOTE), 'utf8') || undefined;
  } catch {
    return undefined;
  }
}
