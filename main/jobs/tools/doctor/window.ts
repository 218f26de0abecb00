// Whether the workbench can have a window of its own. No job needs one, so nothing here fails.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shellWord } from '../../../common/text.js';
import { electronAtHand, electronPackage, hasDisplay } from '../../../system/electron.js';
import { IS_PACKAGED } from '../../../system/installation.js';
import type { Finding } from './schema.js';

const SET_USER_ID = 0o4000;
const SERVE = '`beambench serve` gives the workbench to a browser.';

function warning(finding: string, remedy: string): Finding {
  return { status: 'warning', finding, remedy };
}

function checkLinux(electron: string): Finding | undefined {
  const linked = spawnSync('ldd', [electron], { encoding: 'utf8' }).stdout ?? '';
  const missing = new Set([...linked.matchAll(/(\S+) => not found/g)].map(([, name]) => name));
  if (missing.size > 0)
    return warning(`it lacks ${[...missing].join(', ')}`, `Install their packages. ${SERVE}`);

  if (process.getuid?.() === 0) return undefined;
  const helper = join(dirname(electron), 'chrome-sandbox');
  const { uid, mode = 0 } = statSync(helper, { throwIfNoEntry: false }) ?? {};
  if (uid === 0 && mode & SET_USER_ID) return undefined;
  const { status, error } = spawnSync('unshare', ['--user', '--map-root-user', 'true']);
  if (status === 0 || error) return undefined;
  const word = shellWord(helper);
  return warning(
    "Chromium's sandbox cannot start: you get no user namespaces, and its helper is not root's",
    `Install the .deb, or run \`sudo chown root ${word} && sudo chmod 4755 ${word}\`. ${SERVE}`,
  );
}

export function checkWindow(): Finding {
  const electron = electronAtHand();
  if (electron === undefined) {
    return electronPackage()
      ? { status: 'skipped', finding: 'Electron is downloaded when the window is first opened' }
      : warning(
          'Electron is not installed',
          `Run \`npm install electron\` beside beambench. ${SERVE}`,
        );
  }
  if (!existsSync(electron))
    return warning(
      IS_PACKAGED ? 'this package has only the command' : `${electron} is not there`,
      SERVE,
    );
  const fault = process.platform === 'linux' ? checkLinux(electron) : undefined;
  if (fault) return fault;
  return hasDisplay() ? { status: 'ok', finding: electron } : warning('there is no display', SERVE);
}
