// Embeds the WGSL files in a module, since gpu/ may not read files, compiles the TypeScript
// into dist/lib, bundles the programs, the window's page and Electron's scripts, and writes the
// modules of the first release. With --quick, types are neither checked nor declared, which takes
// a second.
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { noticesOf, packagesOf } from './notices.js';
import { root } from './project.js';
import { writeReleasedModules, writeReleasedNames } from './released-modules.js';

const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

const DEVICE_PROCESS = 'main/runner/process.ts';

/** What is started as a process or a thread. */
const PROGRAMS = [
  'main/cli/beambench.ts',
  DEVICE_PROCESS,
  'main/viewer/process.ts',
  'main/formats/workers/worker.ts',
  'main/queue/slurm/task.ts',
];

/** A kind of job names its run.js, which only the device process loads. */
const RUN_MODULES = ['*/run.js'];

/** Packages of plain JavaScript that every start would load as many small files. */
const JOINED = ['zod', 'fast-png', 'jsonc-parser', 'seek-bzip', 'wgsl_reflect'];

function embedShaders() {
  const folder = join(root, 'shaders');
  const entries = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.wgsl'))
    .sort()
    .map((name) => [name.replaceAll('\\', '/'), readFileSync(join(folder, name), 'utf8')]);
  const table = JSON.stringify(Object.fromEntries(entries), null, 2);
  const module = `// Written by \`npm run build\` from the .wgsl files.\nexport const sources = ${table};\n`;
  writeFileSync(join(folder, 'sources.ts'), module);
}

function compile() {
  const compiler = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  try {
    execFileSync(process.execPath, [compiler], { cwd: root, stdio: 'inherit' });
  } catch {
    process.exit(1);
  }
}

function stripTypes() {
  const entryPoints = ['shaders', 'gpu', 'main', 'renderer'].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true })
      .filter((name) => name.endsWith('.ts') && !name.endsWith('.d.ts'))
      .map((name) => join(folder, name)),
  );
  buildSync({
    absWorkingDir: root,
    entryPoints,
    outdir: 'dist/lib',
    outbase: '.',
    target: 'node20',
  });
}

/**
 * Loading 200 small modules is most of a program's start, and half of them are zod's. So each
 * program is joined into a few files. The modules stay where they are, for those who import them.
 */
function joinPrograms() {
  const packages = Object.keys(manifest.dependencies).filter((name) => !JOINED.includes(name));
  for (const program of PROGRAMS) {
    buildSync({
      absWorkingDir: root,
      entryPoints: [program],
      outdir: 'dist/lib',
      outbase: '.',
      bundle: true,
      external: program === DEVICE_PROCESS ? packages : [...packages, ...RUN_MODULES],
      platform: 'node',
      mainFields: ['module', 'main'],
      format: 'esm',
      target: 'node20',
      // What is imported on demand stays so.
      splitting: true,
      chunkNames: 'chunks/[name]-[hash]',
      logLevel: 'error',
    });
  }
}

/** Gives the files that went into the bundles. */
function bundle() {
  const common = { absWorkingDir: root, bundle: true, metafile: true, logLevel: 'error' };
  const page = buildSync({
    ...common,
    entryPoints: ['renderer/app.tsx'],
    outdir: 'dist/window',
    target: 'chrome114',
    external: RUN_MODULES,
    minify: true,
  });
  copyFileSync(join(root, 'renderer/index.html'), join(root, 'dist/window/index.html'));
  // As CommonJS, which a sandboxed preload script has to be.
  const desktop = {
    ...common,
    platform: 'node',
    // A package's UMD form loads its other files in a way that cannot be bundled.
    mainFields: ['module', 'main'],
    outdir: 'dist/desktop',
    outExtension: { '.js': '.cjs' },
    external: ['electron', 'sqlite3', ...RUN_MODULES],
  };
  buildSync({ ...desktop, entryPoints: ['main/desktop/preload.ts'] });
  const shell = buildSync({
    ...desktop,
    entryPoints: ['main/desktop/main.ts'],
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'ownUrl' },
    banner: { js: "const ownUrl = require('node:url').pathToFileURL(__filename).href;" },
  });
  return [page, shell].flatMap(({ metafile }) => Object.keys(metafile.inputs));
}

/**
 * As a dependency, h5wasm-plugins would ask those who install beambench for an older h5wasm, and
 * `overrides` holds only here. So its files are part of the build.
 */
function copyHdf5Filters() {
  const plugins = 'node_modules/h5wasm-plugins/plugins';
  cpSync(join(root, plugins), join(root, 'dist/hdf5-filters'), { recursive: true });
  return plugins;
}

embedShaders();
writeReleasedNames();
rmSync(join(root, 'dist'), { recursive: true, force: true });
const isQuick = process.argv.includes('--quick');
if (isQuick) stripTypes();
else compile();
joinPrograms();
writeReleasedModules(manifest.bin.beambench, !isQuick);
const borrowed = packagesOf([...bundle(), copyHdf5Filters()]).map((folder) =>
  resolve(root, folder),
);
writeFileSync(join(root, 'dist/bundled-notices.txt'), noticesOf(borrowed));
chmodSync(join(root, manifest.bin.beambench), 0o755);
