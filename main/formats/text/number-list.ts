import { InputError } from '../../common/errors.js';
import { checkCount, MAX_FRAMES } from '../../common/limits.js';
import { readText } from '../../io/read-text.js';
import { Commas } from './commas.js';
const ONE_COLUMN = 'Save it as one column of plain numbers, with decimal points.';
const NUMBER = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i;
const ONLY_FIGURES = /^[+-]?[.,]?\d[\d\s.,;e+-]*$/i;
/** What a program or a spreadsheet puts in a number's place, and so is no title or comment. */
const SPOILT_NUMBER =
  /^([+-]?(nan|inf|infinity)|n\/?a|null|none|#N\/A|#[A-Z/0]+[!?]|\([\d.,]+\)|[+-]?\d+[.,]\d+ ?[a-z%]+)$/i;

/** With a decimal point or comma; NaN if the text is anything else. */
export function parseDecimal(text: string): number {
  return NUMBER.test(text) ? Number(text.replace(',', '.')) : NaN;
}

/** Without the typographic signs, spaces and digits of word processors. */
export function plainSpelling(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/[\u2212\u2013]/g, '-')
    .replace(/[“”]/g, '"');
}

/** A line, or one of the numbers on a line. */
interface Word {
  readonly line: number;
  readonly text: string;
}

function withoutSeparators(text: string): string {
  let end = text.length;
  while (end > 0 && /[\s;,]/.test(text[end - 1])) end--;
  return text.slice(0, end).replace(/^[\s;]+/, '');
}

/** Made one at a time, since a list may have millions. */
function* linesOf(whole: string): Generator<Word> {
  let line = 0;
  for (const [, raw] of whole.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    line++;
    const bare = withoutSeparators(raw.replace(/["'°]/g, ''));
    const text = SPOILT_NUMBER.test(bare) ? bare : withoutSeparators(bare.split('#', 1)[0]);
    if (text !== '') yield { line, text };
  }
}

function* wordsOf({ line, text }: Word): Generator<Word> {
  const words = /[\s;]/.test(text) ? /[^\s;]+/g : /[^,]*,|[^,]+/g;
  for (const [word] of text.matchAll(words)) yield { line, text: word.replace(/,$/, '') };
}

function shown({ text }: Word): string {
  return JSON.stringify(text.slice(0, 40));
}

function valueOf(word: Word, name: string): number {
  const value = parseDecimal(word.text);
  if (Number.isFinite(value)) return value;
  const remedy = /[\s;,]/.test(word.text) ? ` ${ONE_COLUMN}` : '';
  throw new InputError(
    `${name}, line ${word.line}: expected one number, found ${shown(word)}.${remedy}`,
  );
}

/** Numbers, one a line or all on one line, after any title lines. `name` is for messages. */
export function parseNumberList(text: string, name: string): number[] {
  const lines = linesOf(plainSpelling(text));
  const next = (): Word | undefined => lines.next().value as Word | undefined;
  let heading: Word | undefined;
  let first = next();
  while (first && !ONLY_FIGURES.test(first.text) && !SPOILT_NUMBER.test(first.text)) {
    [heading, first] = [first, next()];
  }
  if (!first) {
    const last = heading ? ` (its last line is ${shown(heading)})` : '';
    throw new InputError(`${name} holds no list of numbers${last}. ${ONE_COLUMN}`);
  }

  const second = next();
  const values: number[] = [];
  const commas = new Commas();
  let withComma: Word | undefined;
  for (const words of second ? [[first, second], lines] : [wordsOf(first)]) {
    for (const word of words) {
      checkCount(name, values.push(valueOf(word, name)), 'values', MAX_FRAMES);
      commas.add(word.text);
      if (word.text.includes(',')) withComma ??= word;
    }
  }
  const doubt = commas.doubt(heading?.text ?? '');
  if (!withComma || !doubt) return values;
  throw new InputError(
    `${name}, line ${withComma.line}: ${shown(withComma)} ${doubt}. ${ONE_COLUMN}`,
  );
}

export async function readNumberList(path: string): Promise<number[]> {
  return parseNumberList(await readText(path), path);
}
