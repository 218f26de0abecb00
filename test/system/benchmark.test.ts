import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { newFolder } from '../support/files.js';

const SCRIPT = join(import.meta.dirname, '../../resources/scripts/benchmark/main.js');

test('the benchmark gives a figure for every row, and finds their results right', async () => {
  const words = [SCRIPT, '--folder', newFolder(), '--small', '--repeats', '1'];
  const { stdout } = await promisify(execFile)(process.execPath, words);
  const rows = stdout.trim().split('\n').slice(2);
  expect(rows.filter((row) => Number(row.split('|')[2]) > 0)).toHaveLength(34);
}, 600_000);
