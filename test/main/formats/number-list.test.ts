import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseNumberList, readNumberList } from '../../../main/formats/text/number-list.js';
import { newPath } from '../../support/files.js';

test.each([
  ['one a line', '-1.5\n0.25\n20\n'],
  ['CRLF and blank lines', '\r\n-1.5\r\n\r\n0.25\r\n20'],
  ['a title and comments', 'Angles of scan 7\ntheta (deg)\n# start\n-1.5 # first\n0.25\n20'],
  ['a title that begins with a date', '2024-03-01 scan\n-1.5\n0.25\n20'],
  ['full-width digits', '-\uff11.5\n0.25\n20'],
  ['decimal commas', '-1,5\n0,25\n20'],
  ['quotes and trailing separators', '"-1.5",\n"0.25";\n20,,'],
  ['exponents and a typographic minus', '\u22121.5E0\n2.5e-1\n+20.'],
  ['one line with commas', '-1.5,0.25,20'],
  ['one line with spaces', '-1.5, 0.25\t20'],
  ['one line with semicolons', '-1,5; 0,25; 20'],
])('%s', (_, text) => {
  expect(parseNumberList(text, 'a.txt')).toEqual([-1.5, 0.25, 20]);
});

test.each(['utf8', 'utf16le'])('%s with a byte-order mark', async (encoding) => {
  const path = newPath('angles.txt');
  writeFileSync(path, '\ufeff1\r\n2\r\n', encoding);
  expect(await readNumberList(path)).toEqual([1, 2]);
});

test.each([
  ['', 'a.txt holds no list of numbers'],
  ['run,note\n1.5,first', 'one column'],
  ['1\ntwo\n3', 'a.txt, line 2: expected one number, found "two"'],
  ['0 1.5\n1 2.5', 'line 1: expected one number'],
  ['1\n1e999', 'line 2'],
  ['0,0\n1,2\n2,4', 'two columns or numbers with decimal commas'],
  ['987\n1,234\n15,320', 'line 2: "1,234" could have a decimal comma or one for thousands'],
  ['1.234\n987,5', 'line 2: "987,5" has a decimal comma, and others a point'],
  ['angle\nNaN\n1\n2', 'line 2: expected one number, found "NaN"'],
  ['(0.5)\n1\n2', 'line 1: expected one number'],
  ['0.5 deg\n1\n2', 'line 1: expected one number'],
  ['1\n#DIV/0!\n2', 'line 2: expected one number, found "#DIV/0!"'],
])('%j is refused', (text, message) => {
  expect(() => parseNumberList(text, 'a.txt')).toThrow(message);
});
