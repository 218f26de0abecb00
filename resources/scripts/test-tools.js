// Installs the programs that the tests drive on Linux. With --system, those of test/system as well.
import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { thisMachine } from './software-driver.js';

/** Debian's packages, by a program that shows them to be there. */
const FOR_THE_WINDOW = {
  // Chromium brings the libraries that Electron needs.
  [process.env.BEAMBENCH_CHROMIUM ?? 'chromium']: 'chromium fonts-dejavu-core',
  Xvfb: 'xvfb xauth',
  pgrep: 'procps',
};
const FOR_THE_SYSTEM = {
  slurmctld: 'slurm-wlm',
  munged: 'munge',
  ip: 'iproute2',
  git: 'git',
  cc: 'gcc libc6-dev',
  objdump: 'binutils',
  wine: 'wine wine64',
  'x86_64-w64-mingw32-g++-posix': 'g++-mingw-w64-x86-64-posix',
  zip: 'zip',
  unzip: 'unzip',
  'desktop-file-validate': 'desktop-file-utils',
  'update-mime-database': 'shared-mime-info',
};

function missingPackages() {
  const wanted = { ...FOR_THE_WINDOW, ...(process.argv.includes('--system') && FOR_THE_SYSTEM) };
  const env = { PATH: [process.env.PATH, '/usr/sbin'].join(delimiter) };
  return Object.entries(wanted)
    .filter(([program]) => spawnSync('which', [program], { env }).status !== 0)
    .map(([, packages]) => packages)
    .join(' ');
}

if (process.platform === 'linux' && missingPackages()) {
  const command = `apt-get update && apt-get install -y --no-install-recommends ${missingPackages()}`;
  const asRoot = spawnSync('which', ['apt-get']).status === 0 ? thisMachine.asRoot() : undefined;
  if (asRoot) {
    thisMachine.say(`Installing system packages for the tests:\n  ${command}`);
    thisMachine.run([...asRoot, 'sh', '-c', command]);
  }
  if (missingPackages()) {
    thisMachine.say(`The tests need more programs. On Debian:\n\n  sudo sh -c '${command}'\n`);
    process.exit(1);
  }
}
