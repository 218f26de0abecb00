import { EventEmitter } from 'node:events';
import type { DeviceInfo } from '../../gpu/core/device-info.js';
import { mergeTimes } from '../../gpu/core/timer.js';
import type { Group } from '../bridge/group.js';
import type { Ending, JobFacts, Progress } from '../bridge/runs.js';
import type { Arrays, ArraysInFiles } from '../common/arrays.js';
import type { JobName, JobParams, JobResults } from '../jobs/kinds.js';
import type { Consent } from '../outputs/consent.js';
import type { Report } from '../runner/messages.js';

export type Outcome<Name extends JobName = JobName> = Ending<JobResults[Name]> & JobFacts;

/** What a job takes from its caller's memory, and gives back there. */
export interface InMemory {
  /** By the names that stand for them among the parameters. */
  readonly arrays?: Arrays;
  readonly arraysInFiles?: ArraysInFiles;
  readonly wantsArrays?: boolean;
  /** An existing file that takes the result's arrays. */
  readonly resultFile?: string;
  /** The name of the series that it belongs to, whose example is among the arrays. */
  readonly series?: string;
}

interface JobEvents {
  start: [];
  progress: [Progress];
  notice: [string];
  found: [readonly string[]];
  device: [DeviceInfo];
  cancel: [];
  report: [Report];
}

/** A job in the queue: what callers watch and cancel, and what the queue fills in. */
export class Job<Name extends JobName = JobName> extends EventEmitter<JobEvents> {
  /** Never rejects: a failure is an outcome too. */
  readonly outcome: Promise<Outcome<Name>>;
  readonly facts: JobFacts = { inputs: [], notices: [], kernelTimes: [], seconds: 0 };
  readonly temporaries: string[] = [];
  isCancelled = false;
  private resolve: (outcome: Outcome<Name>) => void = () => undefined;

  constructor(
    readonly kind: Name,
    readonly params: JobParams<Name>,
    readonly consent: Consent = {},
    readonly memory: InMemory = {},
    /** Set if it stands for these jobs. Its result is then a `GroupResult`. */
    readonly group?: Group,
  ) {
    super();
    this.outcome = new Promise((resolve) => (this.resolve = resolve));
  }

  cancel(): void {
    if (this.isCancelled) return;
    this.isCancelled = true;
    this.emit('cancel');
  }

  notice(text: string): void {
    if (this.facts.notices.includes(text)) return;
    this.facts.notices.push(text);
    this.emit('notice', text);
  }

  /** Takes in what the device process has said of it. */
  absorb(report: Report): void {
    const { facts } = this;
    this.emit('report', report);
    if (report.type === 'progress') this.emit('progress', report.progress);
    if (report.type === 'notice') this.notice(report.text);
    if (report.type === 'found') this.emit('found', report.rows);
    if (report.type === 'timings') (facts.timings ??= []).push(report.record);
    if (report.type === 'temporary') this.temporaries.push(report.path);
    if (report.type === 'inputs') facts.inputs = [...new Set([...facts.inputs, ...report.paths])];
    if (report.type === 'kernelTimes')
      facts.kernelTimes = mergeTimes([...facts.kernelTimes, ...report.times]);
    if (report.type === 'device') {
      facts.device = report.device;
      this.emit('device', report.device);
    }
  }

  end(ending: Ending): void {
    this.resolve({ ...(ending as Ending<JobResults[Name]>), ...this.facts });
  }
}
