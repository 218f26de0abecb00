import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

const SWIFTSHADER = 'vk_swiftshader_icd.json';
const LAVAPIPE = /^lvp_icd\b.*\.json$/;

/** Every program built on Chromium ships SwiftShader. */
function chromiumFolders(): string[] {
  const { ELECTRON_OVERRIDE_DIST_PATH = '' } = process.env;
  return [
    dirname(process.execPath),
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
  return [...swiftShaders.filter((path) => existsSync(path)), ...lavapipeManifests()];
}

/** Has the Vulkan loader see only one driver while `work` runs. */
export async function withDriver<Result>(
  manifest: string,
  work: () => Promise<Result>,
): Promise<Result> {
  // The loader took the second name in version 1.3.207, and prefers it.
  const names = ['VK_ICD_FILENAMES', 'VK_DRIVER_FILES'];
  const before = names.map((name) => process.env[name]);
  for (const name of names) process.env[name] = manifest;
  try {
    return await work();
  } finally {
    names.forEach((name, index) => {
      if (before[index] === undefined) Reflect.deleteProperty(process.env, name);
      else process.env[name] = before[index];
    });
  }
}
