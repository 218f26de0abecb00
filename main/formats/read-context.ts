import type { Files } from './files.js';

/** What it takes to open an input, for a job or for the viewer. */
export interface ReadContext {
  readonly signal: AbortSignal;
  readonly files: Files;
  /** Records files that are read, and keeps a job's outputs off them. */
  addInputs(paths: readonly string[]): void;
  /** Something that the user should know, and that does not stop the job. */
  notice(text: string): void;
}
