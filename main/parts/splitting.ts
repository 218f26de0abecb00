// How a job stands to its parts: alone, as the leader of helpers, or as one of them.
import type { Ending } from '../engine/messages.js';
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

/** Ends a helper's job where the leader's goes on to merge. */
export class ShareMade extends Error {}
