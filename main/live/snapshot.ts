// The sizes and times of an input's files, by which a watch tells whether it has changed.
import { createHash } from 'node:crypto';
import { constants, type BigIntStats } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Pool } from '../common/pool.js';
import { ABSENT } from '../io/stamps.js';
import { listNames, systemPath } from '../system/byte-names.js';

/** A scan's images lie up to two folders down, and its flats one further. */
const DEEPEST = 4;
const turns = new Pool(32, () => undefined);

export interface Snapshot {
  /** The same on every host, for as long as none of the files changes, comes or goes. */
  readonly digest: string;
  readonly files: number;
  /** Of the first path. */
  readonly kind: 'file' | 'folder' | 'absent';
}

export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 22);
}

/** NFS may answer `stat` from a cache that is a minute old, but asks the server when a file is opened. */
async function freshStatus(path: string): Promise<BigIntStats | undefined> {
  try {
    // Without O_NONBLOCK, opening a named pipe would wait for ever.
    const file = await open(systemPath(path), constants.O_RDONLY | constants.O_NONBLOCK);
    return await file.stat({ bigint: true }).finally(() => file.close());
  } catch {
    return stat(systemPath(path), { bigint: true }).catch(() => undefined);
  }
}

interface Found {
  readonly kind: Snapshot['kind'];
  readonly lines: readonly string[];
}

async function findAt(path: string, depth: number): Promise<Found> {
  const status = await turns.use(() => freshStatus(path));
  if (!status) return { kind: 'absent', lines: [`${path} ${ABSENT}`] };
  if (!status.isDirectory()) {
    return { kind: 'file', lines: [`${path} ${status.size} ${status.mtimeNs}`] };
  }
  const names = depth < DEEPEST ? await listNames(path).catch(() => []) : [];
  const visible = names.filter((name) => !name.startsWith('.')).sort();
  const inner = await Promise.all(visible.map((name) => findAt(join(path, name), depth + 1)));
  return { kind: 'folder', lines: inner.flatMap(({ lines }) => lines) };
}

/** Of files, and of all that is in folders. */
export async function snapshotOf(paths: readonly string[]): Promise<Snapshot> {
  const found = await Promise.all(paths.map((path) => findAt(path, 0)));
  const lines = found.flatMap((own) => own.lines);
  return {
    digest: digestOf(lines.join('\n')),
    files: lines.length,
    kind: found.at(0)?.kind ?? 'absent',
  };
}
