// The messages of `beambench pipe`, each a line of JSON. docs/pipe.md describes them.
import * as z from 'zod';
import type { JobFacts, Progress } from '../../bridge/runs.js';
import { ARRAY_TYPES, type ArraysInFiles, type ArrayType } from '../../common/arrays.js';
import { InputError } from '../../common/errors.js';
import { FileArgument } from '../../jobs/array-params.js';

/** It rises when a client of the earlier one would no longer work. New keys and replies do not count. */
export const PROTOCOL = 1;

const id = z.int().nonnegative();
const path = z.string().min(1);

/** A file that shows whether the client's files in memory can be opened from here. */
const probe = z.object({ file: path, text: z.string().min(1) });

const arrayInFile = z.strictObject({
  file: path,
  offset: z.int().nonnegative(),
  type: z.enum(Object.keys(ARRAY_TYPES) as ArrayType[]),
  shape: z.array(z.int().positive()).min(1),
});

const request = z.discriminatedUnion('type', [
  z.object({ type: z.literal('hello'), protocol: z.int(), probe: probe.optional() }),
  z.object({
    type: z.literal('run'),
    id,
    job: z.string(),
    params: z.record(z.string(), z.unknown()),
    folder: path.optional(),
    resultFile: path,
    series: z.object({ name: z.string().min(1), example: arrayInFile }).optional(),
  }),
  z.object({ type: z.literal('cancel'), id }),
]);

export type Request = z.output<typeof request>;
export type Probe = z.output<typeof probe>;

interface Done extends Pick<JobFacts, 'run' | 'inputs' | 'notices' | 'kernelTimes' | 'seconds'> {
  readonly result: object;
  readonly outputs: readonly string[];
  readonly arrays: ArraysInFiles;
  readonly device?: string;
  readonly failure?: string;
}

/** What is said of one job. The last three end it. */
export type JobReply =
  | ({ readonly type: 'progress' } & Progress)
  | { readonly type: 'notice'; readonly text: string }
  | ({ readonly type: 'done' } & Done)
  | {
      readonly type: 'failed';
      readonly error: string;
      readonly badInput: boolean;
      readonly field?: string;
    }
  | { readonly type: 'cancelled' };

export type Reply =
  | {
      readonly type: 'ready';
      readonly protocol: number;
      readonly version: string;
      readonly folder?: string;
    }
  | (JobReply & { readonly id: number });

function firstFault({ issues: [issue] }: z.ZodError): string {
  return issue.path.length > 0 ? `${issue.path.join('.')}: ${issue.message}` : issue.message;
}

export function parseRequest(line: string): Request {
  let message: unknown;
  try {
    message = JSON.parse(line);
  } catch {
    throw new InputError(`Each line must be JSON, and this is not: ${line.slice(0, 80)}`);
  }
  const parsed = request.safeParse(message);
  if (parsed.success) return parsed.data;
  throw new InputError(`This is no request of protocol ${PROTOCOL} (${firstFault(parsed.error)}).`);
}

function argumentOf(key: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => argumentOf(key, item));
  if (typeof value !== 'object' || value === null) return value;
  const parsed = arrayInFile.safeParse(value);
  if (parsed.success) return new FileArgument(parsed.data);
  throw new InputError(`The array for ${key} is ill described (${firstFault(parsed.error)}).`, {
    field: key,
  });
}

/** A request's parameters as the queue takes them. Every object among them is an array in a file. */
export function argumentsOf(params: Readonly<Record<string, unknown>>): Record<string, unknown> {
  const entries = Object.entries(params).map(([key, value]) => [key, argumentOf(key, value)]);
  return Object.fromEntries(entries) as Record<string, unknown>;
}
