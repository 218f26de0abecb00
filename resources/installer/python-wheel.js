// Packs resources/python as a wheel, so that building an installer needs neither Python nor its index.
// A test compares it with the one that pip builds.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../scripts/project.js';
import { plainZip } from './plain-zip.js';

const PROJECT = join(root, 'resources', 'python');

/** An entry of pyproject.toml that is on one line, and is JSON too. */
function projectEntry(key) {
  const text = readFileSync(join(PROJECT, 'pyproject.toml'), 'utf8');
  const [, value] = new RegExp(`^${key} = (.*)$`, 'm').exec(text);
  return JSON.parse(value);
}

function asLines(lines) {
  return Buffer.from(`${lines.join('\n')}\n`);
}

function metadata() {
  return asLines([
    'Metadata-Version: 2.4',
    `Name: ${projectEntry('name')}`,
    `Version: ${projectEntry('version')}`,
    `Summary: ${projectEntry('description')}`,
    `Requires-Python: ${projectEntry('requires-python')}`,
    `License-Expression: ${projectEntry('license')}`,
    'License-File: LICENSE',
    ...projectEntry('dependencies').map((requirement) => `Requires-Dist: ${requirement}`),
  ]);
}

function sources() {
  return readdirSync(join(PROJECT, 'beambench'), { recursive: true })
    .filter((name) => /\.(py|typed)$/.test(name))
    .map((name) => `beambench/${name.replaceAll('\\', '/')}`)
    .sort()
    .map((path) => [path, readFileSync(join(PROJECT, path))]);
}

function recordOf([path, bytes]) {
  return `${path},sha256=${createHash('sha256').update(bytes).digest('base64url')},${bytes.length}`;
}

/** Gives the wheel's path. */
export function writeWheel(folder) {
  const name = `${projectEntry('name')}-${projectEntry('version')}`;
  const info = `${name}.dist-info`;
  const tags = [
    'Wheel-Version: 1.0',
    'Generator: beambench',
    'Root-Is-Purelib: true',
    'Tag: py3-none-any',
  ];
  const files = [
    ...sources(),
    [`${info}/licenses/LICENSE`, readFileSync(join(root, 'LICENSE'))],
    [`${info}/METADATA`, metadata()],
    [`${info}/WHEEL`, asLines(tags)],
  ];
  files.push([`${info}/RECORD`, asLines([...files.map(recordOf), `${info}/RECORD,,`])]);

  const wheel = join(folder, `${name}-py3-none-any.whl`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(wheel, plainZip(files));
  return wheel;
}
