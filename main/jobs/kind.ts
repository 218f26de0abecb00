import type { z } from 'zod';
import { InputError } from '../common/errors.js';
import { flagOf } from '../common/text.js';
import { infoOf } from './fields.js';

/** A kind of job. Its flags, validation, stored parameters and reference page come from here. */
export interface JobKind<Schema extends z.ZodObject = z.ZodObject> {
  readonly summary: string;
  readonly schema: Schema;
  /** The parameters that are given without a flag. */
  readonly positional?: string | readonly string[];
  /** Parameters that are numbers of earlier runs, which the queue looks up for the job. */
  readonly recalls?: readonly string[];
  /** Set if it times kernels, so that other beambench processes must keep off the device. */
  readonly needsDeviceAlone?: boolean;
  /** Why a job that has given its answer should end the command with status 1 all the same. */
  readonly failureOf?: (result: object, params: object) => string | undefined;
  /** Why these options need `out`, unless a script takes the result as arrays. */
  readonly needsOut?: (params: object) => string | undefined;
  /** Set if its outputs are recorded with their inputs and settings, for a batch to skip. */
  readonly recordsOrigin?: boolean;
  /** Set for a mere question, which the history does not keep. */
  readonly unrecorded?: boolean;
}

export function positionalsOf({ positional = [] }: JobKind): readonly string[] {
  return typeof positional === 'string' ? [positional] : positional;
}

/** Whether it has `partFields`, and so can be resumed and shared out. */
export function isMadeInParts({ schema }: JobKind): boolean {
  return 'resume' in schema.shape;
}

/** A run's status, such as `done, partial` for a result from incomplete input. */
export function statusWords({
  status,
  result,
}: {
  status: string;
  result?: object | null;
}): string {
  return result && 'partial' in result ? `${status}, partial` : status;
}

/** What a command calls a field, to begin a sentence with. */
export function nameOfField(kind: JobKind, key: string): string {
  return positionalsOf(kind).includes(key) ? `The ${key}` : flagOf(key);
}

/** Checks parameters against a kind's schema and fills in its defaults. `out` may be missing. */
export function parseOptions<Schema extends z.ZodObject>(
  kind: JobKind<Schema>,
  given: Readonly<Record<string, unknown>>,
): z.output<Schema> {
  const parsed = kind.schema.safeParse(given);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  if (issue.code === 'unrecognized_keys')
    throw new InputError(`There is no setting "${issue.keys[0]}".`);
  if (issue.path.length === 0) throw new InputError(issue.message);
  const key = String(issue.path[0]);
  const found = given[key] === undefined ? '' : `, not ${JSON.stringify(given[key])}`;
  throw new InputError(`${nameOfField(kind, key)} ${issue.message}${found}.`, { field: key });
}

/** The same for a job whose result goes to a file. */
export function parseParams<Schema extends z.ZodObject>(
  kind: JobKind<Schema>,
  given: Readonly<Record<string, unknown>>,
): z.output<Schema> {
  const params = parseOptions(kind, given);
  if (given.out !== undefined) return params;
  const out = kind.schema.shape.out as z.ZodType | undefined;
  const refusal = out && infoOf(out).givesArrays ? '--out is required.' : kind.needsOut?.(params);
  if (refusal) throw new InputError(refusal, { field: 'out' });
  return params;
}
