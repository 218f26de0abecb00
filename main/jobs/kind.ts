import type { z } from 'zod';

/** A kind of job. Its flags, validation, stored parameters and reference page come from here. */
export interface JobKind<Schema extends z.ZodObject = z.ZodObject> {
  readonly summary: string;
  readonly schema: Schema;
  /** The parameter that is given without a flag. */
  readonly positional?: string;
  /** Set for a mere question, which the history does not keep. */
  readonly unrecorded?: boolean;
}
