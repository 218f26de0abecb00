import { setTimeout } from 'node:timers/promises';
import type { Gpu } from '../../gpu/core/device.js';
import { messageOf } from '../../gpu/core/errors.js';
import { isPassing } from '../formats/file-errors.js';
import { removeTemporaries } from '../formats/leftovers.js';
import type { JobKind } from '../jobs/kind.js';
import { JOB_KINDS, type JobName, type JobParams } from '../jobs/kinds.js';
import { runJob } from '../jobs/runners.js';
import { ShareMade } from '../parts/splitting.js';
import { cancelTasks, jobNameOf } from '../slurm/commands.js';
import { Attempt } from './attempt.js';
import { takeDevice } from './device-lock.js';
import { openDevice } from './devices.js';
import { failureOf, type Assignment, type Ending, type Report } from './messages.js';
import { loadTunings } from './tunings.js';

/** The pauses before a job is tried again after a passing fault of a disk or share. */
const RETRY_SECONDS = [1, 4, 15, 60];
/** A fault after this much work is a new one. */
const RECOVERED_MS = 600_000;

/** Runs jobs one at a time, and keeps the device open between them. */
export class Engine {
  onDelegated: (ending: Ending) => void = () => undefined;
  private opened: { wanted: string | undefined; gpu: Promise<Gpu> } | undefined;
  private cancelling = new AbortController();
  private attempt: Attempt | undefined;
  private committing: Promise<unknown> | undefined;
  /** The Slurm job that is working for this process, whose queue may not live to cancel it. */
  private slurmJob: string | undefined;
  private releaseDevice: () => void = () => undefined;

  constructor(private readonly report: (report: Report) => void) {}

  async run(assignment: Assignment): Promise<Ending> {
    this.cancelling = new AbortController();
    const { signal } = this.cancelling;
    for (let faults = 0; ; faults++) {
      const began = performance.now();
      try {
        return await this.runOnce(assignment, faults > 0);
      } catch (error) {
        if (signal.aborted) return { status: 'cancelled' };
        if (error instanceof ShareMade) return { status: 'done', result: {}, outputs: [] };
        if (performance.now() - began > RECOVERED_MS) faults = 0;
        const seconds = isPassing(error) && !this.committing ? RETRY_SECONDS.at(faults) : undefined;
        if (seconds === undefined) return failureOf(error);
        this.report({ type: 'notice', text: `${messageOf(error)} Trying again in ${seconds} s.` });
        this.report({ type: 'progress', progress: { stage: 'Waiting', done: 0, total: 2 } });
        await setTimeout(1000 * seconds, undefined, { signal }).catch(() => undefined);
      }
    }
  }

  cancel(): void {
    this.cancelling.abort();
  }

  /** Clears up and ends this process, for when nobody is waiting for the job any more. */
  async abandon(): Promise<void> {
    this.cancel();
    // Half of a job's outputs would be worse than all or none.
    if (this.committing) await this.committing.catch(() => undefined);
    removeTemporaries(this.attempt?.temporaries ?? []);
    if (this.slurmJob !== undefined) await cancelTasks(this.slurmJob);
    // An orderly exit would wait for the driver to finish what nobody wants any more.
    process.kill(process.pid, 'SIGKILL');
  }

  private async runOnce(assignment: Assignment, isRetry: boolean): Promise<Ending> {
    this.committing = undefined;
    this.cancelling.signal.throwIfAborted();
    const kind: JobKind = JOB_KINDS[assignment.kind];
    const ending = new AbortController();
    const signal = AbortSignal.any([this.cancelling.signal, ending.signal]);
    const attempt = (this.attempt = new Attempt(assignment, {
      signal,
      isRetry,
      report: this.report,
      openGpu: (wanted) => this.announce(wanted, kind.needsDeviceAlone ?? false, signal),
      delegate: (order) =>
        new Promise((resolve) => {
          this.onDelegated = resolve;
          if (assignment.params.slurm !== undefined) this.slurmJob = jobNameOf(order.lock);
          this.report({ type: 'delegate', order });
        }),
    }));
    const { context } = attempt;
    try {
      const result = await runJob(
        assignment.kind,
        assignment.params as JobParams<JobName>,
        context,
      );
      signal.throwIfAborted();
      const gaps = attempt.gaps();
      context.progress('Flushing', 0, 1);
      await context.outputs.flush();
      signal.throwIfAborted();
      this.report({ type: 'committing' });
      const committing = (this.committing = context.outputs.commit(gaps));
      const partial = gaps.length > 0 ? { partial: gaps.join(' ') } : {};
      return { status: 'done', result: { ...result, ...partial }, outputs: await committing };
    } finally {
      // This ends a wait for the device that the job has not stayed for.
      ending.abort();
      this.slurmJob = undefined;
      this.releaseDevice();
      await context.files.close();
      removeTemporaries(attempt.temporaries);
    }
  }

  private async announce(
    wanted: string | undefined,
    alone: boolean,
    signal: AbortSignal,
  ): Promise<Gpu> {
    const gpu = await this.deviceFor(wanted);
    const notice = (text: string): void => this.report({ type: 'notice', text });
    const tunings = await loadTunings(gpu.info, notice);
    // A job may have ended without waiting for its device.
    signal.throwIfAborted();
    gpu.info = { ...gpu.info, tunings };
    this.report({ type: 'device', device: gpu.info });

    const onWait = (pid: number): void => {
      notice(`Waiting for beambench process ${pid}: timing needs ${gpu.info.name} to itself.`);
      this.report({ type: 'progress', progress: { stage: 'Waiting', done: 0, total: 2 } });
    };
    this.releaseDevice = await takeDevice({
      device: gpu.info.name,
      address: gpu.adapter.address,
      alone,
      signal,
      onWait,
    });
    return gpu;
  }

  private async deviceFor(wanted: string | undefined): Promise<Gpu> {
    const { opened } = this;
    const current = await opened?.gpu.catch(() => undefined);
    if (current && !current.lost && opened?.wanted === wanted) return current;
    current?.close();
    this.opened = { wanted, gpu: openDevice(wanted) };
    return this.opened.gpu;
  }
}
