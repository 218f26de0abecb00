import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { outputOf } from './programs.js';

export const hasConda =
  process.platform === 'linux' && spawnSync('which', ['micromamba']).status === 0;

/** The folder of a package from conda-forge, which is installed once. */
export function condaPackage(name, user = '') {
  return condaPackages(name.replace(/\W/g, '-') + user, [name]);
}

/** The same for several packages in one folder of this name. */
export async function condaPackages(folder, names) {
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');
  const prefix = join(cache, 'beambench-tests', folder);
  if (!existsSync(join(prefix, 'conda-meta')))
    await outputOf('micromamba', [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      '--channel',
      'conda-forge',
      ...names,
    ]);
  return prefix;
}

/** The variables that make Mesa's lavapipe the only Vulkan driver. Tests that run at once are different users of it. */
export async function lavapipe(user) {
  const prefix = await condaPackage('mesa-lavapipe', user);
  const manifest = join(prefix, 'share/vulkan/icd.d/lvp_icd.x86_64.json');
  return {
    VK_ICD_FILENAMES: manifest,
    VK_DRIVER_FILES: manifest,
    LD_LIBRARY_PATH: join(prefix, 'lib'),
  };
}
