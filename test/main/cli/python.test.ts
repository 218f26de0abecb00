import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pythonModules } from '../../../main/cli/python/modules.js';
import { snakeCase } from '../../../main/cli/python/options.js';
import { JOB_KINDS } from '../../../main/jobs/kinds.js';
import { VERSION } from '../../../main/system/installation.js';
import { CHECKOUT } from '../../support/programs.js';

const PROJECT = join(CHECKOUT, 'resources/python');

test("Python's generated modules are what `npm run docs` writes", () => {
  const folder = join(PROJECT, 'beambench/_generated');
  const names = readdirSync(folder).filter((name) => name.endsWith('.py'));
  const found = names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
  expect(Object.fromEntries(found)).toEqual(pythonModules());
});

test("the Python package has the command's version", () => {
  expect(readFileSync(join(PROJECT, 'pyproject.toml'), 'utf8')).toContain(
    `\nversion = "${VERSION}"\n`,
  );
});

test("each option's key can be had back from its keyword, as Python does it", () => {
  const keys = Object.values(JOB_KINDS).flatMap(({ schema }) => Object.keys(schema.shape));
  const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  expect(keys.map(snakeCase).map(camelCase)).toEqual(keys);
});
