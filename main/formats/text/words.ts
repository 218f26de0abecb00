// The lines of a text file of numbers, and what counts as a number in them.
import { InputError } from '../../common/errors.js';

export const ONE_COLUMN = 'Save it as one column of plain numbers, with decimal points.';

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
export interface Word {
  readonly line: number;
  readonly text: string;
}

/** Its `text` is without quotes, comment and outer separators, and so may be empty. */
export interface Line extends Word {
  readonly raw: string;
  /** Where it begins in the whole text. */
  readonly start: number;
}

function withoutSeparators(text: string): string {
  let end = text.length;
  while (end > 0 && /[\s;,]/.test(text[end - 1])) end--;
  return text.slice(0, end).replace(/^[\s;]+/, '');
}

/** Made one at a time, since a list may have millions. */
export function* linesOf(whole: string): Generator<Line> {
  let line = 0;
  for (const { 1: raw, index: start } of whole.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    line++;
    const bare = withoutSeparators(raw.replace(/["'°]/g, ''));
    const text = SPOILT_NUMBER.test(bare) ? bare : withoutSeparators(bare.split('#', 1)[0]);
    if (bare !== '') yield { line, text, raw, start };
  }
}

/** Whether a text is meant as numbers, and not as a title. */
export function isFigures(text: string): boolean {
  return ONLY_FIGURES.test(text) || SPOILT_NUMBER.test(text);
}

export function shown(text: string): string {
  return JSON.stringify(text.slice(0, 40));
}

export function valueOf({ line, text }: Word, name: string): number {
  const value = parseDecimal(text);
  if (Number.isFinite(value)) return value;
  const remedy = /[\s;,]/.test(text) ? ` ${ONE_COLUMN}` : '';
  throw new InputError(
    `${name}, line ${line}: expected one number, found ${shown(text)}.${remedy}`,
  );
}
