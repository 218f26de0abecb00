import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { workbenchFolder } from '../system/home.js';

/** What a window had open. It is a convenience, so failing to read or write it stops nothing. */
export function recallState(name: 'state' | 'window'): Record<string, unknown> {
  try {
    const state: unknown = JSON.parse(
      readFileSync(join(workbenchFolder(), `${name}.json`), 'utf8'),
    );
    return typeof state === 'object' ? { ...state } : {};
  } catch {
    return {};
  }
}

/** Gives false if it could not be saved. */
export function rememberState(name: 'state' | 'window', state: object): boolean {
  const file = join(workbenchFolder(), `${name}.json`);
  try {
    mkdirSync(workbenchFolder(), { recursive: true });
    writeFileSync(`${file}.${process.pid}`, JSON.stringify(state));
    renameSync(`${file}.${process.pid}`, file);
    return true;
  } catch {
    return false;
  }
}
