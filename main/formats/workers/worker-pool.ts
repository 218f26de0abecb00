import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { InputError } from '../../../gpu/core/errors.js';
import { Pool } from '../../../gpu/core/pool.js';
import { builtScript } from '../../installation.js';
import type { Modules, Reply, Request } from './protocol.js';

type Task<Module extends keyof Modules, Name extends keyof Modules[Module]> = Extract<
  Modules[Module][Name],
  (...args: never[]) => unknown
>;

/** Runs decoding and HDF5 tasks on threads, which start only when the others are busy. */
export class WorkerPool {
  /** What the workers have read from files. */
  bytesRead = 0;
  private readonly turns: Pool<number>;
  private readonly idle: Worker[] = [];
  private readonly all = new Set<Worker>();

  constructor(readonly size: number) {
    this.turns = new Pool(Array.from({ length: size }, (_, turn) => turn));
  }

  run<Module extends keyof Modules, Name extends keyof Modules[Module] & string>(
    module: Module,
    task: Name,
    ...args: Parameters<Task<Module, Name>>
  ): Promise<Awaited<ReturnType<Task<Module, Name>>>> {
    const value = this.turns.use(() => this.ask({ module, task, args }));
    return value as Promise<Awaited<ReturnType<Task<Module, Name>>>>;
  }

  /** Ends the threads, and with them every file they hold open. */
  async close(): Promise<void> {
    await Promise.all([...this.all].map((worker) => worker.terminate()));
  }

  private async ask(request: Request): Promise<unknown> {
    const worker = this.idle.pop() ?? this.start();
    worker.postMessage(request);
    const [reply] = (await once(worker, 'message')) as [Reply];
    this.idle.push(worker);
    this.bytesRead += reply.bytesRead;
    if ('value' in reply) return reply.value;
    throw reply.badInput ? new InputError(reply.error) : new Error(reply.error);
  }

  private start(): Worker {
    // A package under geotiff fails to load in a thread that has no workerData.
    const options = { execArgv: [], workerData: {} };
    const worker = new Worker(builtScript('main/formats/workers/worker.js'), options);
    this.all.add(worker);
    return worker;
  }
}
