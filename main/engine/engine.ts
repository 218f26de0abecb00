import { setTimeout } from 'node:timers/promises';
import type { Gpu } from '../../gpu/core/device.js';
import { messageOf } from '../../gpu/core/errors.js';
import { isDiskFull, isTransient } from '../formats/file-errors.js';
import { removeTemporaries } from '../formats/leftovers.js';
import type { JobKind } from '../jobs/kind.js';
import { JOB_KINDS, type JobName, type JobParams } from '../jobs/kinds.js';
import { runJob } from '../jobs/runners.js';
import { EarlierParts } from '../parts/earlier-parts.js';
import { ShareMade, type Order } from '../parts/splitting.js';
import { notedCluster } from '../slurm/cluster-note.js';
import { cancelTasks, jobNameOf } from '../slurm/commands.js';
import { Attempt } from './attempt.js';
import { takeDevice } from './device-lock.js';
import { openDevice } from './devices.js';
import { failureOf, type Assignment, type Ending, type Report } from './messages.js';
import { loadTunings } from './tunings.js';

/** The pauses before a job is tried again after a transient error of a disk or share. */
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
  /** The order that Slurm is working on. The queue may not live to cancel it. */
  private slurmOrder: Order | undefined;
  private releaseDevice: () => void = () => undefined;

  constructor(private readonly report: (report: Report) => void) {}

  async run(assignment: Assignment): Promise<Ending> {
    this.cancelling = new AbortController();
    const { signal } = this.cancelling;
    const earlierParts = new EarlierParts();
    for (let faults = 0, tries = 0; ; faults++, tries++) {
      const began = performance.now();
      try {
        return await this.runOnce(assignment, tries > 0, earlierParts);
      } catch (error) {
        if (signal.aborted) return { status: 'cancelled' };
        if (error instanceof ShareMade) return { status: 'done', result: {}, outputs: [] };
        if (isDiskFull(error) && earlierParts.folders.length > 0 && !earlierParts.areDropped) {
          const text = "The disk is full, so an earlier run's parts are dropped to make room.";
          this.report({ type: 'notice', text });
          await earlierParts.drop();
          continue;
        }
        if (performance.now() - began > RECOVERED_MS) faults = 0;
        const seconds =
          isTransient(error) && !this.committing ? RETRY_SECONDS.at(faults) : undefined;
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
    const order = this.slurmOrder;
    const cluster = order && notedCluster(order.folder);
    removeTemporaries(this.attempt?.temporaries ?? []);
    if (order) await cancelTasks(jobNameOf(order.lock), cluster);
    // An orderly exit would wait for the driver to finish what nobody wants any more.
    process.kill(process.pid, 'SIGKILL');
  }

  private async runOnce(
    assignment: Assignment,
    isRetry: boolean,
    earlierParts: EarlierParts,
  ): Promise<Ending> {
    this.committing = undefined;
    this.cancelling.signal.throwIfAborted();
    const kind: JobKind = JOB_KINDS[assignment.kind];
    const ending = new AbortController();
    const signal = AbortSignal.any([this.cancelling.signal, ending.signal]);
    const attempt = (this.attempt = new Attempt(assignment, {
      signal,
      isRetry,
      earlierParts,
      report: this.report,
      openGpu: (wanted) => this.announce(wanted, kind.needsDeviceAlone ?? false, signal),
      delegate: (order) =>
        new Promise((resolve) => {
          this.onDelegated = resolve;
          if (assignment.params.slurm !== undefined) this.slurmOrder = order;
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
      const answer = gaps.length > 0 ? { ...result, partial: gaps.join(' ') } : result;
      const commit = async (): Promise<string[]> => {
        const outputs = await context.outputs.commit(gaps);
        attempt.recordOutputs(answer);
        return outputs;
      };
      return { status: 'done', result: answer, outputs: await (this.committing = commit()) };
    } finally {
      // This ends a wait for the device that the job has not stayed for.
      ending.abort();
      this.slurmOrder = undefined;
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
