// Compiles SQLite's module for Windows on Linux, with MinGW.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

const require = createRequire(import.meta.url);
const PACKAGE = dirname(require.resolve('sqlite3/package.json'));
const ADDON_API = dirname(createRequire(join(PACKAGE, 'package.json')).resolve('node-addon-api'));
const NODE_HEADERS = join(dirname(process.execPath), '../include/node');
const TOOLS = { c: 'gcc-posix', cpp: 'g++-posix', symbols: 'nm', library: 'dlltool' };
const DEFINES = [
  'NAPI_VERSION=6',
  'NAPI_DISABLE_CPP_EXCEPTIONS=1',
  'BUILDING_NODE_EXTENSION',
  'SQLITE_THREADSAFE=1',
];

/** Gives the module's path. It is kept in `cache`. */
export async function windowsSqlite(cache) {
  const folder = join(cache, `sqlite3-${require('sqlite3/package.json').version}`);
  const module = join(folder, 'node_sqlite3.node');
  if (existsSync(module)) return module;
  mkdirSync(folder, { recursive: true });
  const run = async (program, ...words) =>
    (await promisify(execFile)(program, words, { cwd: folder })).stdout;
  const mingw = (tool, ...words) => run(`x86_64-w64-mingw32-${TOOLS[tool]}`, ...words);

  const archive = readdirSync(join(PACKAGE, 'deps')).find((name) => name.endsWith('.tar.gz'));
  await run('tar', 'xf', join(PACKAGE, 'deps', archive), '--strip-components=1');
  const flags = [
    '-c',
    '-O1',
    '-I.',
    `-I${ADDON_API}`,
    `-I${NODE_HEADERS}`,
    ...DEFINES.map((name) => `-D${name}`),
  ];
  const sources = readdirSync(join(PACKAGE, 'src')).filter((name) => name.endsWith('.cc'));
  await Promise.all([
    mingw('c', ...flags, 'sqlite3.c'),
    mingw('cpp', ...flags, '-std=c++17', ...sources.map((name) => join(PACKAGE, 'src', name))),
  ]);
  const objects = readdirSync(folder).filter((name) => name.endsWith('.o'));
  const wanted = (await mingw('symbols', '--undefined-only', ...objects)).match(
    /(napi|node_api|uv)_\w+/g,
  );
  writeFileSync(
    join(folder, 'node.def'),
    ['LIBRARY node.exe', 'EXPORTS', ...new Set(wanted)].join('\n'),
  );
  await mingw('library', '--input-def', 'node.def', '--output-lib', 'libnode.a');
  await mingw('cpp', '-shared', '-static', '-s', '-o', 'linked.dll', ...objects, 'libnode.a');
  renameSync(join(folder, 'linked.dll'), module);
  return module;
}
