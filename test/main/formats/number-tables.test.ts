// Lists of numbers that are a table's column, could be one, or stand in brackets.
import { describe, expect, test } from 'vitest';
import { Files } from '../../../main/formats/files.js';
import { readList } from '../../../main/formats/lists.js';
import { parseNumberList } from '../../../main/formats/text/number-list.js';
import { writeText } from '../../support/diffraction.js';
import { readContext } from '../../support/files.js';

const parse = (text, options = {}) => parseNumberList(text, 'a.csv', options);

describe('under a header', () => {
  test.each([
    'frame,monitor\n10,1498\n20,1502',
    'frame, monitor\n10,1498\n20,1502',
    'frame, value\n10, 1498\n20, 1502',
    'Scan 7\n\nI0,time (s)\n1498,10\n1502,20',
    '# frame,counts\n10,1498\n20,1502',
    '# index theta (deg)\n1.0e1 1.498e3\n2.0e1 1.502e3',
    '"index","value"\n"10","1498"\n"20","1502"',
    'frame,monitor\n-,cps\n10,1498\n20,1502',
    '```csv\nframe,monitor\n10,1498\n20,1502\n```',
    ',value\n0,1498\n1,1502',
    ',0\n0,1498\n1,1502',
    'Frame;Ring current [mA];\n10;1498,0;\n20;1502,0;',
    'frame\tRotationAngle\tnote\n10\t1498\tfirst, dim\n20\t1502',
    'file,angle\na.tif,"1498,0"\nb.tif,"1502,0"',
  ])('%j gives its column', (text) => {
    expect(parse(text)).toEqual([1498, 1502]);
  });

  test('the caller says what it wants, and is told what it got', async () => {
    const path = writeText('log.csv', 'frame,theta,I0\n0,0.5,1498\n1,1.5,1502\n');
    const context = readContext(new Files(0));
    expect((await readList(context, path, 'angles')).values).toEqual([0.5, 1.5]);
    expect((await readList(context, path, 'monitor')).values).toEqual([1498, 1502]);
    expect(context.notices[1]).toBe(`${path} has 3 columns; "I0" is used.`);
    await expect(readList(context, path)).rejects.toThrow('"frame", "theta", "I0"');
    expect(() => parse('frame,angle\n0,1\n1,2', { wanted: 'monitor' })).toThrow('"angle"');
  });

  test.each(['monitor', 'value', 'Rotation angle (deg)', '# I0'])('%j is one column', (name) => {
    expect(parse(`${name}\n10,1498\n20,1502`)).toEqual([10.1498, 20.1502]);
  });

  test.each([
    ['Monitor, run 7\n1498,5\n1490,25', [1498.5, 1490.25]],
    ['Angle, deg\n0,00\n0,25', [0, 0.25]],
    ['Angles of scan\n0 90 180', [0, 90, 180]],
  ])('the title of %j is no header', (text, values) => {
    expect(parse(text)).toEqual(values);
  });

  test.each([
    ['a,b\n10,1498\n20,1502', 'a.csv has the columns "a", "b"'],
    ['frame,angle\n0,0,5\n1,1,5', 'line 2: "0,0,5" does not have the header\'s 2 columns'],
    ['frame,monitor\n0,\n1,1502\n2,1499', 'line 2: the column "monitor" is empty'],
    ['frame,monitor\n10,about 1498\n20,1502', 'line 2: expected one number'],
    ['theta\nabout -45.5\n0\n45.5', 'line 2: expected one number'],
    ['frame,monitor\n0,NaN\n1,1502', 'line 2: expected one number, found "NaN"'],
    ['frame,value\n0,NaN\n1,1502\n2,1499', 'a.csv'],
    ['frame;monitor\n0;1,498\n1;1,502', 'one for thousands'],
  ])('%j is refused', (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });
});

describe('without a header', () => {
  test.each([
    '0,00 0,25 0,50',
    '0 0,5 1',
    '0,5 1,5 2,5',
    '0,0 22,5 45,0 67,5',
    '0,00 11,25 22,50 33,75 45,00',
    '10,25 21,50 32,75 44,00',
    '-0,5 0,25 1,75',
    '1498,5 1502,25 1499,75',
    '"10,1498" "20,1502"',
  ])('%s has decimal commas', (words) => {
    const values = words.replaceAll('"', '').replaceAll(',', '.').split(' ').map(Number);
    expect(parse(words.replaceAll(' ', '\n'))).toEqual(values);
  });

  test.each([
    '10,1498\n20,1502',
    '0,98\n5,102\n10,7',
    '10,1498\n21,1502\n29,1499',
    '10,1500\n20,1500',
    '1498,1\n1502,2\n1499,3',
    '"10","1498"\n"20","1502"',
    'Monitor of scan 7\n10,1498\n20,1502',
  ])('%j is ambiguous', (text) => {
    expect(() => parse(text)).toThrow(/could be two columns.*ambiguous: put a header/);
  });
});

function noticesOf(text: string, wanted = 'monitor'): string[] {
  const notices: string[] = [];
  parse(text, { wanted, notice: (notice) => notices.push(notice) });
  return notices;
}

describe('pairs in which no column counts up', () => {
  test.each([
    ['1500,12\n1320,7\n1710,33', 'monitor', 1500.12],
    ['1,1498\n1,1502\n1,1499', 'monitor', 1.1498],
    ['0,10\n1,10\n2,10', 'monitor', 0.1],
    ['Run 7 of the day\n3,1\n-2,4\n1,0', 'shifts', 3.1],
    ['90,1498\n0,1502\n45,1499', 'angles', 90.1498],
  ])('%j is read as decimals, with a notice', (text, wanted, first) => {
    expect(parse(text, { wanted })[0]).toBe(first);
    expect(noticesOf(text, wanted)).toEqual([
      expect.stringMatching(`is read as ${first}, .* two columns.*put a header`),
    ]);
  });

  test.each([
    ['value\n1500,12\n1320,7', 'monitor'],
    ['"1500,12"\n"1320,7"', 'monitor'],
    ['1500,12\n1320,07', 'monitor'],
    ['1500,12\n1320\n1710,3', 'monitor'],
    ['-0,5\n1,25\n0,75', 'shifts'],
    ['0,0\n22,5\n45,0\n67,5', 'angles'],
  ])('%j can only be decimals, and raises none', (text, wanted) => {
    expect(noticesOf(text, wanted)).toEqual([]);
  });
});

describe('blank lines', () => {
  test.each([
    ['1\n2\n\n4', /line 3: a blank line amid the values is skipped\. /],
    ['monitor\r\n1\r\n""\r\n3\r\n4\r\n \r\n6', /line 3: .* as in 1 more place\./],
    ['frame,monitor\n0,1\n1,2\n,\n3,4', /line 4: a blank line/],
    ['1\n\n2\n\n\n\n4', /line 4: a blank line/],
  ])('amid the values of %j are told of', (text, notice) => {
    expect(noticesOf(text)[0]).toMatch(notice);
  });

  test.each(['\nmonitor\n\n1\n2\n\n\n', '1\r\r\n2\r\r\n3\r\r\n', '1\n2\n\n# refill\n\n3\n4'])(
    'of %j stand for no value',
    (text) => {
      expect(noticesOf(text)).toEqual([]);
    },
  );
});

describe('in brackets', () => {
  test.each([
    '[1.0, 2.5, -3.0]',
    '[1,2.5,-3]',
    '[ 1.   2.5\n -3. ]\n',
    '[\r\n  1,\r\n  2.5,\r\n  -3\r\n]',
    '(1, 2.5, -3,)',
    'array([ 1. ,  2.5,\n       -3. ], shape=(3,), dtype=float32)',
    '# scan 7\ntheta = np.array([1, 2.5, -3])  # degrees',
    '[np.float64(1.0), np.float64(2.5), np.float64(-3.0)]',
    '[[ 1. ]\n [ 2.5]\n [-3. ]]',
    "['1', '2.5', '-3']",
    '[2024-03-01] scan\n[deg]\n1\n2.5\n-3',
  ])('%j', (text) => {
    expect(parse(text)).toEqual([1, 2.5, -3]);
  });

  test.each([
    ['[0.  0.1 0.2 ... 9.8 9.9]', 'NumPy has abbreviated this list with "..."'],
    ['[1,\n2,\n3', 'never closed'],
    ['[[1, 2], [3, 4]]', 'a table of 2 rows'],
    ['[1, 2]\n3\n4', 'more follows'],
    ['[1,\n nan]', 'line 2: expected one number, found "nan"'],
    ['[NaN, 1]', 'found "NaN"'],
    ['[1,, 2]', 'a value is missing'],
    ['[0,5 1,5]', 'expected one number'],
    ['[0,5, 1,5]', 'decimal signs or separators'],
  ])('%j is refused', (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });
});
