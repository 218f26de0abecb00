// How a job's parts get made: a process works alone, or is the leader that hands them out and merges
// them, or is a helper that makes some.
import type { Gpu } from '../../gpu/core/device.js';
import type { Ending } from '../bridge/runs.js';
import type { Outputs } from '../outputs/outputs.js';
import type { EarlierParts } from './earlier-parts.js';
import type { Inputs } from './inputs.js';

/** Parts that a helper is to make. Given none, it makes the decisions that need a device. */
export interface Share {
  readonly folder: string;
  /** The leader's lock on the output. A helper must not outlive it. */
  readonly lock: string;
  readonly parts: readonly number[];
}

/** Parts for the queue to share out, and how far the whole job has got without them. */
export interface Order extends Share {
  readonly progress?: { readonly stage: string; readonly done: number; readonly total: number };
}

export interface Splitting {
  readonly kind: string;
  /** Those that the result depends on. */
  readonly params: object;
  readonly inputs: Inputs;
  /** What becomes of earlier parts. To `salvage` is to use them if they fit, and else to drop them. */
  readonly earlier: 'drop' | 'resume' | 'salvage';
  /** Shared by all tries at the job. */
  readonly earlierParts?: EarlierParts;
  /** Set in a helper. */
  readonly share?: Share;
  /** Set in a leader, which opens no device. Resolves when every helper has ended. */
  readonly delegate?: (order: Order) => Promise<Ending>;
}

/** Thrown to end a helper's run once its parts are made. Only the leader goes on to merge them. */
export class ShareMade extends Error {}

/** What parts need of their job's context. */
export interface PartContext {
  readonly signal: AbortSignal;
  readonly outputs: Outputs;
  /** Set if the job can be resumed and shared out. It is for `Parts`, and no job need look at it. */
  readonly splitting?: Splitting;
  /** Opens the chosen device on the first call. */
  gpu(): Promise<Gpu>;
  progress(stage: string, done: number, total: number): void;
  /** Something that the user should know, and that does not stop the job. */
  notice(text: string): void;
}
