// What a window needs, as seen from a stock Node.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { IS_PACKAGED, packagedProgram } from './installation.js';

export function hasDisplay(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  return process.platform !== 'linux' || Boolean(DISPLAY) || Boolean(WAYLAND_DISPLAY);
}

/** The folder of Electron's npm package, which beambench's own package does not bring along. */
export function electronPackage(): string | undefined {
  try {
    return dirname(createRequire(import.meta.url).resolve('electron'));
  } catch {
    return undefined;
  }
}

/** Electron's program, if it takes no download. */
export function electronAtHand(): string | undefined {
  if (IS_PACKAGED) return packagedProgram('window');
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (override) return join(override, process.platform === 'win32' ? 'electron.exe' : 'electron');
  const folder = electronPackage();
  if (!folder || !existsSync(join(folder, 'path.txt'))) return undefined;
  const program = join(folder, 'dist', readFileSync(join(folder, 'path.txt'), 'utf8'));
  return existsSync(program) ? program : undefined;
}
