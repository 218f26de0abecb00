import { truncateSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { evaluate } from '../../../../gpu/lab/expression.js';
import { csvCell, csvLine } from '../../../../main/common/csv.js';
import { formatPoni, parsePoni } from '../../../../main/formats/poni/poni.js';
import { parseJson, readJson } from '../../../../main/formats/text/json.js';
import { parseNumberList, readNumberList } from '../../../../main/formats/text/number-list.js';
import { readText } from '../../../../main/io/read-text.js';
import { sessionWriter } from '../../../../main/jobs/lab/ab/session-export.js';
import { writeText } from '../../../support/diffraction.js';
import { oneOf } from '../../../support/image-files.js';
import { damage, edits, forAll, readOrRefuse } from '../../../support/properties.js';

const between = (min, max) => fc.double({ min, max, noNaN: true }).map((value) => value + 0);
const corrupted = (text, changes) => damage(Buffer.from(text), changes).toString();

/** The habits of people and their editors. */
const habits = fc.record({
  lineEnd: oneOf('\n', '\r\n', '\r', '\n\n', ' \t\r\n'),
  encoding: oneOf('utf8', 'marked utf8', 'utf16le', 'latin1'),
  title: oneOf([], ['Mesure du café, série 7'], ['# 2 scans', '', 'θ (°)']),
  indent: oneOf('', '  ', '\t'),
  hasCommas: fc.boolean(),
  letterCase: oneOf('toString', 'toUpperCase', 'toLowerCase'),
});

function saved(lines, { lineEnd, encoding, title, indent, hasCommas, letterCase }) {
  const typed = lines.map((line) => {
    const spelt = hasCommas && !line.includes('{') ? line.replace('.', ',') : line;
    return indent + spelt[letterCase]();
  });
  const mark = /marked|16/.test(encoding) ? '\ufeff' : '';
  const text = mark + [...title, ...typed].join(lineEnd);
  return writeText('mes données.txt', Buffer.from(text, encoding.replace('marked ', '')));
}

describe('lists of numbers', () => {
  const short = fc.integer({ min: -2000, max: 2000 }).map((eighths) => eighths / 8);
  const lists = fc.array(fc.oneof(short, between(-1e30, 1e30)), { minLength: 2 });

  test('they read back exactly, on one line or many', async () => {
    await forAll(200, fc.tuple(lists, oneOf('\n', ' ', ', ', ',', ';', '\t')), ([values, gap]) => {
      expect(parseNumberList(values.join(gap), 'a')).toEqual(values);
    });
  });

  test('as people save them, they read the same or the doubt is named', async () => {
    await forAll(100, fc.tuple(lists, habits), async ([values, habit]) => {
      const found = await readNumberList(saved(values.map(String), habit)).catch((error) => {
        expect([habit.hasCommas, error.message]).toEqual([
          true,
          expect.stringMatching(/could .* comma/),
        ]);
      });
      expect(found ?? values).toEqual(values);
    });
  });

  test('corrupted, they give finite numbers or are refused', async () => {
    await forAll(300, fc.tuple(lists, edits), async ([values, changes]) => {
      const text = corrupted(values.join('\n'), changes);
      const found = await readOrRefuse('a.txt', () => parseNumberList(text, 'a.txt'));
      expect(found?.every(Number.isFinite) ?? true).toBe(true);
    });
  });
});

describe('PONI files', () => {
  const SHAPE = { height: 10, width: 20 };
  const [length, place] = [between(1e-6, 30), between(-3, 3)];
  const geometries = fc.record({
    pixel1: length,
    pixel2: length,
    distance: length,
    poni1: place,
    poni2: place,
    rot1: place,
    rot2: place,
    rot3: place,
    flipRows: fc.boolean(),
    flipColumns: fc.boolean(),
    wavelength: fc.option(between(1e-12, 1e-6), { nil: undefined }),
  });

  test('they read back exactly, however they were saved', async () => {
    await forAll(100, fc.tuple(geometries, habits), async ([geometry, habit]) => {
      const path = saved(formatPoni(geometry, SHAPE).split('\n'), habit);
      expect(parsePoni(await readText(path), path, SHAPE)).toEqual(geometry);
    });
  });

  test('corrupted, they give a usable geometry or are refused', async () => {
    await forAll(300, fc.tuple(geometries, edits), async ([geometry, changes]) => {
      const text = corrupted(formatPoni(geometry, SHAPE), changes);
      const found = await readOrRefuse('a.poni', () => parsePoni(text, 'a.poni', SHAPE));
      if (!found) return;
      const {
        pixel1,
        pixel2,
        distance,
        wavelength = 1e-10,
        poni1,
        poni2,
        rot1,
        rot2,
        rot3,
      } = found;
      const logarithms = [pixel1, pixel2, distance, wavelength].map(Math.log);
      expect([...logarithms, poni1, poni2, rot1, rot2, rot3].every(Number.isFinite)).toBe(true);
    });
  });
});

describe('JSON files', () => {
  test('corrupted, they are read or refused', async () => {
    await forAll(200, fc.tuple(fc.json(), edits), ([text, changes]) =>
      readOrRefuse('a.json', () => parseJson(corrupted(text, changes), 'a.json')),
    );
  });

  test.each([
    ['Settings\r\n{}', 'line 1, near `Settings`.'],
    ['{\r\n"center": 1,5\r\n}', 'line 2, near `"center": 1,5`. Write numbers with a decimal point'],
    ['{\n"a": 1,\n}', 'line 3, near `}`. No comma'],
    ['{\n"flats": "D:\\data"}', 'line 2, near `"flats": "D:\\data"}`. Write each backslash twice'],
    ['{\n\n"a": True}', 'line 3, near `"a": True}`. Write true'],
    ['{“a”: 1}', 'straight double quotes'],
    ['{ // mine\n}', 'no comments'],
    ['{"a": 1', 'ends too soon'],
    [' \n', 'is empty'],
    [Buffer.from('{"flats": "café"}', 'latin1'), 'not in UTF-8'],
  ])('the slip is named: %#', async (text, message) => {
    await expect(readJson(writeText('a.json', text))).rejects.toThrow(message);
  });
});

test("a manifest's arithmetic is JavaScript's, and is refused if corrupted", async () => {
  const { sum } = fc.letrec((tie) => ({
    sum: fc.oneof(
      { maxDepth: 4 },
      oneOf('size', '3', '0.5', '2e2'),
      fc
        .tuple(tie('sum'), oneOf(' + ', ' - ', '*', '/'), tie('sum'))
        .map((parts) => parts.join('')),
      tie('sum').map((inner) => `-(${inner})`),
    ),
  }));
  await forAll(100, fc.tuple(sum, edits), async ([text, changes]) => {
    const valueOf = (written) => readOrRefuse(written, () => evaluate(written, { size: 7 }));
    const expected = new Function('size', `return ${text}`)(7);
    expect(await valueOf(text)).toBe(Number.isFinite(expected) ? expected : undefined);
    expect(Number.isFinite((await valueOf(corrupted(text, changes))) ?? 0)).toBe(true);
  });
});

// A pattern that backtracks would take hours over these.
test.each([' ', ' #', '1', '1,', ';', '"', 'a'])('a line of a million %j ends', async (piece) => {
  const run = piece.repeat(1e6);
  for (const text of [`1${run}x"\n2`, `1\n2${run}x`, `a,${run},\n1,5\n2,7`]) {
    await readOrRefuse('a', () => parseNumberList(text, 'a'));
  }
  const poni = `Distance: 1${run}x"\n${run}`;
  expect(() => parsePoni(poni, 'a', { height: 1, width: 1 })).toThrow('Distance must be a number');
});

test('every kind of line end reads as a line feed', async () => {
  expect(await readText(writeText('a.wgsl', '// a\r// b\r\n// c\n'))).toBe('// a\n// b\n// c\n');
});

test('what is too large, or is no text, is refused', async () => {
  const path = writeText('a.txt', '');
  truncateSync(path, 2 ** 32);
  await expect(readText(path)).rejects.toThrow('64 MiB at most');
  await expect(readJson(path)).rejects.toThrow('4 MiB at most');
  const unmarked = writeText('a.txt', Buffer.from('1\n2\n', 'utf16le'));
  await expect(readText(unmarked)).rejects.toThrow('not plain text');
});

describe('CSV', () => {
  const unit = oneOf(...'=+-@ \t\r\n",;\'aé1＝');
  const rows = fc.array(fc.string({ unit }), { minLength: 1 });

  /** As a spreadsheet reads them: quotes count only at the start of a cell. */
  function cellsOf(line, separator) {
    const cell = new RegExp(`(?:"((?:[^"]|"")*)")?([^${separator}\\r\\n]*)[^]`, 'g');
    return [...line.matchAll(cell)].map(
      ([, quoted = '', rest]) => quoted.replaceAll('""', '"') + rest,
    );
  }

  test('text comes back in its own cell, with only apostrophes added', async () => {
    const plain = (texts) => texts.map((text) => text.replaceAll("'", ''));
    await forAll(200, rows, (texts) => {
      expect(plain(cellsOf(csvLine(texts), ','))).toEqual(plain(texts));
    });
  });

  test('no cell is a formula, whichever sign the spreadsheet splits at', async () => {
    await forAll(300, fc.tuple(rows, oneOf(',', ';', '\t')), ([texts, separator]) => {
      const cells = cellsOf(csvLine(texts), separator);
      expect(cells.filter((cell) => /^\s*[=+@＝-]/.test(cell))).toEqual([]);
    });
  });

  test("an exported session keeps a shader's name as text", () => {
    const result = { kernel: 'copy', a: { label: '=A1,"x".wgsl', sourceHash: 'aa' } };
    const samples = [{ position: 0, block: 0, side: 'A', launches: 1, milliseconds: 0.5 }];
    const text = sessionWriter('a.csv')({ result, samples, device: { name: 'card', driver: '1' } });
    expect(text.split('\n')[1]).toBe(`0,0,A,1,0.5,copy,"'=A1,""x"".wgsl",aa,card,1`);
  });

  test('numbers and ordinary text are left as they are', () => {
    expect([-1.5, null, "l'été-2", '=1+1'].map(csvCell)).toEqual(['-1.5', '', "l'été-2", "'=1+1"]);
  });
});
