// The operations of space groups, by their symbols or as a CIF file spells them out.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import {
  hall_symbol_entry,
  initSync,
  operations_from_number,
  type MoyoHallSymbolEntry,
} from '@spglib/moyo-wasm';
import type { Triple } from '../../../gpu/diffraction/crystal/cell.js';
import type { Operation } from '../../../gpu/diffraction/crystal/lines.js';

const SETTINGS = 530;
/** The names that had no e before 1992. */
const OLD_NAMES: Readonly<Record<string, string>> = {
  abm2: 'aem2',
  aba2: 'aea2',
  cmca: 'cmce',
  cmma: 'cmme',
  ccca: 'ccce',
};
const FIRST_CUBIC = 195;
const TERM = /([+-]?)(?:([xyz])|(\d*\.?\d+)(?:\/(\d+))?)/gy;

export type Setting = MoyoHallSymbolEntry;

let known: Setting[] | undefined;

function settings(): Setting[] {
  if (known) return known;
  const binary = createRequire(import.meta.url).resolve('@spglib/moyo-wasm/moyo_wasm_bg.wasm');
  initSync({ module: readFileSync(binary) });
  return (known = Array.from({ length: SETTINGS }, (_, place) => hall_symbol_entry(place + 1)));
}

function plain(symbol: string): string {
  return symbol.toLowerCase().replace(/[\s_()]/g, '');
}

function spellingsOf({ number, hm_short: short, hm_full: full }: Setting): string[] {
  const isMonoclinic = number >= 3 && number <= 15;
  const names = [isMonoclinic ? full.replace(/ 1\b/g, '') : short, full].map(plain);
  return number < FIRST_CUBIC ? names : [...names, ...names.map((name) => name.replace('-3', '3'))];
}

/** All that a Hermann-Mauguin symbol such as `P 21/n`, `Fd-3m:2` or `R -3 c H` may stand for. */
export function settingsNamed(symbol: string): Setting[] {
  const [, body = '', ending = ''] = /^(.+?)(:\s*\w+|[HRSZ])?$/.exec(symbol.trim()) ?? [];
  // ICSD writes S and Z for the first and the second origin.
  const choice = ending.replace(/:\s*/, '').toUpperCase().replace('S', '1').replace('Z', '2');
  const name = Object.hasOwn(OLD_NAMES, plain(body)) ? OLD_NAMES[plain(body)] : plain(body);
  return settings().filter(
    (own) => spellingsOf(own).includes(name) && own.setting.toUpperCase().startsWith(choice),
  );
}

export function settingsOfHall(symbol: string): Setting[] {
  const spaced = (text: string): string =>
    text
      .toLowerCase()
      .replaceAll('"', '=')
      .replace(/[\s_]+/g, ' ')
      .trim();
  return settings().filter((own) => spaced(own.hall_symbol) === spaced(symbol));
}

export function settingsNumbered(number: number): Setting[] {
  return settings().filter((own) => own.number === number);
}

export function operationsOf({ number, hall_number: value }: Setting): Operation[] {
  return operations_from_number(number, { type: 'HallNumber', value }, false).map(
    ({ rotation, translation }) => ({
      rows: [0, 1, 2].map((row): Triple => [rotation[row], rotation[row + 3], rotation[row + 6]]),
      shift: translation,
    }),
  );
}

/** From such as `-y, x-y, z+1/3`. Undefined if the text is no operation. */
export function parseOperation(text: string): Operation | undefined {
  const parts = text.toLowerCase().replace(/\s/g, '').split(',');
  if (parts.length !== 3) return undefined;
  const rows: [number, number, number][] = [];
  const shift: [number, number, number] = [0, 0, 0];
  for (const [axis, part] of parts.entries()) {
    const terms = [...part.matchAll(TERM)];
    if (terms.map(([whole]) => whole).join('') !== part) return undefined;
    rows.push([0, 0, 0]);
    for (const [, sign, letter, above, below = '1'] of terms) {
      const factor = sign === '-' ? -1 : 1;
      if (letter) rows[axis]['xyz'.indexOf(letter)] += factor;
      else shift[axis] += (factor * Number(above)) / Number(below);
    }
  }
  const isWhole = rows.every((row) => row.some(Boolean)) && shift.every(Number.isFinite);
  return isWhole ? { rows, shift } : undefined;
}
