// The pieces from which job schemas are made. Each takes its value typed or as typed text, and
// carries what flags, forms and the reference page need. No Node imports: forms use these too.
import * as z from 'zod';
import { parseSpan } from '../common/numbers.js';

/** What a field is about. roles.ts says what follows from that. */
export type Role =
  | 'input'
  /** `out`, the main result. */
  | 'output'
  /** A file that is written besides. */
  | 'sideOutput'
  /** True of this one measurement, as its centre is. */
  | 'measurement'
  /** True of measurements that were taken together, as their flats are. */
  | 'series'
  | 'instrument'
  | 'method'
  /** The choice of a kernel, which suits one card and can change a result's last bits. */
  | 'tuning'
  /** Where the job runs and with how much room, which changes no bit. */
  | 'machine'
  /** Holds for this one run, as `force` does. */
  | 'run';

export interface Description {
  /** Its name in the window. The command's comes from its key. */
  readonly label: string;
  readonly role: Role;
  readonly help: string;
  /** How the value is shown in usage, such as `FILE`. A switch has none. */
  readonly value?: string;
  readonly unit?: string;
  /** The option that a form clears when this one takes a value, since it would then mean something else. */
  readonly clears?: (value: unknown) => string | undefined;
}

export interface FieldInfo extends Description {
  /** Whether text given for it names a file, and so is stored as an absolute path. */
  readonly isPath?: (text: string) => boolean;
  /** The file's own name, where more may follow it in the text. */
  readonly fileIn?: (text: string) => string;
  /** Set for a list with commas, to which a repeated flag adds. */
  readonly addsUp?: boolean;
  /** Names that it takes in place of a file. */
  readonly suggestions?: readonly string[];
  /** Set if it takes several values. */
  readonly isList?: boolean;
  /** Set if a script may give an array in place of the file. */
  readonly takesArray?: boolean;
  /** Set for an output that only a script may leave out, which then gets arrays. */
  readonly givesArrays?: boolean;
}

const registry = new WeakMap<z.ZodType, FieldInfo>();

export function field<Type extends z.ZodType>(type: Type, info: FieldInfo): Type {
  registry.set(type, info);
  return type;
}

export function infoOf(type: z.ZodType): FieldInfo {
  const info = registry.get(type);
  if (!info) throw new Error('A job parameter was declared without `field`');
  return info;
}

const DECIMAL = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`;
const NUMBER = new RegExp(`^${DECIMAL}$`);
const INTERVAL = new RegExp(`^${DECIMAL}:${DECIMAL}$`);

function numberIfWritten(value: unknown): unknown {
  return typeof value === 'string' && NUMBER.test(value.trim()) ? Number(value) : value;
}

export function numberBetween(least: number, most: number): z.ZodType<number> {
  const error = `must be a number from ${least} to ${most}`;
  return z.preprocess(numberIfWritten, z.number({ error }).min(least, error).max(most, error));
}

export function integerBetween(least: number, most: number): z.ZodType<number> {
  const error = `must be a whole number from ${least} to ${most}`;
  const type = z.number({ error }).int(error).min(least, error).max(most, error);
  return z.preprocess(numberIfWritten, type);
}

export function anyNumber(): z.ZodType<number> {
  return z.preprocess(numberIfWritten, z.number({ error: 'must be a number' }));
}

export function positiveNumber(): z.ZodType<number> {
  const error = 'must be a number above 0';
  return z.preprocess(numberIfWritten, z.number({ error }).positive(error));
}

export function numberOr<Other>(other: z.ZodType<Other>, error: string): z.ZodType<number | Other> {
  return z.preprocess(numberIfWritten, z.union([z.number(), other], { error }));
}

/** One of some words, in any letter case. */
export function choice<const Word extends string>(
  words: readonly Word[],
  aliases: Readonly<Record<string, NoInfer<Word>>> = {},
): z.ZodType<Word> {
  const spelled = (value: unknown): unknown =>
    typeof value === 'string' ? (aliases[value.toLowerCase()] ?? value.toLowerCase()) : value;
  return z.preprocess(spelled, z.enum(words, { error: `must be one of ${words.join(', ')}` }));
}

/** The words of a `choice`, through whatever wraps it; undefined for any other type. */
export function choicesOf(type: z.core.$ZodType): string[] | undefined {
  if (type instanceof z.ZodEnum) return type.options.map(String);
  if (type instanceof z.ZodPipe) return choicesOf(type.out);
  const isWrapped = type instanceof z.ZodDefault || type instanceof z.ZodOptional;
  return isWrapped ? choicesOf(type.unwrap()) : undefined;
}

export function text(): z.ZodType<string> {
  const error = (issue: { input?: unknown }): string =>
    issue.input === undefined ? 'is required' : 'must be text';
  return z.string({ error }).min(1, 'must not be empty');
}

export function toggle(description: Description, initially = false): z.ZodType<boolean> {
  return field(z.boolean({ error: 'must be true or false' }).default(initially), description);
}

/** A switch that leaves no trace in the parameters unless it is given. */
export function optionalToggle(description: Description): z.ZodOptional<z.ZodBoolean> {
  return field(z.boolean({ error: 'must be true or false' }).optional(), description);
}

function ofPath(description: Description): FieldInfo {
  return { value: 'FILE', ...description, isPath: () => true };
}

export function path(description: Description): z.ZodType<string> {
  return field(text(), ofPath(description));
}

/** One path or several. */
export function paths(description: Description): z.ZodType<string[]> {
  const listed = (given: unknown): unknown => (typeof given === 'string' ? [given] : given);
  const type = z.array(text(), { error: 'is required' }).min(1, 'is required');
  return field(z.preprocess(listed, type), { ...ofPath(description), isList: true });
}

export function optionalPaths(description: Description): z.ZodOptional<z.ZodType<string[]>> {
  const type = paths(description);
  return field(type.optional(), infoOf(type));
}

export function optionalPath(description: Description): z.ZodOptional<z.ZodType<string>> {
  return field(text().optional(), ofPath(description));
}

/** These two exist only for the compiler, which works out a script's parameters from them. */
export interface GivesArrays {
  readonly givesArrays: true;
}

export interface TakesArray {
  readonly takesArray: true;
}

type OptionalText = z.ZodOptional<z.ZodType<string>>;

/** The `out` of a job whose result can be arrays as well as a file. */
export function resultPath(help: string, value = 'FILE'): OptionalText & GivesArrays {
  const info = ofPath({ label: 'Output', role: 'output', help, value });
  return field(text().optional(), { ...info, givesArrays: true }) as OptionalText & GivesArrays;
}

/** Lets a script give `{ data, shape }` for a field that names images or a list of numbers. */
export function orArray<Type extends z.ZodType>(type: Type): Type & TakesArray {
  return field(type, { ...infoOf(type), takesArray: true }) as Type & TakesArray;
}

/** Two numbers with a colon between them. */
export function isInterval(value: string): boolean {
  return INTERVAL.test(value);
}

export function parseInterval(value: string): [number, number] {
  const [first, last] = value.split(':').map(Number);
  return [first, last];
}

/** LOW:HIGH within limits. */
export function risingInterval(
  least = -Number.MAX_VALUE,
  most = Number.MAX_VALUE,
): z.ZodType<string> {
  const floor = least > -Number.MAX_VALUE ? `, both at least ${least}` : '';
  const limits = most < Number.MAX_VALUE ? `, both from ${least} to ${most}` : floor;
  return text().refine((value) => {
    const [low, high] = parseInterval(value);
    return isInterval(value) && least <= low && low < high && high <= most;
  }, `must be LOW:HIGH with LOW below HIGH${limits}`);
}

export function isSpan(value: string): boolean {
  const { start, end } = parseSpan(value, Infinity);
  return /^\d*:\d*$/.test(value) && start < end;
}

export const deviceField = field(text().optional(), {
  label: 'Device',
  role: 'machine',
  help: 'the device, by its number or a part of its name in `beambench devices`',
  value: 'DEVICE',
});

export const forceField = toggle({
  label: 'Replace outputs',
  role: 'run',
  help: 'replace outputs that exist',
});

export const DEFAULT_MEMORY_MIB = 2048;

export const memoryField = field(integerBetween(1, 2 ** 24).default(DEFAULT_MEMORY_MIB), {
  label: 'Memory',
  role: 'machine',
  help: 'host memory for transfers, decoding and decoded frames',
  value: 'MIB',
  unit: 'MiB',
});
