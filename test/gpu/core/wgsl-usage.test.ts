import { expect, test } from 'vitest';
import { namesUsedBy, outlineOf } from '../../../gpu/core/wgsl-usage.js';

const GLOBALS = ['a', 'b', 'c'];

function used(functions) {
  const outline = outlineOf(
    `${GLOBALS.map((name) => `var<private> ${name}: u32;`).join('')} ${functions}`,
  );
  return GLOBALS.filter((name) => namesUsedBy(outline, 'main').has(name)).join('');
}

test.each([
  ['fn one() { a = 1; } fn two() { b = 1; } @compute fn main() { one(); }', 'a'],
  ['fn main() { /* a /* b */ a */ c = 1; // b\n }', 'c'],
  ['fn main(a: u32) { let x = thing.b + a; }', ''],
  ['fn main() { let a = a + 1; { var b = 1; } b = 2; var<function> c: u32; c = 1; }', 'ab'],
  ['fn main() { for (var a = 0u; a < 2; a++) { b = a; } }', 'b'],
  ['fn main() { for (var a = 0u; a < 2; a++) {} a = 1; }', 'a'],
  ['fn main() { let block = c; let workgroup = block; }', 'c'],
])('%s uses %j', (functions, expected) => {
  expect(used(functions)).toBe(expected);
});

test('the declarations are all that is not a function', () => {
  const code =
    'struct S { x: u32 }\n@compute @workgroup_size(2 * 4) fn main() { if (true) {} }\nconst N = 1;';
  expect(outlineOf(code).declarations).toBe('struct S { x: u32 }\nconst N = 1;\n');
});
