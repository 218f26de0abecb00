import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

function findPackageRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'package.json'))) {
    if (folder === dirname(folder)) throw new Error('beambench cannot find its package.json');
    folder = dirname(folder);
  }
  return folder;
}

const root = findPackageRoot();
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as {
  version: string;
};

export const VERSION = manifest.version;

/** A built script, for a child process or a worker. Tests import the sources but start these. */
export function builtScript(path: string): string {
  return join(root, 'dist', path);
}
