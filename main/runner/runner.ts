import { setTimeout } from 'node:timers/promises';
import type { Gpu } from '../../gpu/core/device.js';
import type { Ending } from '../bridge/runs.js';
import type { Arrays, GivenArrays } from '../common/arrays.js';
import { InputError, messageOf } from '../common/errors.js';
import { takeDevice } from '../device/device-lock.js';
import { openDevice } from '../device/devices.js';
import { loadTunings } from '../device/tunings.js';
import { writeArrays } from '../io/array-file.js';
import { jobKind } from '../jobs/kinds.js';
import { fieldNamedIn } from '../jobs/paths.js';
import { removeTemporaries } from '../outputs/leftovers.js';
import { EarlierParts } from '../parts/earlier-parts.js';
import { ShareMade, type Order } from '../parts/splitting.js';
import { isDiskFull, isTransient } from '../system/file-errors.js';
import { notedCluster } from '../system/slurm/cluster-note.js';
import { cancelTasks, jobNameOf } from '../system/slurm/commands.js';
import { Attempt } from './attempt.js';
import { failureOf, type Assignment, type Report } from './messages.js';
import { Readings } from './readings.js';

/** The pauses before a job is tried again after a transient error of a disk or of NFS. */
const RETRY_SECONDS = [1, 4, 15, 60];
/** After this long without an error, the count of retries starts again. */
const RECOVERED_MS = 600_000;

/** Readers know their file, but not the parameter that has named it. */
function withField(error: unknown, { kind, params }: Assignment): unknown {
  if (!(error instanceof InputError) || error.field) return error;
  return Object.assign(error, { field: fieldNamedIn(error.message, jobKind(kind), params) });
}

/** Undefined if the job has none. */
function allArrays({ arraysInFiles = {} }: Assignment, sent?: Arrays): GivenArrays | undefined {
  const arrays = { ...arraysInFiles, ...sent };
  return Object.keys(arrays).length > 0 ? arrays : undefined;
}

/** The part of an ending that holds the job's arrays. */
async function handOver(
  { resultFile }: Assignment,
  arrays: Arrays | undefined,
): Promise<Pick<Ending & { status: 'done' }, 'arrays' | 'arraysInFiles'>> {
  if (!arrays) return {};
  if (resultFile === undefined) return { arrays };
  return { arraysInFiles: await writeArrays(resultFile, arrays) };
}

/** Runs jobs one at a time, and keeps the device open between them. */
export class Runner {
  onDelegated: (ending: Ending) => void = () => undefined;
  private opened: { wanted: string | undefined; gpu: Promise<Gpu> } | undefined;
  private readonly readings = new Readings();
  private cancelling = new AbortController();
  private attempt: Attempt | undefined;
  private committing: Promise<unknown> | undefined;
  /** The order that Slurm is working on. The queue may not live to cancel it. */
  private slurmOrder: Order | undefined;
  private releaseDevice: () => void = () => undefined;

  constructor(private readonly report: (report: Report) => void) {}

  /** `arrays` are those that the parameters name, which may still be on their way. */
  async run(assignment: Assignment, arrays?: Promise<Arrays>): Promise<Ending> {
    this.cancelling = new AbortController();
    const { signal } = this.cancelling;
    const earlierParts = new EarlierParts();
    for (let faults = 0, tries = 0; ; faults++, tries++) {
      const began = performance.now();
      try {
        const given = allArrays(assignment, await arrays);
        return await this.runOnce(assignment, tries > 0, earlierParts, given);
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
        if (seconds === undefined) return failureOf(withField(error, assignment));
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
    arrays: GivenArrays | undefined,
  ): Promise<Ending> {
    this.committing = undefined;
    this.cancelling.signal.throwIfAborted();
    const kind = jobKind(assignment.kind);
    const ending = new AbortController();
    const signal = AbortSignal.any([this.cancelling.signal, ending.signal]);
    const reading = await this.readings.begin(assignment, arrays);
    const attempt = (this.attempt = new Attempt(assignment, {
      signal,
      reading,
      isRetry,
      earlierParts,
      arrays,
      report: this.report,
      openGpu: async (wanted) => {
        const alone = kind.needsDeviceAlone ?? false;
        const gpu = await this.announce(wanted, alone, signal);
        gpu.spares.want(assignment.wantsArrays === true && !alone);
        if (assignment.series === undefined) gpu.spares.dropKept();
        return gpu;
      },
      delegate: (order) =>
        new Promise((resolve) => {
          this.onDelegated = resolve;
          if (assignment.params.slurm !== undefined) this.slurmOrder = order;
          this.report({ type: 'delegate', order });
        }),
    }));
    const { context } = attempt;
    try {
      const { group } = assignment;
      const result = group
        ? await (await import('./group.js')).runGroup(assignment, group, context)
        : await (await kind.load()).run(assignment.params, context);
      signal.throwIfAborted();
      const gaps = attempt.gaps();
      if (gaps.length > 0 && assignment.consent?.refusesPartial) throw new InputError(gaps[0]);
      const arraysMade = await handOver(assignment, context.memory?.arrays);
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
      const outputs = await (this.committing = commit());
      return { status: 'done', result: answer, outputs, ...arraysMade };
    } finally {
      // A job may fail while it is still waiting for the device. This ends that wait.
      ending.abort();
      this.slurmOrder = undefined;
      this.releaseDevice();
      await this.readings.end(reading);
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
