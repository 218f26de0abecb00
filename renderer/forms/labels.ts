import type { z } from 'zod';
import { RADIAL_UNITS, type UnitName } from '../../gpu/diffraction/units.js';
import { FLAG_IN_TEXT, keyOfFlag } from '../../main/common/errors.js';
import { infoOf } from '../../main/jobs/fields.js';
import { isJobName, jobKind } from '../../main/jobs/kinds.js';
import { wordsOf } from '../format.js';

function fieldOf(kind: string, key: string): z.ZodType | undefined {
  return isJobName(kind) ? (jobKind(kind).schema.shape[key] as z.ZodType | undefined) : undefined;
}

/** What the form calls an option. A run from another release may have others. */
export function labelOf(kind: string, key: string): string {
  const type = fieldOf(kind, key);
  return type ? infoOf(type).label : wordsOf(key);
}

/** `q_nm^-1` is "q (nm⁻¹)". Any other choice stays as it is. */
export function unitWords(choice: string): string {
  if (!Object.hasOwn(RADIAL_UNITS, choice)) return choice;
  const { symbol, unitSymbol } = RADIAL_UNITS[choice as UnitName];
  return `${symbol} (${unitSymbol})`;
}

export function listed(words: readonly string[]): string {
  return new Intl.ListFormat('en-GB').format(words);
}

export function labelsOf(kind: string, keys: readonly string[]): string {
  return listed(keys.map((key) => `“${labelOf(kind, key)}”`));
}

/** A job's error or notice, with the form's labels in place of the command's flags. */
export function withLabels(kind: string, text: string): string {
  return text.replace(FLAG_IN_TEXT, (whole: string, negation?: string, words?: string) => {
    const type = words === undefined ? undefined : fieldOf(kind, keyOfFlag(words));
    return type ? `“${infoOf(type).label}”${negation ? ' off' : ''}` : whole;
  });
}
