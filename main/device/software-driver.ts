import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { electronAtHand } from '../system/electron.js';
import { withVariables } from '../system/environment.js';

const SWIFTSHADER = 'vk_swiftshader_icd.json';
const LAVAPIPE = /^lvp_icd\b.*\.json$/;

/** The loader took the second name in version 1.3.207, and prefers it. */
export const DRIVER_VARIABLES = ['VK_ICD_FILENAMES', 'VK_DRIVER_FILES'];

/** Every program built on Chromium ships SwiftShader. An installer has Node beside Electron's. */
function chromiumFolders(): string[] {
  const { ELECTRON_OVERRIDE_DIST_PATH = '' } = process.env;
  return [
    dirname(process.execPath),
    dirname(electronAtHand() ?? process.execPath),
    ELECTRON_OVERRIDE_DIST_PATH,
    '/usr/lib/chromium',
    '/usr/lib/chromium-browser',
    '/usr/lib64/chromium',
    '/usr/lib64/chromium-browser',
    '/opt/google/chrome',
    '/opt/microsoft/msedge',
    '/usr/share/code',
  ].filter((folder) => folder !== '');
}

function lavapipeManifests(): string[] {
  const prefixes = [process.env.CONDA_PREFIX, '/usr/local', '/usr'].filter(
    (prefix) => prefix !== undefined,
  );
  return prefixes
    .map((prefix) => join(prefix, 'share', 'vulkan', 'icd.d'))
    .filter((folder) => existsSync(folder))
    .flatMap((folder) =>
      readdirSync(folder)
        .filter((name) => LAVAPIPE.test(name))
        .map((name) => join(folder, name)),
    );
}

/** The manifests of the software Vulkan drivers on this machine. */
export function softwareDrivers(): string[] {
  const swiftShaders = chromiumFolders().map((folder) => join(folder, SWIFTSHADER));
  return [...[...new Set(swiftShaders)].filter((path) => existsSync(path)), ...lavapipeManifests()];
}

/** Has the Vulkan loader see only one driver while `work` runs. */
export function withDriver<Result>(manifest: string, work: () => Promise<Result>): Promise<Result> {
  return withVariables(Object.fromEntries(DRIVER_VARIABLES.map((name) => [name, manifest])), work);
}
