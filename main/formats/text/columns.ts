// Tells from the line above some numbers whether they are a table, and which column is the list.
import { InputError } from '../../common/errors.js';
import { isFigures, ONE_COLUMN, parseDecimal, shown, type Line, type Word } from './words.js';

/** What a list is read for. */
export type ListKind = 'monitor' | 'angles' | 'shifts';
type ColumnKind = ListKind | 'index';

/** Words of a column's name. The first kind that has one counts: `frame_angle` is an angle. */
const KINDS: readonly [ColumnKind, RegExp][] = [
  ['shifts', /\b(shifts?|offsets?|dx|px|pixels)\b/],
  ['angles', /\b(angles?|theta|omega|phi|tilts?|rot|rotation|deg|degrees|rad|radians)\b|θ/],
  ['monitor', /\b(monitor|mon|i ?0|io|counts|intensity|flux|diode|current)\b|^count$/],
  ['index', /\b(frames?|index|idx|image|img|projection|proj|number|file|filename)\b/],
  ['index', /^(n|no|nr|id|point|step|)$/],
];
const UNIT = /\([^()]*\)|\[[^[\]]*\]/g;
/** In the order they are tried. A space stands for any run of white space. */
const SEPARATORS = ['\t', ';', ',', ' '];
/** pandas writes a series without a name under this header. */
const UNNAMED_SERIES = ',0';
const WORD_AND_DECIMAL = /^(\p{L}+ |[~<>≈] ?)[+-]?\d+[.,]\d+$/u;
const MOST_WORDS_IN_NAME = 3;
const LONGEST_HEADER = 2 ** 16;
const NAMES_SHOWN = 8;

export interface Table {
  readonly separator: string;
  readonly names: readonly string[];
}

function kindOf(name: string): ColumnKind | undefined {
  const words = name
    .replace(UNIT, '')
    .replace(/(?<=[a-z])(?=[A-Z\d])/g, ' ')
    .replace(/[^\p{L}\d]+/gu, ' ')
    .toLowerCase()
    .trim();
  return KINDS.find(([, pattern]) => pattern.test(words))?.[0];
}

function holdsValues(name: string): boolean {
  return ![undefined, 'index'].includes(kindOf(name));
}

/** A separator within quotes is part of its cell. Empty cells at the end do not count. */
function cellsOf(text: string, separator: string): string[] {
  const cells = [''];
  const line = separator === ' ' ? text.trim().replace(/\s+/g, ' ') : text;
  for (const [place, part] of line.split('"').entries()) {
    const [first, ...others] = place % 2 === 1 ? [part] : part.split(separator);
    cells[cells.length - 1] += first;
    for (const other of others) cells.push(other);
  }
  const bare = cells.map((cell) => cell.replace(/['°]/g, '').trim());
  return bare.slice(0, bare.findLastIndex(Boolean) + 1);
}

function rowOf({ raw }: Line, separator: string): string[] {
  // A spreadsheet's errors begin with a # too.
  return cellsOf(raw.replace(/ #.*/, ''), separator);
}

/** NumPy writes a header as a comment. */
function namesOf({ raw }: Line, separator: string): string[] {
  const text = raw.replace(/^\s*#+/, '');
  return cellsOf(separator === ' ' ? text.replace(UNIT, '') : text, separator);
}

/** Whether names are those of different columns, unlike the words of `Monitor, counts`. */
function areColumnNames(names: readonly string[]): boolean {
  const kinds = names.map(kindOf);
  return kinds.every(Boolean) && new Set(kinds).size > 1;
}

/** A title may have a comma too, but with a space after it. */
function isCsvHeader(heading: Line, names: readonly string[]): boolean {
  const isComment = heading.text === '';
  return !/,\s/.test(heading.raw.trim()) && (!isComment || names.some(kindOf));
}

function isTable(heading: Line, row: Line, isOnlyRow: boolean, table: Table): boolean {
  const { separator, names } = table;
  const cells = rowOf(row, separator);
  const areNamed = areColumnNames(names);
  const hasNumbers = names.some(
    (name, at) => (areNamed || holdsValues(name)) && isFigures(cells.at(at) ?? ''),
  );
  if (names.length < 2 || !(hasNumbers || isFigures(row.text))) return false;
  // A first row with a gap is then reported, and is not taken for a list.
  if (areNamed && separator !== ' ' && names.every((name) => name !== '')) return true;
  if (cells.length !== names.length || cells.filter(Boolean).length < 2) return false;
  const couldBeList = isOnlyRow || !Number.isNaN(parseDecimal(row.text));
  return !couldBeList || areNamed || (separator === ',' && isCsvHeader(heading, names));
}

/** The table whose header and first row these lines are, if any. */
export function tableAt(heading: Line, row: Line, isOnlyRow: boolean): Table | undefined {
  if (heading.raw.length > LONGEST_HEADER || row.raw.length > LONGEST_HEADER) return undefined;
  return SEPARATORS.map((separator) => ({ separator, names: namesOf(heading, separator) })).find(
    (table) => isTable(heading, row, isOnlyRow, table),
  );
}

/** Whether a line without figures stands cell by cell under a header, as units do. */
export function isUnitsRow(heading: Line, line: Line): boolean {
  if (heading.raw.length + line.raw.length > LONGEST_HEADER || /\d/.test(line.text)) return false;
  return SEPARATORS.some((separator) => {
    const [names, cells] = [namesOf(heading, separator), rowOf(line, separator)];
    return areColumnNames(names) && cells.length === names.length && !areColumnNames(cells);
  });
}

/** Whether a line under a column's name is its first value with words around it, and no title. */
export function isSpoiltValue(heading: Line, line: Line): boolean {
  const isName = isOneName(heading) && holdsValues(heading.text);
  return isName && namesOf(heading, ' ').length === 1 && WORD_AND_DECIMAL.test(line.text);
}

/** Whether a line that looks like a number is a header. */
export function isNumberedHeader(line: Line, next: Line | undefined): boolean {
  return line.raw === UNNAMED_SERIES && /^0,/.test(next?.raw ?? '');
}

/** Whether a line names one column, and is no title that would leave their number open. */
export function isOneName(heading: Line): boolean {
  if (heading.raw.length > LONGEST_HEADER) return false;
  const words = namesOf(heading, ' ');
  const name = words.join(' ').replace(/[,;]$/, '');
  if (/[,;]/.test(name) || words.length > MOST_WORDS_IN_NAME) return false;
  if (words.length === 1 && heading.text !== '') return true;
  return holdsValues(name) && !areColumnNames(words) && !words.some(isFigures);
}

/** The one column that is named as wanted, or else the only one beside the frames' numbers. */
export function chooseColumn({ names }: Table, file: string, wanted?: ListKind): number {
  const places = [...names.keys()];
  const kinds = names.map(kindOf);
  const named = places.filter((at) => (wanted ? kinds[at] === wanted : holdsValues(names[at])));
  if (named.length === 1) return named[0];
  const others = places.filter((at) => kinds[at] !== 'index');
  if (others.length === 1 && kinds[others[0]] === undefined) return others[0];
  const more = names.length > NAMES_SHOWN ? ' and more' : '';
  throw new InputError(
    `${file} has the columns ${names.slice(0, NAMES_SHOWN).map(shown).join(', ')}${more}, ` +
      `and it is not plain which is meant. ${ONE_COLUMN}`,
  );
}

export function cellOf(row: Line, { separator, names }: Table, column: number, file: string): Word {
  const cells = rowOf(row, separator);
  // With spaces between them, an empty cell cannot be seen, and would shift the others.
  if (cells.length > names.length || (separator === ' ' && cells.length < names.length)) {
    throw new InputError(
      `${file}, line ${row.line}: ${shown(row.text)} does not have the header's ` +
        `${names.length} columns. ${ONE_COLUMN}`,
    );
  }
  const text = cells.at(column);
  if (text) return { line: row.line, text };
  throw new InputError(`${file}, line ${row.line}: the column ${shown(names[column])} is empty.`);
}
