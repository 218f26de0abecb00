// JCPDS files as high-pressure programs keep them: with keywords, and in the two older forms by lines.
import { spacingsOf, volumeOf, type Cell } from '../../../gpu/diffraction/crystal/cell.js';
import type { EquationOfState } from '../../../gpu/diffraction/crystal/compression.js';
import type { Line } from '../../../gpu/diffraction/crystal/lines.js';
import { InputError } from '../../common/errors.js';
import { parseDecimal } from '../text/number-list.js';
import { phaseOfLines, type Phase } from './phase.js';

/** The figures that each system gives, in their order. The older files count the first six from 1. */
const SYSTEMS: Readonly<Record<string, readonly string[]>> = {
  cubic: ['a'],
  hexagonal: ['a', 'c'],
  tetragonal: ['a', 'c'],
  orthorhombic: ['a', 'b', 'c'],
  monoclinic: ['a', 'b', 'c', 'beta'],
  triclinic: ['a', 'b', 'c', 'alpha', 'beta', 'gamma'],
  trigonal: ['a', 'c'],
  rhombohedral: ['a', 'alpha'],
};

/** Commas part the numbers, unless they lie between digits on a line that spaces part. */
function numbersIn(text: string): number[] {
  const bare = text.trim().replace(/[,;]+$/, '');
  const hasDecimalCommas = /\s/.test(bare) ? !bare.includes('.') : /^[^,.]*,[^,.]*$/.test(bare);
  return bare.split(hasDecimalCommas ? /,?[\s;]+/ : /[\s,;]+/).map(parseDecimal);
}

function lineOf(text: string, file: string): Required<Line> {
  const numbers = numbersIn(text).slice(0, 5);
  const [spacing, intensity, h, k, l] = numbers;
  const isSound = numbers.length === 5 && spacing > 0 && intensity >= 0;
  if (isSound && [h, k, l].every(Number.isInteger))
    return { spacing, intensity, indices: [h, k, l] };
  throw new InputError(
    `${file}: a line must be d, intensity, h, k and l, not ${JSON.stringify(text.trim().slice(0, 50))}.`,
  );
}

function cellOf(
  system: string,
  figureOf: (name: string) => number | undefined,
  file: string,
): Cell {
  const hasHexagonalAxes = (figureOf('alpha') ?? 90) === 90 && figureOf('c') !== undefined;
  if (system === 'rhombohedral' && hasHexagonalAxes) system = 'trigonal';
  if (!Object.hasOwn(SYSTEMS, system))
    throw new InputError(`${file}: the symmetry "${system}" is not known.`);
  const given = new Map(SYSTEMS[system].map((name) => [name, figureOf(name) ?? NaN]));
  const lacking = [...given].find(([, value]) => !(value > 0));
  if (lacking)
    throw new InputError(`${file} is ${system}, and gives no ${lacking[0].toUpperCase()}.`);
  const a = given.get('a') as number;
  const angle = system === 'rhombohedral' ? (given.get('alpha') as number) : 90;
  const gamma = system === 'hexagonal' || system === 'trigonal' ? 120 : angle;
  const cell: Cell = {
    lengths: [a, given.get('b') ?? a, given.get('c') ?? a],
    angles: [given.get('alpha') ?? angle, given.get('beta') ?? angle, given.get('gamma') ?? gamma],
  };
  if (volumeOf(cell) > 0) return cell;
  throw new InputError(
    `${file} has no possible cell: its angles are ${cell.angles.join(', ')} degrees.`,
  );
}

/** With a cell, the spacings come from that and the indices: those that are listed are often rough. */
function phaseOf(
  file: string,
  texts: readonly string[],
  equation: EquationOfState,
  cell?: Cell,
): Phase {
  if (texts.length === 0) throw new InputError(`${file} lists no lines.`);
  const spacingOf = cell && spacingsOf(cell);
  const lines = texts
    .map((text) => lineOf(text, file))
    .map((line) =>
      spacingOf && line.indices.some(Boolean)
        ? { ...line, spacing: spacingOf(...line.indices) }
        : line,
    );
  return { ...phaseOfLines(file, lines), cell, equation };
}

function byKeywords(lines: readonly string[], file: string): Phase {
  const entries = lines.flatMap((line) => {
    const [, key, value] = /^\s*(\w+)\s*:(.*)$/.exec(line) ?? [];
    return key ? [[key.toLowerCase(), value.trim()] as const] : [];
  });
  const values = new Map(entries);
  const figureOf = (key: string): number | undefined => {
    const text = values.get(key);
    if (!text) return undefined;
    const [value] = numbersIn(text);
    if (Number.isFinite(value)) return value;
    throw new InputError(
      `${file}: ${key.toUpperCase()} must be a number, not ${JSON.stringify(text.slice(0, 40))}.`,
    );
  };
  const figuresOf = (...keys: string[]): EquationOfState => {
    const [modulus, modulusSlope, expansion] = keys.map(figureOf);
    return { modulus, modulusSlope, expansion };
  };
  // The figures of another equation would give a wrong volume in this one.
  const isOther = entries.some(
    ([key, value]) => key.startsWith('eos') && !/birch|^bm/i.test(value),
  );
  const equation = isOther
    ? {}
    : { ...figuresOf('k0', 'k0p', 'alphat'), perKelvin: figuresOf('dk0dt', 'dk0pdt', 'dalphadt') };
  const cell = cellOf(values.get('symmetry')?.toLowerCase() ?? '', figureOf, file);
  const listed = entries.filter(([key]) => key === 'dihkl').map(([, value]) => value);
  return phaseOf(file, listed, equation, cell);
}

/** A version, a title, the system with K0 and K0', the cell, the expansion, a heading and the lines. */
function ofVersionThree(lines: readonly string[], file: string): Phase {
  const [code, modulus, modulusSlope] = numbersIn(lines[2]);
  const system = code <= 6 ? Object.keys(SYSTEMS).at(code - 1) : undefined;
  const figures = numbersIn(lines[3]);
  const cell =
    system === undefined
      ? undefined
      : cellOf(system, (name) => figures[SYSTEMS[system].indexOf(name)], file);
  const expansion = numbersIn(lines[4])[0] || undefined;
  return phaseOf(
    file,
    lines.slice(6).filter((line) => line.trim()),
    { modulus, modulusSlope, expansion },
    cell,
  );
}

/** `file` is for messages. */
export function parseJcpds(text: string, file: string): Phase {
  const lines = text.trimStart().split(/\r\n|\r|\n/);
  if (/^\s*DIHKL\s*:/im.test(text)) return byKeywords(lines, file);
  if (/^[234]\s*$/.test(lines[0]) && lines.length > 6) return ofVersionThree(lines, file);
  // A title, the system with a, K0, K0' and c/a, a heading and the lines.
  const figures = numbersIn(lines.at(1) ?? '');
  if (figures.length < 4 || !figures.every(Number.isFinite))
    throw new InputError(`${file} is no JCPDS file: it has no DIHKL lines.`);
  const [, , modulus, modulusSlope] = figures;
  return phaseOf(
    file,
    lines.slice(3).filter((line) => line.trim()),
    { modulus, modulusSlope },
  );
}
