// Embeds the WGSL files in a module, since gpu/ may not read files, and compiles the TypeScript.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { root } from './project.js';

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
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  try {
    execFileSync(process.execPath, [compiler], { cwd: root, stdio: 'inherit' });
  } catch {
    process.exit(1);
  }
}

embedShaders();
compile();
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
chmodSync(join(root, manifest.bin.beambench), 0o755);
