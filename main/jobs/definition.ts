import type { z } from 'zod';
import type { JobContext } from './context.js';
import type { JobKind } from './kind.js';
import type { Facts } from './report.js';

interface RunModule<Params, Result> {
  run(params: Params, context: JobContext): Promise<Result>;
}

/** A kind of job with all that is in its folder. */
export interface JobDefinition<
  Schema extends z.ZodObject = z.ZodObject,
  Result extends object = object,
> extends JobKind<Schema> {
  /** The lines that the command prints when the job is done. */
  report(result: Result, facts: Facts): string[];
  /** Only the device process calls this, and so no job's start pays for the code of the others. */
  load(): Promise<RunModule<z.output<Schema>, Result>>;
}

export function defineJob<Schema extends z.ZodObject, Result extends object>(
  kind: JobKind<Schema>,
  report: (result: Result, facts: Facts) => string[],
  load: () => Promise<RunModule<z.output<Schema>, Result>>,
): JobDefinition<Schema, Result> {
  return { ...kind, report, load };
}
