// The pieces from which job schemas are made. Each takes its value typed or as typed text, and
// carries what flags, forms and the reference page need. No Node imports: forms use these too.
import { z } from 'zod';
import type { Span } from '../../gpu/core/numbers.js';

export interface FieldInfo {
  readonly help: string;
  /** How the value is shown in usage, such as `FILE`. A switch has none. */
  readonly value?: string;
  readonly unit?: string;
  /** Whether text given for it names a file, and so is stored as an absolute path. */
  readonly isPath?: (text: string) => boolean;
  /** Set if it takes several values. */
  readonly isList?: boolean;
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

/** `halfAcquisition` is `--half-acquisition`. */
export function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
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

export function toggle(help: string, initially = false): z.ZodType<boolean> {
  return field(z.boolean({ error: 'must be true or false' }).default(initially), { help });
}

export function path(help: string, value = 'FILE'): z.ZodType<string> {
  return field(text(), { help, value, isPath: () => true });
}

/** One path or several. */
export function paths(help: string, value: string): z.ZodType<string[]> {
  const listed = (given: unknown): unknown => (typeof given === 'string' ? [given] : given);
  const type = z.array(text(), { error: 'is required' }).min(1, 'is required');
  return field(z.preprocess(listed, type), { help, value, isPath: () => true, isList: true });
}

export function optionalPath(help: string, value = 'FILE'): z.ZodOptional<z.ZodType<string>> {
  return field(text().optional(), { help, value, isPath: () => true });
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

/** A:B, which leaves B out. An end that is not given is 0 or `length`. */
export function parseSpan(value: string, length: number): Span {
  const [start, end] = value.split(':');
  return { start: Number(start), end: end === '' ? length : Number(end) };
}

export function isSpan(value: string): boolean {
  const { start, end } = parseSpan(value, Infinity);
  return /^\d*:\d*$/.test(value) && start < end;
}

export const deviceField = field(text().optional(), {
  help: 'the device, by its number or a part of its name in `beambench devices`',
  value: 'DEVICE',
});

export const forceField = toggle('replace outputs that exist');

export const DEFAULT_MEMORY_MIB = 2048;

export const memoryField = field(integerBetween(1, 2 ** 24).default(DEFAULT_MEMORY_MIB), {
  help: 'host memory for transfers, decoding and decoded frames',
  value: 'MIB',
  unit: 'MiB',
});
