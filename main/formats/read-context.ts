import type { Files } from './files.js';
import type { Recent } from './recent.js';

/** What it takes to open an input, for a job or for the viewer. */
export interface ReadContext {
  readonly signal: AbortSignal;
  readonly files: Files;
  /** Set if earlier work may be used again; see `reuse`. It goes with `files`, which its stacks read through. */
  readonly recent?: Recent;
  /** Set in its place for a job whose stacks must not be kept, such as a script's arrays; see `keeping`. */
  readonly computed?: Recent;
  /** Records files that are read, and keeps a job's outputs off them. */
  addInputs(paths: readonly string[]): void;
  /** Something that the user should know, and that does not stop the job. */
  notice(text: string): void;
}
