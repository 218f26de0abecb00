import { statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { ABSENT, stampOf } from '../io/stamps.js';
import { listNamesSync, systemPath } from '../system/byte-names.js';

/** The files that a job reads, as they were when it opened them. */
export class Inputs {
  readonly paths = new Set<string>();
  readonly stamps: Record<string, string> = {};
  /** Those that were added first, and hold the frames. Masks and calibrations are read at once. */
  private measured: readonly string[] | undefined;

  add(paths: readonly string[]): void {
    this.measured ??= paths;
    for (const path of paths) {
      this.paths.add(path);
      this.stamps[path] ??= stampOf(path);
    }
  }

  /** A file of frames that is still there, but has been written to. */
  rewritten(): string | undefined {
    return this.measured?.find((path) => ![this.stamps[path], ABSENT].includes(stampOf(path)));
  }

  /** Whether a folder holds a file of the inputs' kind that came after `time`, too late for the job. */
  hasGrown(folder: string, time: number): boolean {
    const endings = new Set(this.measured?.map((path) => extname(path)));
    try {
      return listNamesSync(folder).some((name) => {
        const path = join(folder, name);
        if (name.startsWith('.') || !endings.has(extname(name))) return false;
        return !this.paths.has(path) && statSync(systemPath(path)).ctimeMs >= time;
      });
    } catch {
      // It is a file.
      return false;
    }
  }
}
