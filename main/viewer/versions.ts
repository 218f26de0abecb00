// Tells when a file has changed, or one behind it: a file that it links to, or one in a folder.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseLocation } from '../common/location.js';
import { spreadOver } from '../common/numbers.js';
import { changeOf } from '../io/stamps.js';
import { absolutePath, isFolder } from '../system/paths.js';

const MOST = { named: 256, behind: 100 };

interface Watched {
  /** The versions that the files behind it were last seen with. */
  readonly behind: Map<string, string>;
  own?: string;
  changes: number;
}

/** The most recently asked for comes last. */
const watched = new Map<string, Watched>();

function fileOf(path: string): string {
  return absolutePath(parseLocation(path).file);
}

function entryOf(file: string): Watched {
  const entry = watched.get(file) ?? { behind: new Map<string, string>(), changes: 0 };
  watched.delete(file);
  watched.set(file, entry);
  if (watched.size > MOST.named) watched.delete([...watched.keys()][0]);
  return entry;
}

function contentsOf(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    // Whatever reads the folder reports this.
    return [];
  }
}

/** Of many, an even selection is looked at. */
export function noteFilesBehind(path: string, files: readonly string[]): void {
  const { behind } = entryOf(fileOf(path));
  for (const file of spreadOver(files, MOST.behind).map(fileOf)) {
    if (!behind.has(file) && behind.size < 2 * MOST.behind)
      behind.set(file, changeOf(file).version);
  }
}

/** It differs from before once one of those files has changed. */
export function versionOf(path: string): string {
  const file = fileOf(path);
  const entry = entryOf(file);
  const own = changeOf(file).version;
  if (own !== entry.own) {
    if (entry.own !== undefined) entry.behind.clear();
    entry.own = own;
    if (isFolder(file)) noteFilesBehind(file, contentsOf(file));
  }
  for (const [other, seen] of entry.behind) {
    const { version } = changeOf(other);
    if (version !== seen) entry.changes++;
    entry.behind.set(other, version);
  }
  return `${own} ${entry.changes}`;
}
