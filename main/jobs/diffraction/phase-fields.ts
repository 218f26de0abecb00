import type * as z from 'zod';
import { calibrantNamed, CALIBRANT_NAMES } from '../../common/calibrant-names.js';
import { field, text, type Description } from '../fields.js';

/** A built-in calibrant, or a file. */
export function phaseField(description: Description): z.ZodType<string> {
  const value = [...CALIBRANT_NAMES, 'FILE'].join('|');
  return field(text(), {
    value,
    ...description,
    suggestions: CALIBRANT_NAMES,
    isPath: (given) => !calibrantNamed(given),
  });
}
