import { rmSync } from 'node:fs';
import type { Gpu } from '../../gpu/core/device.js';
import { InputError, messageOf } from '../../gpu/core/errors.js';
import { MIB } from '../../gpu/core/numbers.js';
import { Files } from '../formats/files.js';
import { Outputs } from '../formats/outputs.js';
import { MEMORY_SHARES, type JobContext } from '../jobs/context.js';
import { DEFAULT_MEMORY_MIB } from '../jobs/fields.js';
import type { JobName, JobParams } from '../jobs/kinds.js';
import { runJob } from '../jobs/runners.js';
import { listDevices, openDevice } from './devices.js';
import type { Ending, Report } from './messages.js';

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

  constructor(private readonly report: (report: Report) => void) {}

  async run<Name extends JobName>(kind: Name, params: JobParams<Name>): Promise<Ending> {
    this.cancelling = new AbortController();
    this.temporaries = [];
    const context = this.createContext(params);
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

  private createContext({
    device,
    memory = DEFAULT_MEMORY_MIB,
    force = false,
  }: CommonParams): JobContext {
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
      gpu: () => (gpu ??= this.announce(device)),
      listDevices,
      addInputs(paths): void {
        for (const path of paths) inputs.add(path);
        report({ type: 'inputs', paths });
      },
      addKernelTimes: (times) => report({ type: 'kernelTimes', times }),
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

  private async announce(wanted: string | undefined): Promise<Gpu> {
    const { signal } = this.cancelling;
    const gpu = await this.deviceFor(wanted);
    // A job may have ended without waiting for its device.
    if (signal === this.cancelling.signal) this.report({ type: 'device', device: gpu.info });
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
