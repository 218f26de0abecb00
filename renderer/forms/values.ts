// A form's values, which are a job's options as they were typed.
import type { Signal } from '@preact/signals';
import type { z } from 'zod';
import { infoOf } from '../../main/jobs/fields.js';
import { isJobName, JOB_KINDS, jobKind, type JobName } from '../../main/jobs/kinds.js';
import { forAnotherRun } from '../../main/jobs/roles.js';
import { dropRefusals, type Params } from '../state.js';

export function shapeOf(kind: JobName): Readonly<Record<string, z.ZodType>> {
  return JOB_KINDS[kind].schema.shape;
}

/** Those of the values that a kind of job takes. */
export function paramsFor(kind: JobName, values: Params): Params {
  return Object.fromEntries(
    Object.entries(values).filter(([key, value]) => key in shapeOf(kind) && value !== undefined),
  );
}

/** A stored run's parameters without those that are the default, as a form would hold them. */
export function typedParams(kind: JobName, stored: Params): Params {
  const given = Object.entries(paramsFor(kind, forAnotherRun(jobKind(kind), stored)));
  return Object.fromEntries(
    given.filter(([key, value]) => value !== shapeOf(kind)[key].safeParse(undefined).data),
  );
}

export function change(values: Signal<Params>, changes: Params): void {
  values.value = { ...values.value, ...changes };
}

/** Sets an option for the user, and clears one that would silently mean something else with it. */
export function edit(kind: JobName, values: Signal<Params>, name: string, value: unknown): void {
  const cleared = infoOf(shapeOf(kind)[name]).clears?.(value);
  const isSet = cleared !== undefined && values.value[cleared] !== undefined;
  dropRefusals();
  change(values, { ...(isSet && { [cleared]: undefined }), [name]: value });
}

export function inputsOf({ input }: Params): string[] {
  return Array.isArray(input) ? input.map(String) : [];
}

/** A run's parameters for running it again. */
export function repeatable(kind: string, params: Params): Params {
  return isJobName(kind) ? forAnotherRun(jobKind(kind), params) : params;
}
