// Writes docs/commands.md and the Python package's functions from the commands themselves. Needs a build.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pythonModules } from '../../dist/lib/main/cli/python/modules.js';
import { referencePage } from '../../dist/lib/main/cli/reference.js';
import { root } from './project.js';

writeFileSync(join(root, 'docs', 'commands.md'), referencePage());
for (const [name, text] of Object.entries(pythonModules())) {
  writeFileSync(join(root, 'resources', 'python', 'beambench', '_generated', name), text);
}
