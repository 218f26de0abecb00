// Gathers the licences of other people's packages that go out with beambench.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const LICENCE_FILE = /^(licen[cs]e|copying|notice)\b/i;

export function notice(title, text) {
  const rule = '='.repeat(80);
  return `${rule}\n${title}\n${rule}\n\n${text.trim()}\n\n`;
}

/** The name, version and licence texts of the package in each folder. */
export function noticesOf(folders) {
  const notices = folders.map((folder) => {
    const read = (name) => readFileSync(join(folder, name), 'utf8');
    const { name, version, license } = JSON.parse(read('package.json'));
    const texts = readdirSync(folder)
      .filter((file) => LICENCE_FILE.test(file))
      .map(read);
    if (texts.length === 0 && !license) throw new Error(`${folder} states no licence.`);
    return notice(`${name} ${version}`, texts.join('\n\n') || `Under the licence ${license}.`);
  });
  return [...new Set(notices)].sort().join('');
}

/** The folders of the packages that these files belong to. */
export function packagesOf(files) {
  const folders = files.flatMap(
    (file) => /^.*node_modules[/\\](@[^/\\]+[/\\])?[^@/\\][^/\\]*(?=[/\\])/.exec(file)?.[0] ?? [],
  );
  return [...new Set(folders)];
}
