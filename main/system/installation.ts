import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

function findPackageRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'package.json'))) {
    if (folder === dirname(folder)) throw new Error('beambench cannot find its package.json');
    folder = dirname(folder);
  }
  return folder;
}

/** In an installer, all but Electron's own scripts lies beside its archive, where Node can read it. */
const root = findPackageRoot().replace(/\bapp\.asar$/, 'app.asar.unpacked');
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as {
  version: string;
};

export const VERSION = manifest.version;

/** Whether an installer put this here, with its own Node and Electron, rather than npm or git. */
export const IS_PACKAGED = basename(root) === 'app.asar.unpacked';

/** An installer puts Node and Electron side by side, and one of them runs this. */
export function packagedProgram(name: 'node' | 'window'): string {
  const { platform, execPath } = process;
  const electron = platform === 'linux' ? 'beambench-window' : 'beambench';
  const ending = platform === 'win32' ? '.exe' : '';
  return join(dirname(execPath), (name === 'node' ? 'node' : electron) + ending);
}

/** A file that an installer has beside the application. */
export function packagedResource(path: string): string {
  return join(root, '..', path);
}

/** A built script, for a child process or a worker. Tests import the sources but start these. */
export function builtScript(path: string): string {
  return join(root, 'dist', path);
}
