// What is known of a job while it runs, and of a run when it is over. All of it is plain data.
import type { DeviceInfo } from '../../gpu/core/device-info.js';
import type { KernelTime } from '../../gpu/core/timer.js';
import type { Sample, Side } from '../../gpu/lab/statistics.js';
import type { Arrays, ArraysInFiles } from '../common/arrays.js';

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

export interface Progress {
  readonly stage: string;
  readonly done: number;
  readonly total: number;
}

export type Ending<Result = object> =
  | {
      readonly status: 'done';
      readonly result: Result;
      readonly outputs: readonly string[];
      /** Set if the job was asked for them in place of a file. */
      readonly arrays?: Arrays;
      /** In place of those, if the caller has named a file for them. */
      readonly arraysInFiles?: ArraysInFiles;
    }
  | {
      readonly status: 'failed';
      readonly error: string;
      readonly badInput: boolean;
      /** The parameter that the error is about. */
      readonly field?: string;
      /** Set if all that the job lacks is consent to replace these outputs. */
      readonly existing?: readonly string[];
    }
  | { readonly status: 'cancelled' };

export interface PartCount {
  readonly finished: number;
  readonly total: number;
}

export interface TimedSide {
  readonly label: string;
  /** SHA-256 of its shaders, constants and dispatches. */
  readonly sourceHash: string;
}

/** The raw samples of one session. */
export interface TimingRecord {
  readonly kernel: string;
  readonly sides: Readonly<Record<Side, TimedSide>>;
  /** What was timed and how: the size or the data, the clock and the cache. */
  readonly conditions: Readonly<Record<string, string | number>>;
  readonly samples: readonly Sample[];
}

/** One side of a stored session. */
export interface StoredTime extends TimedSide {
  readonly run: number;
  readonly startedAt: string;
  readonly host: string;
  readonly side: Side;
  readonly device: string;
  readonly driver: string;
  /** Its conditions in words. Only times with the same can be compared. */
  readonly input: string;
  /** The median. */
  readonly milliseconds: number;
}

/** What is known of a job, however it ended. */
export interface JobFacts {
  /** Its number in the history. */
  run?: number;
  device?: DeviceInfo;
  inputs: string[];
  notices: string[];
  kernelTimes: KernelTime[];
  timings?: TimingRecord[];
  /** What a job that did not end well has left for --resume. */
  kept?: PartCount;
  seconds: number;
}

/** `interrupted` is a run whose process went away before it could say how it ended. */
export type RunStatus = 'running' | 'interrupted' | Ending['status'];

export interface Run {
  readonly id: number;
  readonly kind: string;
  readonly status: RunStatus;
  readonly version: string;
  readonly host: string;
  /** In ISO 8601, UTC. */
  readonly startedAt: string;
  readonly seconds: number | null;
  readonly error: string | null;
  readonly parameters: Readonly<Record<string, unknown>>;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly notices: readonly string[];
  readonly device: DeviceInfo | null;
  readonly result: object | null;
  readonly kernelTimes: readonly KernelTime[];
}

export interface BatchRow {
  readonly input: string;
  readonly out: string;
  readonly status: 'done' | 'skipped' | 'failed' | 'cancelled';
  readonly center?: number;
  readonly preview?: string;
  readonly warnings: readonly string[];
  readonly error?: string;
  readonly badInput?: boolean;
  /** The files that stood in its way. */
  readonly existing?: readonly string[];
  readonly run?: number;
}
