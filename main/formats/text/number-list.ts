// A list of numbers in a text file: one a line, all on one line, in brackets, or a table's column.
import { InputError } from '../../common/errors.js';
import { checkCount, MAX_FRAMES } from '../../common/limits.js';
import { readText } from '../../io/read-text.js';
import { BlankLines } from './blank-lines.js';
import { bracketedAt } from './brackets.js';
import {
  cellOf,
  chooseColumn,
  isNumberedHeader,
  isOneName,
  isSpoiltValue,
  isUnitsRow,
  tableAt,
  type ListKind,
  type Table,
} from './columns.js';
import { Commas, COULD_BE_TABLE } from './commas.js';
import {
  isFigures,
  linesOf,
  ONE_COLUMN,
  plainSpelling,
  shown,
  valueOf,
  type Line,
  type Word,
} from './words.js';

export { parseDecimal, plainSpelling } from './words.js';

const ADD_HEADER =
  'The file is ambiguous: put a header above the numbers, such as "frame,value" for two columns ' +
  'or "value" for one column.';
/** Comes along when a list is copied from a chat or a logbook. */
const CODE_FENCE = /^```\w*$/gm;
const ONE_QUOTED_CELL = /^\s*"[^"]*"[\s,;]*$/;

export interface ListOptions {
  /** Decides between the columns of a table. */
  readonly wanted?: ListKind;
  /** Is told which column was taken, and what could have been read otherwise. */
  readonly notice?: (text: string) => void;
}

/** A line that is no comment, and the comment just above it. */
interface Entry extends Line {
  readonly comment?: Line;
}

function* entriesOf(whole: string): Generator<Entry> {
  let comment: Line | undefined;
  for (const line of linesOf(whole)) {
    if (line.text !== '') yield comment ? { ...line, comment } : line;
    comment = line.text === '' ? line : undefined;
  }
}

function* wordsOf({ line, text }: Word): Generator<Word> {
  const words = /[\s;]/.test(text) ? /[^\s;]+/g : /[^,]*,|[^,]+/g;
  for (const [word] of text.matchAll(words)) yield { line, text: word.replace(/,$/, '') };
}

function* joined<Item>(...parts: readonly Iterable<Item>[]): Generator<Item> {
  for (const part of parts) yield* part;
}

/** Passes the rows on, and tells of blank lines between them once all are read. */
function* tellingOfBlanks(
  rows: Iterable<Entry>,
  name: string,
  { notice }: ListOptions,
): Generator<Entry> {
  const blanks = new BlankLines();
  for (const row of rows) {
    blanks.add(row.line, row.comment !== undefined);
    yield row;
  }
  const text = blanks.notice(name);
  if (text !== undefined) notice?.(text);
}

function valuesOf(
  words: Iterable<Word>,
  name: string,
  isOneColumn: boolean,
  { wanted, notice }: ListOptions = {},
): number[] {
  const values: number[] = [];
  const commas = new Commas();
  let withComma: Word | undefined;
  for (const word of words) {
    checkCount(name, values.push(valueOf(word, name)), 'values', MAX_FRAMES);
    commas.add(word.text);
    if (word.text.includes(',')) withComma ??= word;
  }
  const doubt = commas.doubt('', isOneColumn);
  if (!withComma) return values;
  const subject = `${name}, line ${withComma.line}: ${shown(withComma.text)}`;
  if (doubt) {
    const remedy = doubt === COULD_BE_TABLE ? ADD_HEADER : ONE_COLUMN;
    throw new InputError(`${subject} ${doubt}. ${remedy}`);
  }
  if (!isOneColumn && commas.couldBePairs(wanted === 'angles')) {
    notice?.(
      `${subject} is read as ${values[0]}, with a decimal comma, but every line could also be ` +
        `two columns. ${ADD_HEADER}`,
    );
  }
  return values;
}

function columnOf(
  table: Table,
  rows: Iterable<Line>,
  name: string,
  { wanted, notice }: ListOptions,
): number[] {
  const column = chooseColumn(table, name, wanted);
  function* cells(): Generator<Word> {
    for (const row of rows) yield cellOf(row, table, column, name);
  }
  const values = valuesOf(cells(), name, true);
  notice?.(`${name} has ${table.names.length} columns; ${shown(table.names[column])} is used.`);
  return values;
}

/** The numbers after any title lines. `name` is for messages. */
export function parseNumberList(text: string, name: string, options: ListOptions = {}): number[] {
  const whole = plainSpelling(text).replace(CODE_FENCE, '');
  const entries = entriesOf(whole);
  const next = (): Entry | undefined => entries.next().value as Entry | undefined;
  let title: Line | undefined;
  for (let first = next(), second = next(); first; [first, second] = [second, next()]) {
    const items = bracketedAt(whole, first, name);
    if (items) return valuesOf(items, name, true);

    const lines = joined(second ? [first, second] : [first], entries);
    const rows = tellingOfBlanks(lines, name, options);
    const headings = [title, first.comment].filter((heading) => heading !== undefined);
    for (const heading of headings) {
      const table = tableAt(heading, first, !second);
      if (table) return columnOf(table, rows, name, options);
    }
    const isValue = isFigures(first.text) || (title && isSpoiltValue(title, first));
    if (isValue && !isNumberedHeader(first, second)) {
      const isOneColumn = headings.some(isOneName) || ONE_QUOTED_CELL.test(first.raw);
      return valuesOf(second ? rows : wordsOf(first), name, isOneColumn, options);
    }
    if (!title || !isUnitsRow(title, first)) title = first;
  }
  const last = title ? ` (its last line is ${shown(title.text)})` : '';
  throw new InputError(`${name} holds no list of numbers${last}. ${ONE_COLUMN}`);
}

export async function readNumberList(path: string, options?: ListOptions): Promise<number[]> {
  return parseNumberList(await readText(path), path, options);
}
