import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { referencePage } from '../../../main/cli/reference.js';

test('docs/commands.md is what `npm run docs` writes', () => {
  expect(readFileSync(new URL('../../../docs/commands.md', import.meta.url), 'utf8')).toBe(
    referencePage(),
  );
});
