import type { Gpu } from '../../gpu/core/device.js';
import type { Ending, RecalledRun } from '../bridge/runs.js';
import type { GivenArrays } from '../common/arrays.js';
import { listDevices } from '../device/devices.js';
import type { JobContext } from '../jobs/context.js';
import { DEFAULT_MEMORY_MIB } from '../jobs/fields.js';
import { isMadeInParts, type JobKind } from '../jobs/kind.js';
import { jobKind } from '../jobs/kinds.js';
import type { PartParams } from '../jobs/part-fields.js';
import { mapPaths } from '../jobs/paths.js';
import { forComparison, outputsOf } from '../jobs/roles.js';
import { MemorySink } from '../outputs/memory-sink.js';
import { Outputs } from '../outputs/outputs.js';
import type { Origin } from '../outputs/records.js';
import type { EarlierParts } from '../parts/earlier-parts.js';
import { HelperOutputs } from '../parts/helper-outputs.js';
import { Inputs } from '../parts/inputs.js';
import type { Order, Splitting } from '../parts/splitting.js';
import { realPath } from '../system/paths.js';
import type { Assignment, Report } from './messages.js';
import { ownReading, type Reading } from './readings.js';

const PROGRESS_INTERVAL_MS = 50;

/** The parameters that mean the same in every kind of job that has them. */
interface CommonParams extends PartParams {
  readonly input?: string | readonly string[];
  readonly device?: string;
  readonly memory?: number;
  readonly force?: boolean;
}

/** What an attempt needs from the runner. */
export interface Means {
  readonly signal: AbortSignal;
  readonly isRetry: boolean;
  readonly earlierParts?: EarlierParts;
  /** Those that the parameters name. */
  readonly arrays?: GivenArrays;
  /** By default the job has its own. */
  readonly reading?: Reading;
  readonly report: (report: Report) => void;
  readonly openGpu: (wanted: string | undefined) => Promise<Gpu>;
  readonly delegate: (order: Order) => Promise<Ending>;
}

/** One try at a job: the context that it runs in, and what the job has reported to it. */
export class Attempt {
  readonly context: JobContext;
  readonly temporaries: string[] = [];
  private readonly inputs = new Inputs();
  private readonly params: CommonParams;
  private readonly reasons: string[] = [];
  private readonly beganAt = Date.now();

  constructor(
    private readonly assignment: Assignment,
    means: Means,
  ) {
    this.params = assignment.params;
    const { device, memory = DEFAULT_MEMORY_MIB, force = false } = this.params;
    const { report, signal } = means;
    const { inputs } = this;
    const splitting = this.splittingOf(assignment, means);
    const addTemporary = (path: string): void => {
      this.temporaries.push(path);
      report({ type: 'temporary', path });
    };
    const openGpu = (): Promise<Gpu> =>
      splitting?.delegate
        ? Promise.reject(new Error('A job that is shared out leaves the device to its helpers'))
        : means.openGpu(device);
    const notice = (text: string): void => report({ type: 'notice', text });
    const { files, recent, computed } = means.reading ?? ownReading(memory, means.arrays);
    const linked = files.workers.opened;
    const expected = outputsOf(jobKind(assignment.kind), assignment.params);
    let gpu: Promise<Gpu> | undefined;
    let shown = { stage: '', at: 0 };
    this.context = {
      signal,
      splitting,
      files,
      recent,
      computed,
      series: assignment.series,
      memory: assignment.wantsArrays ? new MemorySink(memory, 'memory' in this.params) : undefined,
      outputs: assignment.share
        ? new HelperOutputs()
        : new Outputs(inputs.paths, force, addTemporary, {
            ...assignment.consent,
            expected,
            linked,
            notice,
          }),
      gpu: () => (gpu ??= openGpu()),
      listDevices,
      addInputs(paths): void {
        inputs.add(paths);
        report({ type: 'inputs', paths });
      },
      addKernelTimes: (times) => report({ type: 'kernelTimes', times }),
      addTimings: (record) => report({ type: 'timings', record }),
      recall: (run) => assignment.recalled?.find(({ id }) => id === run) as RecalledRun,
      setDeadline: (deadline) => report({ type: 'deadline', deadline }),
      addTemporary,
      progress(stage, done, total): void {
        const now = performance.now();
        if (stage === shown.stage && done < total && now - shown.at < PROGRESS_INTERVAL_MS) return;
        shown = { stage, at: now };
        report({ type: 'progress', progress: { stage, done, total } });
      },
      notice,
      found: (rows) => report({ type: 'found', rows }),
      markPartial: (reason) => void this.reasons.push(reason),
    };
  }

  /** Why the result is only partial: what the job has found, and input that has grown under it. */
  gaps(): string[] {
    const { inputs, params, beganAt } = this;
    if (params.input === undefined) return this.reasons;
    const growing =
      inputs.rewritten() ?? [params.input].flat().find((path) => inputs.hasGrown(path, beganAt));
    if (growing === undefined) return this.reasons;
    const reason = `${growing} was still being written while it was read.`;
    this.context.notice(`The result is partial: ${reason} Run the job again when it is complete.`);
    return [...this.reasons, reason];
  }

  /** Call it after the outputs have been renamed. */
  recordOutputs(result: object): void {
    const kind = jobKind(this.assignment.kind);
    if (!this.assignment.isRecorded) return;
    this.context.outputs.record(kind.recordsOrigin ? this.originOf(kind, result) : undefined);
  }

  private originOf(kind: JobKind, result: object): Origin {
    const stamps = Object.entries(this.inputs.stamps);
    return {
      params: mapPaths(kind, this.assignment.params, realPath),
      inputs: Object.fromEntries(stamps.map(([path, stamp]) => [realPath(path), stamp])),
      result: { ...result },
    };
  }

  private splittingOf(assignment: Assignment, means: Means): Splitting | undefined {
    const { kind, params, share, wantsArrays } = assignment;
    // Arrays do not outlive the job, so its parts would be of no use to a later one.
    if (!isMadeInParts(jobKind(kind)) || wantsArrays || means.arrays) return undefined;
    const { resume, devices, slurm } = this.params;
    const leads = !share && (devices ?? slurm) !== undefined;
    const { isRetry, earlierParts } = means;
    // Until they are dropped, the only finished parts are those of an earlier run.
    const unasked = isRetry && earlierParts?.areDropped !== false ? 'salvage' : 'drop';
    return {
      kind,
      params: forComparison(jobKind(kind), params),
      share,
      earlierParts,
      inputs: this.inputs,
      earlier: resume ? 'resume' : unasked,
      delegate: leads ? means.delegate : undefined,
    };
  }
}
