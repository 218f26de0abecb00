import { InputError, messageOf } from '../../gpu/core/errors.js';
import { readText } from './number-list.js';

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

/** V8 names the place of some faults only, so this finds the shortest start that cannot go on. */
function placeOfFault(text: string): number {
  const couldGoOn = (length: number): boolean => {
    try {
      JSON.parse(text.slice(0, length));
      return true;
    } catch (error) {
      const [, position] = /at position (\d+)/.exec(messageOf(error)) ?? [];
      return Number(position) >= length || messageOf(error).startsWith('Unexpected end');
    }
  };
  let [sound, faulty] = [0, text.length + 1];
  while (faulty - sound > 1) {
    const middle = Math.floor((sound + faulty) / 2);
    if (couldGoOn(middle)) sound = middle;
    else faulty = middle;
  }
  return sound;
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
    if (place === text.length) throw new InputError(`${name} is not JSON: it ends too soon.`);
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
