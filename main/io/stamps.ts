import { statSync } from 'node:fs';
import { systemPath } from '../system/byte-names.js';

/** Each file's size and time of change. They are the same from every host on NFS. */
export type Stamps = Readonly<Record<string, string>>;

export const ABSENT = 'absent';

export function stampOf(path: string): string {
  try {
    const { size, mtimeNs } = statSync(systemPath(path), { bigint: true });
    return `${size} ${mtimeNs}`;
  } catch {
    return ABSENT;
  }
}

export interface Change {
  /** Unlike a stamp, it also differs for another file of the same size and time, and holds on one host only. */
  readonly version: string;
  /** In milliseconds. */
  readonly time: number;
}

export function changeOf(path: string): Change {
  try {
    const { ino, size, mtimeNs, ctimeNs, ctimeMs } = statSync(systemPath(path), { bigint: true });
    return { version: `${ino} ${size} ${mtimeNs} ${ctimeNs}`, time: Number(ctimeMs) };
  } catch {
    return { version: ABSENT, time: 0 };
  }
}

/** Equal for all names of one file. */
export function fileIdentity(path: string): string {
  try {
    const { dev, ino } = statSync(systemPath(path), { bigint: true });
    return `${dev} ${ino}`;
  } catch {
    return path;
  }
}
