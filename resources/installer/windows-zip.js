// The command for Windows as a folder and a zip, built on Linux. It is an installer's tree without Electron.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { notice, noticesOf } from '../scripts/notices.js';
import { root } from '../scripts/project.js';
import { writeWheel } from './python-wheel.js';
import { addVisualCpp, VISUAL_CPP_NOTICE } from './visual-cpp.js';
import { checkImports } from './windows-imports.js';
import { windowsSqlite } from './windows-sqlite.js';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'beambench-build');
const OWN_FILES = ['dist', 'docs', 'shaders', 'LICENSE', 'README.md', 'package.json'];
/** As in electron-builder.yml: sources, other systems' binaries, and what only compiles SQLite. */
const LEFT_OUT = [
  /\.(map|[cm]?ts)$/,
  /^dist\/(desktop|renderer|lib\/renderer)$/,
  /^node_modules\/webgpu\/(build$|dist\/(?!win32-x64))/,
  /^node_modules\/h5wasm\/(src|dist\/esm|dist\/iife)$/,
  /^node_modules\/sqlite3\/(deps|src|build)$/,
];
const ONLY_FOR_BUILDING = ['node-addon-api', 'node-gyp', 'prebuild-install', 'tar'];

/** Node and the Visual C++ runtime, from conda-forge. */
function windowsRuntime() {
  const folder = join(CACHE, 'windows');
  if (!existsSync(join(folder, 'node.exe'))) {
    const words = [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      folder,
      '--platform',
      'win-64',
      '--no-deps',
    ];
    execFileSync(
      'micromamba',
      [...words, '--channel', 'conda-forge', 'nodejs=20', 'vc14_runtime'],
      { stdio: ['ignore', 2, 2] },
    );
  }
  const records = join(folder, 'conda-meta');
  const record = readdirSync(records).find((name) => name.startsWith('nodejs-'));
  const { version, extracted_package_dir: unpacked } = JSON.parse(
    readFileSync(join(records, record)),
  );
  return {
    folder,
    version,
    licence: readFileSync(join(unpacked, 'info/licenses/LICENSE'), 'utf8'),
  };
}

/** The folders of the packages that one needs to run, as Node would find them. */
function packagesUnder(folder, found = new Set()) {
  const { dependencies = {} } = JSON.parse(readFileSync(join(folder, 'package.json')));
  for (const name of Object.keys(dependencies).filter((own) => !ONLY_FOR_BUILDING.includes(own))) {
    let holder = folder;
    while (holder.length > root.length && !existsSync(join(holder, 'node_modules', name)))
      holder = join(holder, '..');
    const own = join(holder, 'node_modules', name);
    if (!found.has(own)) packagesUnder(own, found.add(own));
  }
  return [...found];
}

function copyApplication(application, packages) {
  const filter = (path) => {
    const isNested = basename(path) === 'node_modules';
    return !isNested && !LEFT_OUT.some((pattern) => pattern.test(relative(root, path)));
  };
  for (const path of [...OWN_FILES.map((name) => join(root, name)), ...packages])
    cpSync(path, join(application, relative(root, path)), { recursive: true, filter });
}

/** Gives the zip's path. The folder is beside it. */
export async function packWindowsZip(output) {
  const { version } = JSON.parse(readFileSync(join(root, 'package.json')));
  const name = `beambench-${version}-windows-x64`;
  const folder = join(output, name);
  const application = join(folder, 'resources', 'app.asar.unpacked');
  const runtime = windowsRuntime();
  const packages = packagesUnder(root);
  for (const earlier of [folder, `${folder}.zip`])
    rmSync(earlier, { recursive: true, force: true });
  mkdirSync(application, { recursive: true });

  copyApplication(application, packages);
  cpSync(
    await windowsSqlite(CACHE),
    join(application, 'node_modules/sqlite3/build/Release/node_sqlite3.node'),
  );
  cpSync(join(runtime.folder, 'node.exe'), join(folder, 'node.exe'));
  cpSync(join(root, 'resources/windows/beambench.cmd'), join(folder, 'bin/beambench.cmd'));
  writeWheel(join(folder, 'resources', 'python'));
  addVisualCpp(folder, runtime.folder);
  checkImports(folder);
  const notices = [
    'beambench comes with the following works of others.\n\n',
    notice(`Node.js ${runtime.version}`, runtime.licence),
    notice('Microsoft Visual C++ runtime', VISUAL_CPP_NOTICE),
    readFileSync(join(root, 'dist', 'bundled-notices.txt'), 'utf8'),
    noticesOf(packages),
  ];
  writeFileSync(join(folder, 'resources', 'THIRD-PARTY-NOTICES.txt'), notices.join(''));
  execFileSync('zip', ['-qr', `${name}.zip`, name], { cwd: output });
  return `${folder}.zip`;
}
