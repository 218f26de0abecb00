// Writes docs/commands.md from the commands themselves. Needs a build.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { referencePage } from '../../dist/lib/main/cli/reference.js';
import { root } from './project.js';

writeFileSync(join(root, 'docs', 'commands.md'), referencePage());
