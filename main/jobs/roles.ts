// What follows from the roles of a job's fields.
import type { z } from 'zod';
import { mainOutputOf } from '../common/file-names.js';
import { infoOf, type Role } from './fields.js';
import type { JobKind } from './kind.js';

type Kind = Pick<JobKind, 'schema'>;
type Values = Readonly<Record<string, unknown>>;

export function keysWith({ schema }: Kind, roles: readonly Role[]): string[] {
  const fields = Object.entries<z.ZodType>(schema.shape);
  return fields.filter(([, type]) => roles.includes(infoOf(type).role)).map(([key]) => key);
}

export function withoutRoles(kind: Kind, params: Values, roles: readonly Role[]): Values {
  const dropped = keysWith(kind, roles);
  return Object.fromEntries(Object.entries(params).filter(([key]) => !dropped.includes(key)));
}

/** For a form that is remembered, and for a run that is repeated. */
export function forAnotherRun(kind: Kind, params: Values): Values {
  return withoutRoles(kind, params, ['run']);
}

/** The same result, without what says where it goes: for a preview, say. */
export function forPreview(kind: Kind, params: Values): Values {
  return withoutRoles(kind, params, ['output', 'sideOutput', 'run']);
}

/** These describe the data, and override what a file says of itself. */
export const SET_UP: readonly Role[] = ['series', 'instrument'];

/** What a form keeps when the next file is opened, which may be from another beamline. */
export function forAnotherInput(kind: Kind, params: Values): Values {
  return withoutRoles(kind, forPreview(kind, params), ['input', 'measurement', ...SET_UP]);
}

/** What a settings file holds, for other measurements of the series on any machine. */
export function forSettings(kind: Kind, params: Values): Values {
  const own: Role[] = ['input', 'measurement', 'tuning', 'machine'];
  return withoutRoles(kind, forPreview(kind, params), own);
}

/** The parameters that the bits of a result depend on, with the names of its files. */
export function forComparison(kind: Kind, params: Values): Values {
  return withoutRoles(kind, params, ['machine', 'run']);
}

/** The parameters that a result depends on, wherever it is written. */
export function forResult(kind: Kind, params: Values): Values {
  return forComparison(kind, forPreview(kind, params));
}

/** The files and folders that a job is told to read. */
export function filesReadBy(kind: Kind, params: Values): string[] {
  const shape: Record<string, z.ZodType | undefined> = kind.schema.shape;
  return Object.entries(forPreview(kind, params)).flatMap(([key, value]) => {
    const { isPath, fileIn = String } = shape[key] ? infoOf(shape[key]) : {};
    return [value]
      .flat()
      .filter((text): text is string => typeof text === 'string' && !!isPath?.(text))
      .map((text) => fileIn(text));
  });
}

/** The files and folders that a job is to write, the main one first. */
export function outputsOf(kind: Kind, params: Values): string[] {
  const { out, perFrame } = params;
  const main = typeof out === 'string' ? mainOutputOf({ out, perFrame }) : undefined;
  const named = [main, ...keysWith(kind, ['sideOutput']).map((key) => params[key])];
  return named.filter((path) => typeof path === 'string');
}
