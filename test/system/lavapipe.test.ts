// Every kernel's test on a second Vulkan driver, with other sizes of subgroup and at WebGPU's least limits.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { builtScript } from '../../main/system/installation.js';
import { hasConda, lavapipe } from '../support/conda.js';
import { attempt, CHECKOUT, outputOf } from '../support/programs.js';

const VITEST = join(CHECKOUT, 'node_modules/vitest/vitest.mjs');
const TESTS = ['test/gpu/kernels.test.ts'];

describe.skipIf(!hasConda)('on lavapipe', () => {
  test.each([
    [4, {}],
    [8, {}],
    [16, {}],
    [8, { BEAMBENCH_LIMITS: 'default' }],
  ])(
    'with subgroups of %i and %j',
    async (lanes, more) => {
      const { BEAMBENCH_TEST_COUNTS, ...outer } = process.env;
      const own = {
        LP_NATIVE_VECTOR_WIDTH: String(32 * lanes),
        MESA_SHADER_CACHE_DISABLE: 'true',
        ...more,
      };
      const { LD_LIBRARY_PATH, ...driver } = await lavapipe();
      const options = { cwd: CHECKOUT, env: { ...outer, ...driver, ...own, NO_COLOR: '1' } };
      const listed = await outputOf(
        process.execPath,
        [builtScript('main/cli/beambench.js'), 'devices', '--json'],
        options,
      );
      const [{ name, limits }] = JSON.parse(listed).devices;
      expect(name).toMatch(new RegExp(`^llvmpipe.* ${32 * lanes} bits`));
      expect(limits.maxComputeWorkgroupStorageSize === 16384).toBe('BEAMBENCH_LIMITS' in more);

      const { status, stdout } = await attempt(
        process.execPath,
        [VITEST, 'run', '--maxWorkers', 1, ...TESTS],
        options,
      );
      expect(status, stdout.slice(-4000)).toBe(0);
      expect(Number(/^(\d+) passed, 0 failed/m.exec(stdout)[1])).toBeGreaterThan(100);
    },
    900_000,
  );
});
