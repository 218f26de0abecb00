import { readFile, stat } from 'node:fs/promises';
import { InputError } from '../../gpu/core/errors.js';
import { naming } from './file-errors.js';

const MAX_TEXT_BYTES = 2 ** 26;
const NUMBER = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i;

/** A small text file in UTF-8, or in UTF-16 with a byte-order mark as Windows saves it. */
export async function readText(path: string): Promise<string> {
  if ((await naming('read', path, stat(path))).size > MAX_TEXT_BYTES) {
    throw new InputError(`${path} is too large to be the text file that is expected here.`);
  }
  const bytes = await naming('read', path, readFile(path));
  const marks: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };
  return new TextDecoder(marks[bytes.toString('hex', 0, 2)] ?? 'utf-8').decode(bytes);
}

/** With a decimal point or comma; NaN if the text is anything else. */
export function parseDecimal(text: string): number {
  return NUMBER.test(text) ? Number(text.replace(',', '.')) : NaN;
}

interface Line {
  readonly number: number;
  readonly text: string;
}

function meaningfulLines(text: string): Line[] {
  return text
    .normalize('NFKC')
    .split(/\r\n|\r|\n/)
    .map((line, index) => ({
      number: index + 1,
      text: line
        .replace(/#.*|["'°]/g, '')
        .replaceAll('\u2212', '-')
        .replace(/^[\s;]+|[\s;,]+$/g, ''),
    }))
    .filter((line) => line.text !== '');
}

/** Lines such as "0,0", "1,2", "2,4" may be a numbered table just as well as decimal commas. */
function looksNumbered(lines: readonly Line[]): boolean {
  const fields = lines.map(({ text }) => /^(\d+),(\d+)$/.exec(text));
  const first = Number(fields[0]?.[1]);
  const counts = fields.every((match, index) => Number(match?.[1]) === first + index);
  return counts && new Set(fields.map((match) => match?.[2])).size > 1;
}

function splitOnlyLine({ number, text }: Line): Line[] {
  const words = text.split(/\s*;\s*|,?\s+/);
  return (words.length > 1 ? words : text.split(',')).map((word) => ({ number, text: word }));
}

/** Numbers, one a line or all on one line, after any title lines. `name` is for messages. */
export function parseNumberList(text: string, name: string): number[] {
  const lines = meaningfulLines(text);
  const start = lines.findIndex((line) => /^[+-]?[.,]?\d[\d\s.,;e+-]*$/i.test(line.text));
  if (start < 0)
    throw new InputError(`${name} holds no list of numbers. It should have one column.`);
  const data = lines.slice(start);
  if (looksNumbered(data)) {
    throw new InputError(
      `${name} could be two columns or numbers with decimal commas. ` +
        'Save it as one column with decimal points.',
    );
  }
  return (data.length === 1 ? splitOnlyLine(data[0]) : data).map((line) => {
    const value = parseDecimal(line.text);
    if (Number.isFinite(value)) return value;
    const shown = JSON.stringify(line.text.slice(0, 40));
    throw new InputError(`${name}, line ${line.number}: expected one number, found ${shown}.`);
  });
}

export async function readNumberList(path: string): Promise<number[]> {
  return parseNumberList(await readText(path), path);
}
