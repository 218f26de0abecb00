// A job's parameters as a script gives them, worked out from its schema.
import type { z } from 'zod';
import type { NdArray } from '../common/arrays.js';
import type { GivesArrays, TakesArray } from './fields.js';
import type { JOB_KINDS, JobName, JobParams } from './kinds.js';

type Shape<Name extends JobName> = (typeof JOB_KINDS)[Name]['schema']['shape'];

/** Zod marks what is optional or has a default. Switches all have one, but `toggle` hides it. */
type MayBeLeftOut<Field> = Field extends { _zod: { optin: 'optional' | 'defaulted' } }
  ? true
  : z.output<Field> extends boolean
    ? true
    : undefined extends z.output<Field>
      ? true
      : false;

type RequiredKeys<Name extends JobName> = {
  [Key in keyof Shape<Name>]: MayBeLeftOut<Shape<Name>[Key]> extends true ? never : Key;
}[keyof Shape<Name>];

/** A list of paths may be one path. */
type Given<Value> = Value extends string[] ? string | readonly string[] : Value;

/** Arrays may stand for files, also within a list. */
type OrArrays<Value> = Value extends string[]
  ? string | NdArray | readonly (string | NdArray)[]
  : Value | NdArray;

type Parsed<Name extends JobName, Key> = JobParams<Name>[Key & keyof JobParams<Name>];

type FileValues<Name extends JobName> = {
  readonly [Key in keyof Shape<Name>]: Shape<Name>[Key] extends GivesArrays
    ? string
    : Given<Parsed<Name, Key>>;
};

type AnyValues<Name extends JobName> = {
  readonly [Key in keyof Shape<Name>]: Shape<Name>[Key] extends TakesArray
    ? OrArrays<Parsed<Name, Key>>
    : Given<Parsed<Name, Key>>;
};

/** `out`, if a job with files needs it. */
type OutKey<Name extends JobName> = {
  [Key in keyof Shape<Name>]: Shape<Name>[Key] extends GivesArrays ? Key : never;
}[keyof Shape<Name>];

type Requiring<Values, Keys extends keyof Values> = [keyof Values] extends [never]
  ? Record<string, never>
  : Partial<Values> & Pick<Values, Keys>;

/** The command's options in camelCase. */
export type Params<Name extends JobName> = Name extends JobName
  ? Requiring<FileValues<Name>, RequiredKeys<Name> | OutKey<Name>>
  : never;

/** The same, with arrays in place of files where a job takes them, and `out` left to choice. */
export type ArrayParams<Name extends JobName> = Name extends JobName
  ? Requiring<AnyValues<Name>, RequiredKeys<Name>>
  : never;
