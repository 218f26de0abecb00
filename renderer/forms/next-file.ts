// What becomes of the options that describe one file when the next is opened.
import type { Signal } from '@preact/signals';
import type { Role } from '../../main/jobs/fields.js';
import { jobKind, type JobName } from '../../main/jobs/kinds.js';
import { keysWith, SET_UP } from '../../main/jobs/roles.js';
import { fileName } from '../format.js';
import { message, type Params } from '../state.js';
import { labelOf } from './labels.js';
import { change } from './values.js';

/** Those of a form's values that are set, and have one of the roles. */
export function valuesWith(kind: JobName, values: Params, roles: readonly Role[]): Params {
  const keys = keysWith(jobKind(kind), roles).filter((key) => values[key] !== undefined);
  return Object.fromEntries(keys.map((key) => [key, values[key]]));
}

export function labelsOf(kind: JobName, values: Params): string {
  return new Intl.ListFormat('en-GB').format(
    Object.keys(values).map((key) => `“${labelOf(kind, key)}”`),
  );
}

/** Files of a series share a folder, and their names differ in the last number at most. */
export function isSameSeries(one: string, other: string): boolean {
  const pattern = (path: string): string => path.replace(/\d+(?=[^\d/\\]*(\.\w+)?$)/, '#');
  return pattern(one) === pattern(other);
}

/** Names the set-up of the file before that the form no longer has, and offers it back. */
export function offerSetUp(kind: JobName, form: Signal<Params>, before: Params): void {
  const left = Object.entries(valuesWith(kind, before, SET_UP));
  const setUp = Object.fromEntries(left.filter(([key]) => form.value[key] === undefined));
  const earlier: unknown = [before.input].flat()[0];
  if (typeof earlier !== 'string' || Object.keys(setUp).length === 0) return;
  const { input } = form.value;
  const use = (): void => void (form.value.input === input && change(form, setUp));
  message.value = {
    text: `Not taken over from ${fileName(earlier)}: ${labelsOf(kind, setUp)}.`,
    isError: false,
    actions: [{ label: 'Use here too', run: use }],
  };
}
