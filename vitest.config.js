import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** Starts the slowest files first, so that none is left to run alone at the end. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) => Number(/e2e|measured/.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/announce-data.ts',
    setupFiles: 'test/support/own-home.ts',
    // Dawn is a native module with threads of its own, and so needs processes.
    pool: 'forks',
    maxWorkers: 2,
    sequence: { sequencer: SlowFirst },
    testTimeout: 180_000,
    expect: { poll: { timeout: 60_000 } },
    hookTimeout: 180_000,
    reporters: ['default', './test/support/count-reporter.ts'],
  },
});
