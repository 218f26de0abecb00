import type { z } from 'zod';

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
