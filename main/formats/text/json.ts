import { parse, type ParseError } from 'jsonc-parser';
import { InputError } from '../../common/errors.js';
import { readText } from '../../io/read-text.js';

const MAX_JSON_MIB = 4;

/** Slips of the hand or of an editor, tried on the line where the parser stopped. */
const SLIPS: readonly [RegExp, string][] = [
  [/[“”„‘’]|^[^"]*'/, 'Use straight double quotes.'],
  [/:\s*-?\d+,\d/, 'Write numbers with a decimal point.'],
  [/"[a-z]:\\[^\\]|\\[^"\\/bfnrtu]/i, 'Write each backslash twice, or use forward slashes.'],
  [/(^|\s)(\/\/|\/\*|#)/, 'JSON has no comments.'],
  [/:\s*(True|False|None|TRUE|FALSE)\b/, 'Write true, false and null in lower case.'],
  [/^\s*[}\]]|,\s*[}\]]/, 'No comma may follow the last entry.'],
];

/** V8 names the place of some faults only. */
function placeOfFault(text: string): number {
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: true });
  return errors.at(0)?.offset ?? 0;
}

/** `name` is for messages, which give the line and the likely remedy. */
export function parseJson(text: string, name: string): unknown {
  // Otherwise a path with an accent would be that of a file that does not exist.
  if (text.includes('\ufffd')) throw new InputError(`${name} is not in UTF-8. Save it as that.`);
  if (text.trim() === '') throw new InputError(`${name} is empty.`);
  try {
    return JSON.parse(text);
  } catch {
    const place = placeOfFault(text);
    if (place >= text.trimEnd().length)
      throw new InputError(`${name} is not JSON: it ends too soon.`);
    const before = text.slice(0, place).split(/\r\n|\r|\n/);
    const after = text.slice(place, place + 40).split(/[\r\n]/)[0];
    const line = before[before.length - 1].slice(-40) + after;
    const remedy = SLIPS.find(([slip]) => slip.test(line))?.[1] ?? '';
    const cause = `${name} is not JSON at line ${before.length}, near \`${line.trim()}\`.`;
    throw new InputError(`${cause} ${remedy}`.trimEnd());
  }
}

/** A file that a user wrote or edited. */
export async function readJson(path: string): Promise<unknown> {
  return parseJson(await readText(path, MAX_JSON_MIB), path);
}
