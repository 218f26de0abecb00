#!/usr/bin/env node
// Makes a .deb with dpkg-deb. It takes the arguments that electron-builder gives to fpm, its own
// packer, and stands in where that cannot be downloaded. So one configuration serves both.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  cpSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';

const COMPRESSORS = { gz: 'gzip', xz: 'xz', zst: 'zstd' };
const WORDS = [
  'name',
  'version',
  'architecture',
  'maintainer',
  'vendor',
  'url',
  'license',
  'category',
  'description',
  'after-install',
  'after-remove',
  'package',
  'iteration',
  'log',
  'deb-priority',
  'deb-compression',
];

const { values: given, positionals: copies } = parseArgs({
  allowPositionals: true,
  options: {
    ...Object.fromEntries(WORDS.map((name) => [name, { type: 'string' }])),
    'input-type': { type: 'string', short: 's' },
    'output-type': { type: 'string', short: 't' },
    depends: { type: 'string', short: 'd', multiple: true },
    'deb-recommends': { type: 'string', multiple: true },
    force: { type: 'boolean' },
    debug: { type: 'boolean' },
  },
});

/** Copies each SOURCE=DESTINATION, and gives the names of the plain files. */
function fill(tree) {
  for (const copy of copies) {
    const cut = copy.lastIndexOf('=');
    const options = { recursive: true, verbatimSymlinks: true };
    cpSync(copy.slice(0, cut), join(tree, copy.slice(cut + 1)), options);
  }
  // Whatever the builder's umask is, every user may read and only root may write.
  execFileSync('chmod', ['-R', 'u=rwX,go=rX', tree]);
  return execFileSync('find', [tree, '-type', 'f', '-printf', '%P\\0'], { maxBuffer: Infinity })
    .toString()
    .split('\0')
    .slice(0, -1)
    .sort();
}

function control(tree, files) {
  const kibibytes = files.map((file) => Math.ceil(lstatSync(join(tree, file)).size / 1024));
  const fields = {
    Package: given.name,
    Version: given.iteration ? `${given.version}-${given.iteration}` : given.version,
    Architecture: given.architecture,
    Maintainer: given.maintainer,
    'Installed-Size': kibibytes.reduce((sum, size) => sum + size),
    Depends: given.depends?.join(', '),
    Recommends: given['deb-recommends']?.join(', '),
    Section: given.category,
    Priority: given['deb-priority'],
    Homepage: given.url,
    Description: given.description,
  };
  return Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${value}\n`)
    .join('');
}

function checksums(tree, files) {
  const sumOf = (file) =>
    createHash('md5')
      .update(readFileSync(join(tree, file)))
      .digest('hex');
  return files.map((file) => `${sumOf(file)}  ${file}\n`).join('');
}

function pack(tree) {
  const files = fill(tree);
  const folder = join(tree, 'DEBIAN');
  mkdirSync(folder);
  writeFileSync(join(folder, 'control'), control(tree, files));
  writeFileSync(join(folder, 'md5sums'), checksums(tree, files));
  writeFileSync(join(folder, 'postinst'), readFileSync(given['after-install']), { mode: 0o755 });
  writeFileSync(join(folder, 'postrm'), readFileSync(given['after-remove']), { mode: 0o755 });
  const compressor = `-Z${COMPRESSORS[given['deb-compression']]}`;
  execFileSync('dpkg-deb', ['--root-owner-group', compressor, '--build', tree, given.package]);
}

process.umask(0o022);
const tree = mkdtempSync(join(dirname(given.package), '.deb-'));
try {
  pack(tree);
} finally {
  rmSync(tree, { recursive: true, force: true });
}
