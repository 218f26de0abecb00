import { uptime } from 'node:os';
import { expect, test } from 'vitest';
import { hasRunSince } from '../../../main/system/processes.js';

test('a process id from before the last boot is not taken for the process that has it now', () => {
  const beforeBoot = Date.now() - 1000 * uptime() - 120_000;
  expect(hasRunSince(process.pid, Date.now())).toBe(true);
  expect(hasRunSince(process.pid, beforeBoot)).toBe(false);
});
