import { rmSync } from 'node:fs';
import type { Gpu } from '../../gpu/core/device.js';
import { InputError, messageOf } from '../../gpu/core/errors.js';
import { MIB } from '../../gpu/core/numbers.js';
import { Files } from '../formats/files.js';
import { Outputs } from '../formats/outputs.js';
import { MEMORY_SHARES, type JobContext } from '../jobs/context.js';
import { DEFAULT_MEMORY_MIB } from '../jobs/fields.js';
import type { JobKind } from '../jobs/kind.js';
import { JOB_KINDS, type JobName, type JobParams } from '../jobs/kinds.js';
import { runJob } from '../jobs/runners.js';
import { takeDevice } from './device-lock.js';
import { listDevices, openDevice } from './devices.js';
import type { Ending, RecalledRun, Report } from './messages.js';
import { loadTunings } from './tunings.js';

const PROGRESS_INTERVAL_MS = 50;

/** The parameters that mean the same in every kind of job that has them. */
interface CommonParams {
  readonly device?: string;
  readonly memory?: number;
  readonly force?: boolean;
}

/** Runs jobs one at a time, and keeps the device open between them. */
export class Engine {
  private opened: { wanted: string | undefined; gpu: Promise<Gpu> } | undefined;
  private cancelling = new AbortController();
  private temporaries: string[] = [];
  private releaseDevice: () => void = () => undefined;

  constructor(private readonly report: (report: Report) => void) {}

  async run<Name extends JobName>(
    kind: Name,
    params: JobParams<Name>,
    recalled: readonly RecalledRun[] = [],
  ): Promise<Ending> {
    this.cancelling = new AbortController();
    this.temporaries = [];
    const context = this.createContext(JOB_KINDS[kind], params, recalled);
    try {
      const result = await runJob(kind, params, context);
      context.signal.throwIfAborted();
      context.progress('Flushing', 0, 1);
      await context.outputs.flush();
      context.signal.throwIfAborted();
      this.report({ type: 'committing' });
      return { status: 'done', result, outputs: await context.outputs.commit() };
    } catch (error) {
      if (context.signal.aborted) return { status: 'cancelled' };
      return { status: 'failed', error: messageOf(error), badInput: error instanceof InputError };
    } finally {
      // This ends a wait for the device that the job has not stayed for.
      this.cancelling.abort();
      this.releaseDevice();
      await context.files.close();
      this.removeTemporaries();
    }
  }

  cancel(): void {
    this.cancelling.abort();
  }

  removeTemporaries(): void {
    for (const path of this.temporaries) {
      try {
        rmSync(path, { recursive: true, force: true, maxRetries: 3 });
      } catch {
        // The queue tries again once this process has let go of it.
      }
    }
  }

  private createContext(
    kind: JobKind,
    params: CommonParams,
    recalled: readonly RecalledRun[],
  ): JobContext {
    const { device, memory = DEFAULT_MEMORY_MIB, force = false } = params;
    const { report } = this;
    const inputs = new Set<string>();
    const addTemporary = (path: string): void => {
      this.temporaries.push(path);
      report({ type: 'temporary', path });
    };
    let gpu: Promise<Gpu> | undefined;
    let shown = { stage: '', at: 0 };
    return {
      signal: this.cancelling.signal,
      files: new Files(memory * MIB * MEMORY_SHARES.decoding),
      outputs: new Outputs(inputs, force, addTemporary),
      gpu: () => (gpu ??= this.announce(device, kind.needsDeviceAlone ?? false)),
      listDevices,
      addInputs(paths): void {
        for (const path of paths) inputs.add(path);
        report({ type: 'inputs', paths });
      },
      addKernelTimes: (times) => report({ type: 'kernelTimes', times }),
      addTimings: (record) => report({ type: 'timings', record }),
      recall: (run) => recalled.find(({ id }) => id === run) as RecalledRun,
      setDeadline: (deadline) => report({ type: 'deadline', deadline }),
      addTemporary,
      progress(stage, done, total): void {
        const now = performance.now();
        if (stage === shown.stage && done < total && now - shown.at < PROGRESS_INTERVAL_MS) return;
        shown = { stage, at: now };
        report({ type: 'progress', progress: { stage, done, total } });
      },
      notice: (text) => report({ type: 'notice', text }),
    };
  }

  private async announce(wanted: string | undefined, alone: boolean): Promise<Gpu> {
    const { signal } = this.cancelling;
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
    this.releaseDevice = await takeDevice({ device: gpu.info.name, alone, signal, onWait });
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
