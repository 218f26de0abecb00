// What becomes of the options that describe one file when the next is opened.
import type { Signal } from '@preact/signals';
import type { Role } from '../../main/jobs/fields.js';
import { jobKind, type JobName } from '../../main/jobs/kinds.js';
import { keysWith, SET_UP } from '../../main/jobs/roles.js';
import { fileName } from '../format.js';
import { message, say, type Params } from '../state.js';
import { labelsOf } from './labels.js';
import { change } from './values.js';

/** Those of a form's values that are set, and have one of the roles. */
export function valuesWith(kind: JobName, values: Params, roles: readonly Role[]): Params {
  const keys = keysWith(jobKind(kind), roles).filter((key) => values[key] !== undefined);
  return Object.fromEntries(keys.map((key) => [key, values[key]]));
}

/** Files of a series share a folder, and their names differ in the last number at most. */
export function isSameSeries(one: string, other: string): boolean {
  const pattern = (path: string): string => path.replace(/\d+(?=[^\d/\\]*(\.\w+)?$)/, '#');
  return pattern(one) === pattern(other);
}

/** Says what has become of the earlier file's set-up, and offers back what the form no longer has. */
export function tellOfSetUp(kind: JobName, form: Signal<Params>, before: Params): void {
  const earlier: unknown = [before.input].flat()[0];
  if (typeof earlier !== 'string') return;
  const setUp = Object.entries(valuesWith(kind, before, SET_UP));
  const left = Object.fromEntries(setUp.filter(([key]) => form.value[key] === undefined));
  if (setUp.some(([key, value]) => form.value[key] === value))
    say('The set-up of the series is kept.');
  if (Object.keys(left).length === 0) return;
  const { input } = form.value;
  const use = (): void => void (form.value.input === input && change(form, left));
  message.value = {
    text: `Not taken over from ${fileName(earlier)}: ${labelsOf(kind, Object.keys(left))}.`,
    isError: false,
    actions: [{ label: 'Use here too', run: use }],
  };
}
