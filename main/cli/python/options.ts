// A job's options as Python has them: their names, their types and the forms that they take.
import * as z from 'zod';
import { FLAG_IN_TEXT, keyOfFlag } from '../../common/errors.js';
import { infoOf, type FieldInfo } from '../../jobs/fields.js';
import { positionalsOf, type JobKind } from '../../jobs/kind.js';

/** How a value is turned into a parameter. Each is also a type in the package's `_types.py`. */
export const FORMS = [
  'ArrayOrFile',
  'ArraysOrFiles',
  'File',
  'Files',
  'Geometries',
  'Geometry',
  'Items',
  'Pair',
  'Text',
] as const;

export type Form = (typeof FORMS)[number];

export interface PythonOption {
  readonly name: string;
  /** Undefined for numbers, switches and choices, which are sent as they are. */
  readonly form?: Form;
  readonly annotation: string;
  /** Its default as Python's source; undefined if it is required. */
  readonly initial?: string;
  readonly isPositional: boolean;
  readonly help: string;
}

type JsonSchema = z.core.JSONSchema.BaseSchema;

const PLAIN_TYPES: Readonly<Record<string, string>> = {
  boolean: 'bool',
  integer: 'int',
  number: 'float',
};

/** `ringWidth` is `ring_width`, and `slime-seeds` is `slime_seeds`. */
export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`).replaceAll('-', '_');
}

function literalOf(value: unknown): string {
  if (value === undefined) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return JSON.stringify(value);
}

function formOf(key: string, info: FieldInfo, schema: JsonSchema): Form | undefined {
  const { takesArray, isList, isPath, value: usage = '' } = info;
  if (takesArray) return isList ? 'ArraysOrFiles' : 'ArrayOrFile';
  if (key === 'poni') return 'Geometry';
  if (key === 'ponis') return 'Geometries';
  if (isPath) return isList ? 'Files' : 'File';
  if (schema.type !== 'string' || schema.enum) return undefined;
  if (/,|LIST/.test(usage)) return 'Items';
  return /\w:\w/.test(usage) ? 'Pair' : 'Text';
}

function plainAnnotation(key: string, schema: JsonSchema): string {
  if (schema.anyOf) return schema.anyOf.map((own) => plainAnnotation(key, own)).join(' | ');
  const words = schema.const === undefined ? schema.enum : [schema.const];
  if (words) return `Literal[${words.map(literalOf).join(', ')}]`;
  const type = String(schema.type);
  if (type in PLAIN_TYPES) return PLAIN_TYPES[type];
  throw new Error(`The option ${key} has a type, ${type}, that Python's package cannot send.`);
}

/** Help that calls other options by their keywords. */
function withKeywords(help: string, { schema }: JobKind): string {
  return help.replace(FLAG_IN_TEXT, (whole, no?: string, words?: string) => {
    const key = keyOfFlag(words ?? '');
    if (!(key in schema.shape)) return whole;
    return `\`${snakeCase(key)}${no ? '=False' : ''}\``;
  });
}

function helpOf(kind: JobKind, info: FieldInfo, initial: unknown, form?: Form): string {
  const { help, unit, value: usage, takesArray, givesArrays } = info;
  const notes = [
    // Help for a switch that is on by default says what turning it off does.
    (initial === true ? 'if False: ' : '') + withKeywords(help, kind),
    takesArray && 'or an array',
    form === 'Geometry' && 'or a pyFAI integrator',
    form === 'Geometries' && 'each a file or a pyFAI integrator',
    givesArrays && 'by default nothing is written, and the result has the arrays',
    (form === 'Pair' || form === 'Items') && `as text, ${usage}`,
  ];
  return notes.filter(Boolean).join('; ') + (unit ? ` (${unit})` : '');
}

/** The positional ones first. */
export function pythonOptions(kind: JobKind): PythonOption[] {
  const positionals = positionalsOf(kind);
  const named = Object.keys(kind.schema.shape).filter((key) => !positionals.includes(key));
  return [...positionals, ...named].map((key) => {
    const type = kind.schema.shape[key] as z.ZodType;
    const info = infoOf(type);
    const schema = z.toJSONSchema(type, { unrepresentable: 'any' });
    const unset = type.safeParse(undefined);
    const form = formOf(key, info, schema);
    const annotation = form ?? plainAnnotation(key, schema);
    return {
      name: snakeCase(key),
      form,
      annotation: unset.success && unset.data === undefined ? `${annotation} | None` : annotation,
      initial: unset.success ? literalOf(unset.data) : undefined,
      isPositional: positionals.includes(key),
      help: helpOf(kind, info, unset.data, form),
    };
  });
}
