// Builds this system's installers from dist/.  Usage: dist.js [--out DIR] [TARGET...]
// A target that is named must succeed. With none named, all are tried, and one is enough.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build, Platform } from 'electron-builder';
import { root } from '../scripts/project.js';
import { packWindowsZip } from './windows-zip.js';

const TARGETS = { linux: ['deb', 'AppImage'], win32: ['nsis'], darwin: ['dmg'] }[process.platform];
/** It is made on Linux, and only if it is named. */
const WINDOWS_ZIP = 'windows-zip';
const TEST_ONLY = '${name}-test-only_${version}_${arch}.${ext}';
const OFFLINE_ADVICE =
  'If Electron cannot be downloaded here, name an unpacked one in ELECTRON_OVERRIDE_DIST_PATH.';

const firstLine = (error) => error.message.split('\n')[0];

/** Settings for a runtime from a folder. Unless it is the Electron of package.json, it is a test. */
function runtimeSettings() {
  const folder = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (!folder) return {};
  const versionFile = join(folder, 'version');
  if (!existsSync(versionFile))
    throw new Error(`ELECTRON_OVERRIDE_DIST_PATH names ${folder}, which holds no Electron.`);
  const version = readFileSync(versionFile, 'utf8').trim().replace(/^v/, '');
  const wanted = JSON.parse(readFileSync(join(root, 'node_modules/electron/package.json'))).version;
  const runtime = { electronDist: resolve(folder), electronVersion: version };
  if (version === wanted) return runtime;

  console.error(`This is Electron ${version}, not ${wanted}, so the build is named test-only.`);
  const named = { artifactName: TEST_ONLY };
  const synopsis = `TEST ONLY, with Electron ${version}: not for release`;
  const deb = { ...named, synopsis, compression: 'gz' };
  return { ...runtime, deb, appImage: named, nsis: named, dmg: named };
}

/** With `folder`, it packs the application that is there; without, it makes that first. */
function runBuilder(target, config, folder = undefined) {
  const targets = Platform.current().createTarget(target);
  return build({ targets, config: structuredClone(config), prepackaged: folder, publish: 'never' });
}

async function packLinux(target, config) {
  const suffix = process.arch === 'x64' ? '' : `-${process.arch}`;
  const folder = join(config.directories.output, `linux${suffix}-unpacked`);
  try {
    return await runBuilder(target, config, folder);
  } catch (error) {
    if (target !== 'deb') throw error;
    console.error(`electron-builder's packer failed (${firstLine(error)}). Using dpkg-deb.`);
    process.env.CUSTOM_FPM_PATH = join(root, 'resources', 'installer', 'pack-deb.js');
    return runBuilder(target, config, folder);
  }
}

async function makeInstallers(named, config) {
  if (process.platform !== 'linux') return runBuilder(TARGETS, config);
  await runBuilder('dir', config).catch((error) => {
    if (config.electronDist) throw error;
    throw new Error(`${firstLine(error)}. ${OFFLINE_ADVICE}`);
  });
  const made = [];
  for (const target of named.length > 0 ? named : TARGETS) {
    try {
      made.push(...(await packLinux(target, config)));
    } catch (error) {
      if (named.length > 0 || made.length === 0) throw error;
      console.error(`There is no ${target}: ${firstLine(error)}`);
    }
  }
  return made;
}

try {
  const options = { out: { type: 'string' } };
  const { values, positionals: named } = parseArgs({ options, allowPositionals: true });
  const known = process.platform === 'linux' ? [...TARGETS, WINDOWS_ZIP] : TARGETS;
  const unknown = named.find((target) => !known.includes(target));
  if (unknown) throw new Error(`This system's targets are ${known.join(', ')}, not ${unknown}.`);
  const output = resolve(values.out ?? join(root, 'release'));
  const config = { ...runtimeSettings(), directories: { output } };
  // The paths in electron-builder.yml start here.
  process.chdir(root);
  const own = named.filter((target) => target !== WINDOWS_ZIP);
  const made = own.length > 0 || named.length === 0 ? await makeInstallers(own, config) : [];
  if (named.includes(WINDOWS_ZIP)) made.push(await packWindowsZip(output));
  for (const file of made) console.log(`Wrote ${file}`);
} catch (error) {
  console.error(`No installer was made: ${error.message}`);
  // electron-builder resets process.exitCode as it cleans up.
  process.exit(1);
}
