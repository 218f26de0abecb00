import type { DeviceInfo } from '../../gpu/core/device-info.js';
import type { KernelTime } from '../../gpu/core/timer.js';
import type { Deadline, RecalledRun, TimingRecord } from '../bridge/runs.js';
import type { ReadContext } from '../formats/read-context.js';
import type { MemorySink } from '../outputs/memory-sink.js';
import type { PartContext } from '../parts/splitting.js';
import type { RunPass } from './diffraction/shared-passes.js';

/** How a job's host memory is shared out. */
export const MEMORY_SHARES = { transfers: 0.25, decoding: 0.375, decodedFrames: 0.375 };

/** All that a running job may use. It runs in the device process. */
export interface JobContext extends ReadContext, PartContext {
  /** Set if the caller takes the result as arrays. `sinkFor` chooses between it and a file. */
  readonly memory?: MemorySink;
  /**
   * Set for one of a script's integrations that are all planned from one example, the array
   * `EXAMPLE_ARRAY`. Jobs with the same name here have the same arrays, but for their input.
   */
  readonly series?: string;
  /** Set for a job of a group, whose passes over frames are joined with the others'. */
  readonly sharePass?: RunPass;
  listDevices(): Promise<DeviceInfo[]>;
  addKernelTimes(times: readonly KernelTime[]): void;
  addTimings(record: TimingRecord): void;
  /** A run that one of the kind's `recalls` names. */
  recall(run: number): RecalledRun;
  setDeadline(deadline: Deadline | undefined): void;
  /** Names a file that must not outlive the job, even if this process is killed. */
  addTemporary(path: string): void;
  /** Shows rows of a search's table as soon as they are found. */
  found(rows: readonly string[]): void;
  /** Says why the input is incomplete, which is then noted beside the output and in the history. */
  markPartial(reason: string): void;
}
