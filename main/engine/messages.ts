// All that passes between the queue and the device process.
import type { DeviceInfo } from '../../gpu/core/device.js';
import { InputError, messageOf } from '../../gpu/core/errors.js';
import type { KernelTime } from '../../gpu/core/timer.js';
import { OutputsExist, type Consent } from '../formats/consent.js';
import type { JobName } from '../jobs/kinds.js';
import type { TimingRecord } from '../jobs/lab/fields.js';
import type { Order, Share } from '../parts/splitting.js';

/** An earlier run, as the history has it. */
export interface RecalledRun {
  readonly id: number;
  readonly kind: string;
  readonly parameters: Readonly<Record<string, unknown>>;
  readonly device: DeviceInfo | null;
  readonly timings: readonly TimingRecord[];
}

/** Unless it is renewed or lifted in time, the process is killed and the job fails with `error`. */
export interface Deadline {
  readonly seconds: number;
  readonly error: string;
}

export interface Assignment {
  readonly kind: JobName;
  readonly params: Readonly<Record<string, unknown>>;
  readonly recalled?: readonly RecalledRun[];
  readonly consent?: Consent;
  /** Whether to keep records of the outputs. */
  readonly isRecorded?: boolean;
  /** Set for a helper. */
  readonly share?: Share;
}

export type Command =
  | ({ readonly type: 'run' } & Assignment)
  /** How the helpers of the latest order have ended; the worst ending counts. */
  | { readonly type: 'delegated'; readonly ending: Ending }
  | { readonly type: 'cancel' };

export interface Progress {
  readonly stage: string;
  readonly done: number;
  readonly total: number;
}

export type Ending<Result = object> =
  | { readonly status: 'done'; readonly result: Result; readonly outputs: readonly string[] }
  | {
      readonly status: 'failed';
      readonly error: string;
      readonly badInput: boolean;
      /** Set if all that the job lacks is consent to replace these outputs. */
      readonly existing?: readonly string[];
    }
  | { readonly status: 'cancelled' };

export function failureOf(error: unknown): Ending {
  const existing = error instanceof OutputsExist ? { existing: error.paths } : {};
  return {
    status: 'failed',
    error: messageOf(error),
    badInput: error instanceof InputError,
    ...existing,
  };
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
  /** From here on the outputs get their names, and the process must not be killed. */
  | { readonly type: 'committing' }
  | { readonly type: 'ended'; readonly ending: Ending };
