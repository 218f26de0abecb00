// beambench for scripts: the jobs of the command and the window, through the same queue.
/// <reference types="@webgpu/types" preserve="true" />
// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- A consumer's compiler needs it.
/// <reference path="../gpu/core/wgsl-reflect.d.ts" preserve="true" />
import type { JobFacts, Progress } from './bridge/runs.js';
import type { Arrays } from './common/arrays.js';
import { InputError } from './common/errors.js';
import { History } from './history/history.js';
import { isJobName, JOB_KINDS, jobKind, type JobName, type JobResults } from './jobs/kinds.js';
import type { ArrayParams, Params } from './jobs/params.js';
import { JobQueue } from './queue/queue.js';
import { errorOf } from './runner/messages.js';
import { historyFile } from './system/home.js';
import { absolutePath } from './system/paths.js';

export type { Run } from './bridge/runs.js';
export type { NdArray, TypedArray } from './common/arrays.js';
export { VERSION } from './system/installation.js';
export { InputError, type ArrayParams, type JobName, type Params, type Progress };

export const JOB_NAMES = Object.keys(JOB_KINDS) as readonly JobName[];

export type Result<Name extends JobName> = JobResults[Name];

export interface Done<Name extends JobName> extends Readonly<JobFacts> {
  readonly result: Result<Name>;
  readonly outputs: readonly string[];
  /** Why the command would end with status 1 although there is a result, as after a failed check. */
  readonly failure?: string;
}

/** The answer of a job without `out`. */
export interface DoneInMemory<Name extends JobName> extends Done<Name> {
  readonly arrays: Arrays;
}

type AnyParams<Name extends JobName> = Params<Name> | ArrayParams<Name>;
type WithoutOut<Name extends JobName> = ArrayParams<Name> & { readonly out?: undefined };

export interface RunOptions {
  /** Cancels the job, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  readonly onNotice?: (text: string) => void;
  /** Gets a search's first hits while it runs, as lines of its CSV file. */
  readonly onFound?: (rows: readonly string[]) => void;
}

export interface SessionOptions {
  /** A history file in place of the user's own, or false to record nothing. */
  readonly history?: string | false;
}

export type Runs = Pick<History, 'file' | 'list' | 'find' | 'search' | 'latestWith'>;

/** Runs jobs in the order they are given, and keeps the device and its compiled kernels. */
export class Session {
  /** What earlier runs did, be they a script's, the command's or the window's. */
  readonly history: Runs;
  private readonly queue: JobQueue;
  private isClosed = false;

  constructor({ history }: SessionOptions = {}) {
    const runs = new History(history ? absolutePath(history) : historyFile());
    this.history = runs;
    this.queue = new JobQueue(history === false ? undefined : runs);
  }

  /** Rejects with an InputError if a file or a parameter is at fault. */
  run<Name extends JobName>(
    name: Name,
    params: WithoutOut<Name>,
    options?: RunOptions,
  ): Promise<DoneInMemory<Name>>;
  run<Name extends JobName>(
    name: Name,
    params: AnyParams<Name>,
    options?: RunOptions,
  ): Promise<Done<Name>>;
  async run<Name extends JobName>(
    name: Name,
    params: AnyParams<Name>,
    { signal, onProgress, onNotice, onFound }: RunOptions = {},
  ): Promise<Done<Name>> {
    if (this.isClosed) throw new Error('This session has been closed.');
    if (!isJobName(name))
      throw new InputError(
        `There is no job "${String(name)}". The jobs are ${JOB_NAMES.join(', ')}.`,
      );
    signal?.throwIfAborted();
    const job = this.queue.submitInMemory(name, { ...params });

    // A listener that throws cancels the job. Its error must not reach the queue, which calls it.
    const stopping = new AbortController();
    const guarded =
      <Value>(listener?: (value: Value) => void) =>
      (value: Value): void => {
        try {
          listener?.(value);
        } catch (error) {
          stopping.abort(error);
        }
      };
    const stop = (): void => stopping.abort(signal?.reason);
    stopping.signal.addEventListener('abort', () => job.cancel());
    signal?.addEventListener('abort', stop);
    job.on('progress', guarded(onProgress)).on('notice', guarded(onNotice));
    job.on('found', guarded(onFound));
    const outcome = await job.outcome;
    signal?.removeEventListener('abort', stop);

    if (outcome.status === 'failed') throw errorOf(outcome);
    if (outcome.status === 'cancelled') {
      stopping.signal.throwIfAborted();
      throw new DOMException('The session was closed before the job had ended.', 'AbortError');
    }
    const { status, ...done } = outcome;
    return { ...done, failure: jobKind(name).failureOf?.(done.result, job.params) };
  }

  /** Cancels what is unfinished, and ends the device process. Until then, Node does not exit. */
  close(): Promise<void> {
    this.isClosed = true;
    return this.queue.close();
  }
}

/** Runs one job in a session of its own. */
export function run<Name extends JobName>(
  name: Name,
  params: WithoutOut<Name>,
  options?: RunOptions & SessionOptions,
): Promise<DoneInMemory<Name>>;
export function run<Name extends JobName>(
  name: Name,
  params: AnyParams<Name>,
  options?: RunOptions & SessionOptions,
): Promise<Done<Name>>;
export async function run<Name extends JobName>(
  name: Name,
  params: AnyParams<Name>,
  options: RunOptions & SessionOptions = {},
): Promise<Done<Name>> {
  const session = new Session(options);
  try {
    return await session.run(name, params, options);
  } finally {
    await session.close();
  }
}
