// Installs what the workbench's tests drive on Linux: Chromium, a virtual display, and the
// libraries that Electron needs, which Chromium brings along.
import { spawnSync } from 'node:child_process';
import { thisMachine } from './software-driver.js';

const PACKAGES = 'chromium xvfb xauth procps fonts-dejavu-core';
const COMMAND = `apt-get update && apt-get install -y --no-install-recommends ${PACKAGES}`;

const has = (program) => spawnSync('which', [program]).status === 0;
const isReady = () =>
  (process.env.BEAMBENCH_CHROMIUM || has('chromium')) && has('Xvfb') && has('pgrep');

if (process.platform === 'linux' && !isReady()) {
  const asRoot = has('apt-get') ? thisMachine.asRoot() : undefined;
  if (asRoot) {
    thisMachine.say(`Installing system packages for the workbench's tests:\n  ${COMMAND}`);
    thisMachine.run([...asRoot, 'sh', '-c', COMMAND]);
  }
  if (!isReady()) {
    thisMachine.say(
      `The workbench's tests need Chromium and Xvfb. On Debian:\n\n  sudo sh -c '${COMMAND}'\n`,
    );
    process.exit(1);
  }
}
