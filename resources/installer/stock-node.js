// The Node that goes into an installer.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Where Node's own archives and packages keep its licence, from the program's folder. */
const LICENCE_PLACES = ['LICENSE', '../LICENSE', '../share/doc/nodejs/LICENSE'];

/** What a Node with these build settings takes from the system that it was built for. */
export function borrowedParts(settings) {
  const parts = Object.entries(settings)
    .filter(([name, value]) => name.startsWith('node_shared') && String(value) === 'true')
    .map(([name]) => name.replace('node_shared_', '').replace('node_shared', 'libnode'));
  return /icu-system/.test(settings.icu_gyp_path) ? [...parts, 'icu'] : parts;
}

/** The Node that runs this, if it will run by itself on other machines, and its licence. */
export function stockNode(platform, arch) {
  const program = process.execPath;
  if (platform !== process.platform || arch !== process.arch) {
    throw new Error(
      `An installer for ${platform} ${arch} must be built there, since it takes this machine's Node and SQLite.`,
    );
  }
  const remedy = 'Build with a Node from nodejs.org.';
  const borrowed = borrowedParts(process.config.variables);
  if (borrowed.length > 0)
    throw new Error(`${program} needs this system's ${borrowed.join(', ')}. ${remedy}`);
  const licence = LICENCE_PLACES.map((place) => join(dirname(program), place)).find(
    (file) => existsSync(file) && readFileSync(file, 'utf8').startsWith('Node.js'),
  );
  if (!licence) throw new Error(`${program} has no licence beside it. ${remedy}`);
  return { program, licence: readFileSync(licence, 'utf8') };
}
