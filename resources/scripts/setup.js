// Makes a fresh clone ready to run: packages, build, and a Vulkan driver if there is no device.
// It runs before any package is installed, and so imports only Node's own modules.
// Its options go to the build.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './project.js';
import { ensureDevice } from './software-driver.js';

function runOrExit(command, args, advice) {
  const shell = process.platform === 'win32' && command === 'npm';
  if (spawnSync(command, args, { cwd: root, stdio: 'inherit', shell }).status === 0) return;
  console.error(advice);
  process.exit(1);
}

/** Whether every package is there, in the version that the lock file names. */
function hasPackages() {
  const packagesIn = (...path) => JSON.parse(readFileSync(join(root, ...path), 'utf8')).packages;
  if (!existsSync(join(root, 'node_modules', '.package-lock.json'))) return false;
  const installed = packagesIn('node_modules', '.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) =>
      path === '' || optional || installed[path]?.version === version,
  );
}

function hasSqlite() {
  return spawnSync(process.execPath, ['-e', "require('sqlite3')"], { cwd: root }).status === 0;
}

if (!hasPackages() || !hasSqlite()) {
  console.error('Installing packages. SQLite takes a minute or two if it has to be compiled.');
  runOrExit(
    'npm',
    // `npm run --silent` passes its silence on, which would hide why an install fails.
    ['ci', '--include=dev', '--loglevel=error'],
    'The packages could not be installed. Compiling SQLite needs python3, make and a C++ compiler.',
  );
}
const build = [join(root, 'resources', 'scripts', 'build.js'), ...process.argv.slice(2)];
runOrExit(process.execPath, build, 'The build failed.');
if (!ensureDevice()) process.exit(1);
