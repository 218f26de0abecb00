import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { InputError, messageOf } from '../common/errors.js';
import { Pool } from '../common/pool.js';
import type { ErrorFields } from '../system/file-errors.js';

export interface Request {
  readonly module: string;
  readonly task: string;
  readonly args: readonly unknown[];
}

type Task<Modules, Module extends keyof Modules, Name extends keyof Modules[Module]> = Extract<
  Modules[Module][Name],
  (...args: never[]) => unknown
>;

/** Runs the functions of `Modules` on threads, which start only when the others are busy. */
export class WorkerPool<Modules> {
  /** What the workers have read from files. */
  bytesRead = 0;
  /** The HDF5 files that they have opened, also by links. */
  readonly opened = new Set<string>();
  /** Resolves when the first thread has been given its task. */
  readonly started: Promise<void>;
  private onStarted: () => void = () => undefined;
  private readonly threads: Pool<Worker>;
  private crash: Error | undefined;
  private readonly all = new Set<Worker>();

  /** `script` is the threads' program. */
  constructor(
    readonly size: number,
    private readonly script: string,
  ) {
    this.started = new Promise((resolve) => (this.onStarted = resolve));
    this.threads = new Pool(size, () => this.start());
  }

  run<Module extends keyof Modules & string, Name extends keyof Modules[Module] & string>(
    module: Module,
    task: Name,
    ...args: Parameters<Task<Modules, Module, Name>>
  ): Promise<Awaited<ReturnType<Task<Modules, Module, Name>>>> {
    const value = this.threads.use((worker) => this.ask(worker, { module, task, args }));
    return value as Promise<Awaited<ReturnType<Task<Modules, Module, Name>>>>;
  }

  /** Ends the threads, and with them every file they hold open. */
  async close(): Promise<void> {
    await Promise.all([...this.all].map((worker) => worker.terminate()));
  }

  private async ask(worker: Worker, request: Request): Promise<unknown> {
    // A thread that has crashed would never answer.
    if (this.crash) throw this.crash;
    worker.postMessage(request);
    this.onStarted();
    const [reply] = (await once(worker, 'message').catch((error: unknown) => {
      throw (this.crash = new Error(`A decoding thread crashed: ${messageOf(error)}`));
    })) as [Reply];
    this.bytesRead += reply.bytesRead;
    for (const path of reply.opened ?? []) this.opened.add(path);
    if ('value' in reply) return reply.value;
    const error = reply.badInput ? new InputError(reply.error) : new Error(reply.error);
    throw Object.assign(error, reply.fields);
  }

  private start(): Worker {
    const worker = new Worker(this.script, { execArgv: [] });
    this.all.add(worker);
    return worker;
  }
}

export type Reply = { readonly bytesRead: number; readonly opened?: readonly string[] } & (
  | { readonly value: unknown }
  | { readonly error: string; readonly badInput: boolean; readonly fields?: ErrorFields }
);
