import type { DeviceInfo, Gpu } from '../../gpu/core/device.js';
import type { KernelTime } from '../../gpu/core/timer.js';
import type { Deadline, RecalledRun } from '../engine/messages.js';
import type { Files } from '../formats/files.js';
import type { Outputs } from '../formats/outputs.js';
import type { Splitting } from '../parts/splitting.js';
import type { TimingRecord } from './lab/fields.js';

/** How a job's host memory is shared out. */
export const MEMORY_SHARES = { transfers: 0.25, decoding: 0.375, decodedFrames: 0.375 };

/** All that a running job may use. It runs in the device process. */
export interface JobContext {
  readonly signal: AbortSignal;
  readonly files: Files;
  readonly outputs: Outputs;
  /** Set if the kind has `partFields`. It is for `Parts`, and no job need look at it. */
  readonly splitting?: Splitting;
  /** Opens the chosen device on the first call. */
  gpu(): Promise<Gpu>;
  listDevices(): Promise<DeviceInfo[]>;
  /** Records files that the job reads, and keeps its outputs off them. */
  addInputs(paths: readonly string[]): void;
  addKernelTimes(times: readonly KernelTime[]): void;
  addTimings(record: TimingRecord): void;
  /** A run that one of the kind's `recalls` names. */
  recall(run: number): RecalledRun;
  setDeadline(deadline: Deadline | undefined): void;
  /** Names a file that must not outlive the job, even if this process is killed. */
  addTemporary(path: string): void;
  progress(stage: string, done: number, total: number): void;
  /** Something that the user should know, and that does not stop the job. */
  notice(text: string): void;
  /** Shows rows of a search's table as soon as they are found. */
  found(rows: readonly string[]): void;
  /** Says why the input is incomplete, which is then noted beside the output and in the history. */
  markPartial(reason: string): void;
}

/** What it takes to open a job's input. */
export type ReadContext = Pick<JobContext, 'signal' | 'files' | 'addInputs' | 'notice'>;
