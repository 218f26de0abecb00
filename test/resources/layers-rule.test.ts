import { join } from 'node:path';
import { Linter } from 'eslint';
import { expect, test } from 'vitest';
import { layers } from '../../resources/scripts/layers-rule.js';
import { root } from '../../resources/scripts/project.js';

test.each([
  ['gpu/tomo/a.js', '../core/kernel.js', true],
  ['gpu/tomo/a.js', 'node:fs', false],
  ['gpu/tomo/a.js', 'sqlite3', false],
  ['gpu/tomo/a.js', '../../main/home.js', false],
  ['main/formats/a.js', '../../gpu/core/numbers.js', true],
  ['main/formats/a.js', '../../renderer/a.js', false],
  ['main/jobs/a/schema.js', 'node:path', false],
  ['main/cli/a.js', '../jobs/reconstruct/run.js', false],
  ['renderer/a.js', '../main/jobs/reconstruct/schema.js', true],
  ['renderer/a.js', '../main/queue/queue.js', false],
  ['renderer/a.js', 'node:fs', false],
])('%s imports %s: allowed is %s', (file, target, isAllowed) => {
  const config = { plugins: { own: { rules: { layers } } }, rules: { 'own/layers': 'error' } };
  const code = `import '${target}'; await import('${target}');`;
  const messages = new Linter({ cwd: root }).verify(code, config, join(root, file));
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(
    isAllowed ? [] : ['own/layers', 'own/layers'],
  );
});
