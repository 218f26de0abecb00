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

/** Equal for all names of one file. */
export function fileIdentity(path: string): string {
  try {
    const { dev, ino } = statSync(systemPath(path), { bigint: true });
    return `${dev} ${ino}`;
  } catch {
    return path;
  }
}
