import { expect, test } from 'vitest';
import { tooNew } from '../../resources/installer/linkage.js';
import { borrowedParts, stockNode } from '../../resources/installer/stock-node.js';
import { packagesOf } from '../../resources/scripts/notices.js';

test("a Node that needs its system's libraries, or is another system's, is not packed", () => {
  const official = {
    node_shared: false,
    node_shared_libuv: false,
    icu_gyp_path: 'tools/icu/icu-generic.gyp',
  };
  const debians = {
    node_shared: true,
    node_shared_libuv: true,
    icu_gyp_path: 'tools/icu/icu-system.gyp',
  };
  expect(borrowedParts(official)).toEqual([]);
  expect(borrowedParts(debians)).toEqual(['libnode', 'libuv', 'icu']);
  expect(() => stockNode(process.platform, 'mips')).toThrow('must be built there');
});

test('symbols that Debian 12 or Ubuntu 22.04 lack are found', () => {
  const headers =
    'GLIBC_2.2.5 GLIBC_2.4 GLIBC_2.34 GLIBC_2.38 GLIBCXX_3.4.9 GLIBCXX_3.4.30 GLIBCXX_3.4.32';
  expect(tooNew(headers)).toEqual(['GLIBC_2.38', 'GLIBCXX_3.4.32']);
});

test('files lead to their packages, be they scoped, nested or on Windows', () => {
  const files = [
    'renderer/app.tsx',
    'node_modules/@preact/signals/dist/signals.js',
    'node_modules/a/node_modules/b/index.js',
    'node_modules/a/node_modules/b/package.json',
    String.raw`C:\app\node_modules\zod\v4\package.json`,
  ];
  expect(packagesOf(files)).toEqual([
    'node_modules/@preact/signals',
    'node_modules/a/node_modules/b',
    String.raw`C:\app\node_modules\zod`,
  ]);
});
