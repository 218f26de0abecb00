// A list as Python, NumPy or JSON print it: `[1.0, 2.0]`, `[1. 2.]`, `array([1, 2])` or `(1, 2)`.
import { InputError } from '../../common/errors.js';
import { ONE_COLUMN, type Line, type Word } from './words.js';

/** It may be assigned to a name, and be the argument of a call. */
const OPENING = /^\s*(?:\w+\s*=\s*)?(?:(?:\w+\.)?(?:array|tensor)\()?(?=[[(])/;
const FIRST_VALUE = /^[[(\s]+(?:$|["']?[+-]?(?:\.?\d|(?:nan|inf|infinity|n\/a|null|none)\b|np\.))/i;
/** Such as NumPy's `dtype=float32` and `shape=(9,)`. */
const KEYWORDS = /^,\s*\w+=[^[\]]*\)$/;
/** NumPy 2 prints a list of its numbers as `[np.float64(1.5)]`. */
const SCALAR = /\b(?:np|numpy)\.\w+\(([^()]*)\)/g;
const SEVERAL_NUMBERS = /^[[(\s]+[+-]?[\d.]+(e[+-]?\d+)?[,\s]+[+-]?[\d.]/i;
/** As in `[0,5, 1,5]`. */
const DECIMAL_COMMAS = /^[[(]\s*[+-]?\d+,\d+,\s+[+-]?\d+,\d/;

/** Where the bracket that opens a text is closed, or -1. */
function closingOf(text: string): number {
  let depth = 0;
  for (const { 0: bracket, index } of text.matchAll(/[[\]()]/g)) {
    depth += '[('.includes(bracket) ? 1 : -1;
    if (depth === 0) return index;
  }
  return -1;
}

/** An array of one row or one column is a list too. */
function checkShape(list: string, count: number, name: string): void {
  const rows = list.match(/[[(][^[\]()]*[\])]/g)?.length ?? 1;
  if (rows === 1 || rows === count) return;
  throw new InputError(`${name} holds a table of ${rows} rows, not a list. ${ONE_COLUMN}`);
}

/** If there are any commas, only they separate, so that `[0,5 1,5]` is not four numbers. */
function* itemsOf(list: string, firstLine: number, name: string): Generator<Word> {
  const items = list.includes(',') ? /\n|[^\s,[\]()][^\n,[\]()]*/g : /\n|[^\s[\]()]+/g;
  let line = firstLine;
  let count = 0;
  for (const [item] of list.matchAll(items)) {
    if (item === '\n') {
      line++;
      continue;
    }
    count++;
    yield { line, text: item.replace(/["']/g, '').trim() };
  }
  if (count === 0) throw new InputError(`${name} holds an empty list.`);
  checkShape(list, count, name);
}

/** The items of a list in brackets, if one begins on this line and the text ends with it. */
export function bracketedAt(whole: string, first: Line, name: string): Iterable<Word> | undefined {
  const opening = OPENING.exec(first.raw)?.[0];
  if (opening === undefined || !FIRST_VALUE.test(first.raw.slice(opening.length))) return undefined;
  const rest = whole
    .slice(first.start + opening.length)
    .replace(/\r\n?/g, '\n')
    .replace(/#.*/g, '')
    .replace(SCALAR, '$1');
  const closing = closingOf(rest);
  const refusal = (cause: string): InputError =>
    new InputError(`${name}, line ${first.line}: ${cause}`);
  if (closing < 0) throw refusal('its bracket is never closed. The list may be cut short.');

  const list = rest.slice(0, closing + 1);
  const after = rest.slice(closing + 1).trim();
  if (!/^\)?[,;]?$/.test(after) && !KEYWORDS.test(after)) {
    // A title may begin with a bracket, as in `[2024-03-01] scan`.
    if (!SEVERAL_NUMBERS.test(list)) return undefined;
    throw refusal(`more follows the list in brackets. ${ONE_COLUMN}`);
  }
  if (list.includes('...')) {
    throw refusal(
      'NumPy has abbreviated this list with "...", so most values are missing. ' +
        'Save the array with numpy.savetxt or numpy.save.',
    );
  }
  if (DECIMAL_COMMAS.test(list)) {
    throw refusal(`its commas could be decimal signs or separators. ${ONE_COLUMN}`);
  }
  if (/,\s*,/.test(list)) throw refusal('a value is missing between two commas.');
  return itemsOf(list, first.line, name);
}
