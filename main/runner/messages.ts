// All that passes between the queue and the device process.
import type { DeviceInfo } from '../../gpu/core/device-info.js';
import type { KernelTime } from '../../gpu/core/timer.js';
import type { Group } from '../bridge/group.js';
import type { Deadline, Ending, Progress, RecalledRun, TimingRecord } from '../bridge/runs.js';
import type { ArrayHeader, ArraysInFiles } from '../common/arrays.js';
import { InputError, messageOf } from '../common/errors.js';
import type { JobName } from '../jobs/kinds.js';
import { OutputsExist, type Consent } from '../outputs/consent.js';
import type { Order, Share } from '../parts/splitting.js';

export interface Assignment {
  readonly kind: JobName;
  readonly params: Readonly<Record<string, unknown>>;
  readonly recalled?: readonly RecalledRun[];
  readonly consent?: Consent;
  /** Whether to keep records of the outputs. */
  readonly isRecorded?: boolean;
  /** Whether the result comes back as arrays. */
  readonly wantsArrays?: boolean;
  /** An existing file that those are written to, and not sent. */
  readonly resultFile?: string;
  /** Arrays that the parameters name, and that the job reads where they are. */
  readonly arraysInFiles?: ArraysInFiles;
  /** See `JobContext`. */
  readonly series?: string;
  /** Set for a helper. */
  readonly share?: Share;
  /** Set if these jobs are run in place of the one that `params` describe. */
  readonly group?: Group;
}

/** The device process's descriptors for the bytes of arrays, which go beside the messages. */
export const ARRAY_PIPES = { input: 4, result: 5 };

/** A message that arrays follow through one of those. */
export type Announcing<Message> = Message & { readonly headers?: readonly ArrayHeader[] };

export type Command =
  | ({ readonly type: 'run' } & Assignment)
  /** How the helpers of the latest order have ended; the worst ending counts. */
  | { readonly type: 'delegated'; readonly ending: Ending }
  | { readonly type: 'cancel' };

export function failureOf(error: unknown): Ending {
  const existing = error instanceof OutputsExist ? { existing: error.paths } : {};
  const field = error instanceof InputError && error.field ? { field: error.field } : {};
  return {
    status: 'failed',
    error: messageOf(error),
    badInput: error instanceof InputError,
    ...field,
    ...existing,
  };
}

/** The reverse of `failureOf`. */
export function errorOf({ error, badInput, field }: Ending & { status: 'failed' }): Error {
  return badInput ? new InputError(error, { field }) : new Error(error);
}

/** Facts are sent as they become known, so that they survive a crash. */
export type Report =
  | { readonly type: 'progress'; readonly progress: Progress }
  | { readonly type: 'notice'; readonly text: string }
  | { readonly type: 'found'; readonly rows: readonly string[] }
  | { readonly type: 'device'; readonly device: DeviceInfo }
  | { readonly type: 'inputs'; readonly paths: readonly string[] }
  | { readonly type: 'temporary'; readonly path: string }
  | { readonly type: 'kernelTimes'; readonly times: readonly KernelTime[] }
  | { readonly type: 'timings'; readonly record: TimingRecord }
  | { readonly type: 'deadline'; readonly deadline?: Deadline }
  | { readonly type: 'delegate'; readonly order: Order }
  /** From here on the outputs are renamed, and the process must not be killed. */
  | { readonly type: 'committing' }
  | { readonly type: 'ended'; readonly ending: Ending };
