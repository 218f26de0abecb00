import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

// Each test file has its own history and cache, and keeps its files beside them.
const home = realpathSync(mkdtempSync(join(tmpdir(), 'beambench-test-')));
process.env.BEAMBENCH_HOME = home;
afterAll(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
