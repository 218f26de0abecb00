// A crystal structure from a CIF file.
import {
  spacingsOf,
  volumeOf,
  type Cell,
  type Triple,
} from '../../../gpu/diffraction/crystal/cell.js';
import { isElement } from '../../../gpu/diffraction/crystal/form-factors.js';
import {
  imagesOf,
  type Atom,
  type Operation,
  type Structure,
} from '../../../gpu/diffraction/crystal/lines.js';
import { dot } from '../../common/least-squares.js';
import { InputError } from '../../common/errors.js';
import { parseDecimal } from '../text/number-list.js';
import { readBlocks, type Block } from './cif-syntax.js';
import {
  operationsOf,
  parseOperation,
  settingsNamed,
  settingsNumbered,
  settingsOfHall,
  type Setting,
} from './space-groups.js';

const MOST_ATOMS = 5000;
/** In Å. */
const LONGEST_EDGE = 1000;
const B_PER_U = 8 * Math.PI ** 2;
/** Planes that no symmetry of a cell but its own takes to an equal spacing. */
const PROBES: readonly Triple[] = [
  [1, 2, 3],
  [3, 1, 1],
  [1, 0, 2],
];

function itemOf(items: Block, ...names: string[]): (string | undefined)[] | undefined {
  return names.map((name) => items.get(name)).find((values) => values?.some(Boolean));
}

/** Without its uncertainty, as in `5.4116(2)`. */
function numberOf(text: string | undefined, what: string, file: string, usual?: number): number {
  const value = text === undefined ? usual : parseDecimal(text.replace(/\(\d*\)$/, ''));
  if (value !== undefined && Number.isFinite(value)) return value;
  throw new InputError(
    text === undefined
      ? `${file} gives no ${what}.`
      : `${file}: ${what} must be a number, not ${JSON.stringify(text.slice(0, 40))}.`,
  );
}

function cellOf(items: Block, file: string): Cell {
  const read = (name: string, usual?: number): number =>
    numberOf(items.get(name)?.[0], name, file, usual);
  const [a, b, c] = ['a', 'b', 'c'].map((edge) => read(`_cell_length_${edge}`));
  const [alpha, beta, gamma] = ['alpha', 'beta', 'gamma'].map((own) =>
    read(`_cell_angle_${own}`, 90),
  );
  const cell: Cell = { lengths: [a, b, c], angles: [alpha, beta, gamma] };
  const areLengths = cell.lengths.every((length) => length >= 1 && length <= LONGEST_EDGE);
  if (areLengths && volumeOf(cell) > 0.01 * a * b * c) return cell;
  throw new InputError(
    `${file} has no possible cell: ${cell.lengths.join(', ')} Å and ${cell.angles.join(', ')} degrees.`,
  );
}

/** Types are such as `Ce4+`, and labels such as `O1`, `CA2` or `Wat`. The formula says whether `OS1` is oxygen. */
function elementOf(word: string, file: string, formula: readonly string[]): string {
  const [, first = '', second = ''] =
    /^([a-z])([a-z]?)/i.exec(word.replace(/^(Wat|O[HW])/, 'O')) ?? [];
  const symbols = [
    first.toUpperCase() + second.toLowerCase(),
    first.toUpperCase().replace('D', 'H'),
  ];
  const symbol = symbols.find((own) => formula.includes(own)) ?? symbols.find(isElement);
  if (symbol) return symbol;
  throw new InputError(
    `${file}: the atom ${JSON.stringify(word.slice(0, 20))} is of no known element.`,
  );
}

function atomsOf(items: Block, file: string): Atom[] {
  const names = itemOf(items, '_atom_site_type_symbol', '_atom_site_label') ?? [];
  if (names.length > MOST_ATOMS) throw new InputError(`${file} has more than ${MOST_ATOMS} atoms.`);
  const formula = items.get('_chemical_formula_sum')?.[0]?.match(/[A-Z][a-z]?/g) ?? [];
  return names.map((name = '', row) => {
    const read = (key: string, usual?: number): number =>
      numberOf(items.get(`_atom_site_${key}`)?.[row], `_atom_site_${key} for ${name}`, file, usual);
    return {
      element: elementOf(name, file, formula),
      place: [read('fract_x'), read('fract_y'), read('fract_z')],
      occupancy: read('occupancy', 1),
      displacement: read('b_iso_or_equiv', B_PER_U * read('u_iso_or_equiv', 0)),
    };
  });
}

function suits(cell: Cell, operations: readonly Operation[]): boolean {
  const spacingOf = spacingsOf(cell);
  return operations.every(({ rows }) =>
    PROBES.every((indices) => {
      const [h, k, l] = [0, 1, 2].map((axis) =>
        dot(
          indices,
          rows.map((row) => row[axis]),
        ),
      );
      return Math.abs(spacingOf(h, k, l) / spacingOf(...indices) - 1) < 2e-3;
    }),
  );
}

function namedSettings(items: Block, file: string): [string, Setting[]] {
  const [hall, symbol, number] = [
    ['_space_group_name_hall', '_symmetry_space_group_name_hall'],
    ['_space_group_name_h-m_alt', '_symmetry_space_group_name_h-m'],
    ['_space_group_it_number', '_symmetry_int_tables_number'],
  ].map((names) => itemOf(items, ...names)?.[0]);
  const byHall = hall === undefined ? [] : settingsOfHall(hall);
  if (hall !== undefined && byHall.length > 0) return [hall, byHall];
  if (symbol !== undefined) return [symbol, settingsNamed(symbol)];
  if (number !== undefined) return [number, settingsNumbered(Number(number))];
  throw new InputError(`${file} gives neither a space group nor symmetry operations.`);
}

/** Of a group's settings, the cell and the sites' multiplicities must leave one. */
function operationsOfGroup(items: Block, cell: Cell, atoms: Atom[], file: string): Operation[] {
  const [name, named] = namedSettings(items, file);
  const code = itemOf(items, '_space_group_it_coordinate_system_code')?.[0]?.toUpperCase();
  const coded = named.filter(({ setting }) => setting.toUpperCase() === code);
  const settings = coded.length > 0 ? coded : named;
  if (settings.length === 0) {
    throw new InputError(
      `${file} lists no symmetry operations, and its space group "${name}" is not known.`,
    );
  }
  const stated = itemOf(
    items,
    '_atom_site_symmetry_multiplicity',
    '_atom_site_site_symmetry_multiplicity',
  );
  const hasMultiplicities = (operations: Operation[]): boolean =>
    atoms.every(({ place }, row) => {
      const count = stated?.[row];
      return count === undefined || imagesOf({ cell, operations }, place).length === Number(count);
    });
  const fitting = settings
    .map((setting) => ({ setting, operations: operationsOf(setting) }))
    .filter(({ operations }) => suits(cell, operations));
  if (fitting.length === 0)
    throw new InputError(`The cell of ${file} does not suit its space group "${name}".`);
  const left =
    fitting.length > 1
      ? fitting.filter(({ operations }) => hasMultiplicities(operations))
      : fitting;
  const different = new Set(left.map(({ setting }) => setting.hall_symbol));
  const differInOrigin = left.every(({ setting }) => /^[12]$/.test(setting.setting));
  if (left.length > 0 && (different.size === 1 || (differInOrigin && atoms.length === 0)))
    return left[0].operations;
  const names = fitting.map(({ setting }) =>
    `${setting.hm_full}:${setting.setting}`.replaceAll('_', ''),
  );
  throw new InputError(
    `${file} lists no symmetry operations, and "${name}" has several settings. Name one in the file: ${names.join(', ')}.`,
  );
}

function listedOperations(items: Block, file: string): Operation[] | undefined {
  const texts = itemOf(items, '_space_group_symop_operation_xyz', '_symmetry_equiv_pos_as_xyz');
  return texts?.map((text = '') => {
    const operation = parseOperation(text);
    if (operation) return operation;
    throw new InputError(`${file}: ${JSON.stringify(text.slice(0, 40))} is no symmetry operation.`);
  });
}

/** `file` is for messages. */
export function parseCif(text: string, file: string): Structure {
  const blocks = readBlocks(text, file).filter(({ items }) => itemOf(items, '_cell_length_a'));
  if (blocks.length === 0) throw new InputError(`${file} gives no _cell_length_a.`);
  if (blocks.length > 1) {
    const titles = blocks.slice(0, 4).map(({ title }) => title);
    throw new InputError(
      `${file} has ${blocks.length} structures (${titles.join(', ')}). Save the one that you want in a file of its own.`,
    );
  }
  const [{ items }] = blocks;
  const [cell, atoms] = [cellOf(items, file), atomsOf(items, file)];
  const operations = listedOperations(items, file) ?? operationsOfGroup(items, cell, atoms, file);
  if (suits(cell, operations)) return { cell, operations, atoms };
  throw new InputError(`The cell of ${file} does not suit its symmetry operations.`);
}
