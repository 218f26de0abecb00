// A powder pattern as text: a line for each point, with its place, its intensity and perhaps its error.
import { RADIAL_UNITS, type UnitName } from '../../../gpu/diffraction/units.js';
import { InputError } from '../../common/errors.js';
import { parseDecimal, plainSpelling } from './number-list.js';

export const PATTERN_NAME = /\.(xye?|fxye|dat|chi|csv|txt)$/i;

const CENTIDEGREES = 100;
/** How other programs name a unit in a header. */
const UNIT_WORDS: readonly [RegExp, UnitName][] = [
  [/^BANK.*FXYE?\s*$|2-?theta.*deg/im, '2th_deg'],
  [/\bq \(1\/nm\)/i, 'q_nm^-1'],
  [/\bq \(1\/a(ngstrom)?\)/i, 'q_A^-1'],
];

export interface Point {
  readonly place: number;
  readonly intensity: number;
  /** NaN if the file gives none. */
  readonly sigma: number;
}

export interface Pattern {
  /** In rising order. */
  readonly points: readonly Point[];
  /** If the header states it. */
  readonly unit?: UnitName;
}

/** Commas part the cells only of a line that has nothing else to part them. */
function cellsOf(line: string): number[] {
  const bare = line
    .replace(/[#!].*/, '')
    .replace(/"/g, '')
    .trim()
    .replace(/[;,]+$/, '');
  const cells = /[\s;]/.test(bare) ? bare.split(/,?\s*;\s*|,?\s+/) : bare.split(',');
  const numbers = cells.map(parseDecimal);
  // Columns after the third, such as remarks, do not matter.
  return numbers.slice(0, 3);
}

function unitIn(header: string): UnitName | undefined {
  const words = header.split(/[\s"',]+/);
  const names = Object.keys(RADIAL_UNITS) as UnitName[];
  return (
    words.findLast((word): word is UnitName => names.includes(word as UnitName)) ??
    UNIT_WORDS.find(([pattern]) => pattern.test(header))?.[1]
  );
}

/** `name` is for messages. */
export function parsePattern(text: string, name: string): Pattern {
  const lines = plainSpelling(text).split('\n');
  const isPoint = (cells: readonly number[]): boolean =>
    cells.length >= 2 && cells.every(Number.isFinite);
  const first = lines.findIndex((line) => isPoint(cellsOf(line)));
  if (first < 0)
    throw new InputError(`${name} holds no pattern: no line has two or three numbers.`);
  const header = lines.slice(0, first).join('\n');
  const scale = /^BANK/m.test(header) ? 1 / CENTIDEGREES : 1;
  const columns = cellsOf(lines[first]).length;
  const points = lines.slice(first).flatMap((line, offset): Point[] => {
    if (/^[\s;,]*([#!'].*)?$/.test(line)) return [];
    const cells = cellsOf(line);
    if (isPoint(cells) && cells.length === columns) {
      return [{ place: scale * cells[0], intensity: cells[1], sigma: cells.at(2) ?? NaN }];
    }
    throw new InputError(
      `${name}, line ${first + offset + 1}: expected ${columns} numbers, found ${JSON.stringify(line.slice(0, 40))}.`,
    );
  });
  if (points[0].place > points[points.length - 1].place) points.reverse();
  if (points.some(({ place }, at) => at > 0 && place <= points[at - 1].place)) {
    throw new InputError(
      `${name} is not one pattern: its first column must only rise, or only fall.`,
    );
  }
  return { points, unit: unitIn(header) };
}
