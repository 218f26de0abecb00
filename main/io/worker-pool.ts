import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { InputError, messageOf } from '../common/errors.js';
import { Pool } from '../common/pool.js';
import type { ErrorFields } from '../system/file-errors.js';

export interface Request {
  readonly module: string;
  readonly task: string;
  readonly args: readonly unknown[];
  readonly readsSwmr?: boolean;
}

type Task<Modules, Module extends keyof Modules, Name extends keyof Modules[Module]> = Extract<
  Modules[Module][Name],
  (...args: never[]) => unknown
>;

/** By their scripts: threads that were started before any pool. */
const ahead = new Map<string, Worker>();

function startWorker(script: string, module: string | undefined): Worker {
  const worker = new Worker(script, { execArgv: [], workerData: module });
  // While a reply is awaited, its listener holds the process.
  worker.unref();
  return worker;
}

/** Starts a thread for the first pool that needs one, and has it load a module. */
export function startAhead(script: string, module: string): void {
  const worker = startWorker(script, module);
  ahead.set(script, worker);
  worker.once('error', () => ahead.delete(script));
}

function crashOf(error: unknown): Error {
  return new Error(`A decoding thread crashed: ${messageOf(error)}`);
}

/**
 * Runs the functions of `Modules` on threads, which start only when the others are busy. Idle ones
 * do not keep the process alive.
 */
export class WorkerPool<Modules> {
  /** What the workers have read from files. */
  bytesRead = 0;
  /** The HDF5 files that they have opened, also by links. */
  readonly opened = new Set<string>();
  /** Resolves when the first thread has been given its task. */
  readonly started: Promise<void>;
  /** Whether the present threads have had a task, and so may hold files open. */
  isUsed = false;
  /** Whether they may open an HDF5 file that a SWMR writer is still adding to. */
  readsSwmr = false;
  private onStarted: () => void = () => undefined;
  private threads: Pool<Worker>;
  private crash: Error | undefined;
  private readonly all = new Set<Worker>();
  /** Those that were started ahead of their first task. */
  private readonly spares: Worker[] = [];

  /** `script` is the threads' program. */
  constructor(
    readonly size: number,
    private readonly script: string,
  ) {
    this.started = new Promise((resolve) => (this.onStarted = resolve));
    this.threads = this.newThreads();
  }

  /** Starts threads until there are so many, and has them load a module. */
  warmUp(module: keyof Modules & string, count = this.size): void {
    while (this.all.size < count) this.spares.push(this.start(module));
  }

  run<Module extends keyof Modules & string, Name extends keyof Modules[Module] & string>(
    module: Module,
    task: Name,
    ...args: Parameters<Task<Modules, Module, Name>>
  ): Promise<Awaited<ReturnType<Task<Modules, Module, Name>>>> {
    const value = this.threads.use((worker) => this.ask(worker, { module, task, args }));
    return value as Promise<Awaited<ReturnType<Task<Modules, Module, Name>>>>;
  }

  /** Ends the threads, and with them every file they hold open. A later task gets new ones. */
  async close(): Promise<void> {
    const ending = [...this.all].map((worker) => worker.terminate());
    this.all.clear();
    this.spares.length = 0;
    this.threads = this.newThreads();
    this.isUsed = false;
    this.crash = undefined;
    await Promise.all(ending);
  }

  private newThreads(): Pool<Worker> {
    return new Pool(this.size, () => this.spares.shift() ?? this.start());
  }

  private async ask(worker: Worker, request: Request): Promise<unknown> {
    // A thread that has crashed would never answer.
    if (this.crash) throw this.crash;
    this.isUsed = true;
    worker.postMessage({ ...request, readsSwmr: this.readsSwmr });
    this.onStarted();
    const [reply] = (await once(worker, 'message').catch((error: unknown) => {
      throw crashOf(error);
    })) as [Reply];
    this.bytesRead += reply.bytesRead;
    for (const path of reply.opened ?? []) this.opened.add(path);
    if ('value' in reply) return reply.value;
    const error = reply.badInput ? new InputError(reply.error) : new Error(reply.error);
    throw Object.assign(error, reply.fields);
  }

  private start(module?: string): Worker {
    const worker = ahead.get(this.script) ?? startWorker(this.script, module);
    ahead.delete(this.script);
    this.all.add(worker);
    worker.on('error', (error) => (this.crash = crashOf(error)));
    return worker;
  }
}

export type Reply = { readonly bytesRead: number; readonly opened?: readonly string[] } & (
  | { readonly value: unknown }
  | { readonly error: string; readonly badInput: boolean; readonly fields?: ErrorFields }
);
