import { statfsSync } from 'node:fs';
import { homedir, tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { absolutePath } from './paths.js';

/** Linux's type numbers of NFS, SMB, SMB2, CIFS, AFS, Lustre, GPFS, Ceph and BeeGFS. */
const NETWORK_FILE_SYSTEMS = [
  0x6969, 0x517b, 0xfe534d42, 0xff534d42, 0x5346414f, 0x0bd00bd0, 0x47504653, 0x00c36400,
  0x19830326,
];

function movedHome(): string | undefined {
  const home = process.env.BEAMBENCH_HOME;
  return home ? absolutePath(home) : undefined;
}

function platformFolders(): { data: string; cache: string } {
  const { LOCALAPPDATA, XDG_DATA_HOME, XDG_CACHE_HOME } = process.env;
  const home = homedir();
  if (process.platform === 'win32') {
    const local = LOCALAPPDATA || join(home, 'AppData', 'Local');
    return { data: local, cache: local };
  }
  if (process.platform === 'darwin') {
    const library = join(home, 'Library');
    return { data: join(library, 'Application Support'), cache: join(library, 'Caches') };
  }
  return {
    data: XDG_DATA_HOME || join(home, '.local', 'share'),
    cache: XDG_CACHE_HOME || join(home, '.cache'),
  };
}

function homeIsOnNetwork(): boolean {
  try {
    return (
      process.platform === 'linux' &&
      NETWORK_FILE_SYSTEMS.includes(statfsSync(homedir()).type >>> 0)
    );
  } catch {
    return false;
  }
}

function dataFolder(): string {
  return movedHome() ?? join(platformFolders().data, 'beambench');
}

export function historyFile(): string {
  return join(dataFolder(), 'history.sqlite');
}

/** The window's remembered state, its samples, and what was drawn, typed or dropped in it. */
export function workbenchFolder(): string {
  return join(dataFolder(), 'workbench');
}

/** What beambench has written where. */
export function recordFolder(): string {
  return join(dataFolder(), 'outputs');
}

export function tuningFolder(): string {
  return join(dataFolder(), 'tunings');
}

/** One for all users of a machine, unless the home has been moved. */
export function lockFolder(): string {
  const moved = movedHome();
  return moved ? join(moved, 'locks') : join(tmpdir(), 'beambench-locks');
}

/** Where decoded scans are kept: on a local disk, unless the user has said where. */
export function sinogramCacheFolder(): string {
  const moved = movedHome();
  if (moved) return join(moved, 'sinograms');
  if (!process.env.XDG_CACHE_HOME && homeIsOnNetwork()) {
    return join('/var/tmp', `beambench-${userInfo().uid}`);
  }
  return join(platformFolders().cache, 'beambench', 'sinograms');
}
