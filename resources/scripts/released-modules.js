// The first release let programs import every module under dist/. This makes those modules again,
// as re-exports, from the table in main/released/modules.json. A row is a released module:
//
//   "main/engine/engine": { "main/runner/runner": "Runner as Engine, type Means" }
//
// Each key in it is a module of today, and its value the names to take from there. An empty value
// stands for a program, which is only started, and "*" for all names.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { root } from './project.js';

const HEADER = '// Written by `npm run build` from main/released/modules.json.\n';

export const RELEASED_MODULES = JSON.parse(
  readFileSync(join(root, 'main/released/modules.json'), 'utf8'),
);

function specifier(from, to) {
  return `./${posix.relative(posix.dirname(from), to)}.js`;
}

function reExport(names, source, withTypes) {
  if (names === '') return `import '${source}';\n`;
  if (names === '*') return `export * from '${source}';\n`;
  const kept = names.split(', ').filter((name) => withTypes || !name.startsWith('type '));
  return kept.length > 0 ? `export { ${kept.join(', ')} } from '${source}';\n` : '';
}

function moduleText(path, sources, withTypes) {
  const lines = Object.entries(sources).map(([source, names]) =>
    reExport(names, specifier(path, `lib/${source}`), withTypes),
  );
  return `${HEADER}${lines.join('') || 'export {};\n'}`;
}

/** `command` is the module that a shell starts. */
export function writeReleasedModules(command, withTypes) {
  for (const [path, sources] of Object.entries(RELEASED_MODULES)) {
    const file = join(root, 'dist', path);
    const shebang = `dist/${path}.js` === command ? '#!/usr/bin/env node\n' : '';
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.js`, shebang + moduleText(path, sources, false));
    if (withTypes) writeFileSync(`${file}.d.ts`, moduleText(path, sources, true));
  }
}

/**
 * Lists every released name in one source file. The compiler then fails if one is lost, and knip
 * does not take it for dead code. It exports none, or declarations could name a type through it, and
 * so need Electron's.
 */
export function writeReleasedNames() {
  let count = 0;
  const numbered = (name) => `${name.split(' as ')[0]} as name${count++}`;
  const lines = Object.values(RELEASED_MODULES)
    .flatMap(Object.entries)
    .filter(([, names]) => names !== '' && names !== '*')
    .map(([source, names]) => {
      const list = names.split(', ').map(numbered).join(', ');
      return `import { ${list} } from '../../${source}.js';\n`;
    });
  writeFileSync(join(root, 'main/released/names.ts'), HEADER + lines.join(''));
}
