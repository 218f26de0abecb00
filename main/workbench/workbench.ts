// What stands behind a window: the queue, the history, previews and the viewer.
import { EventEmitter } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { envelopePieces } from '../bridge/envelope.js';
import type { Handlers } from '../bridge/replies.js';
import {
  REQUESTS,
  VIEW_REQUESTS,
  type Method,
  type OWN_REQUESTS,
  type Request,
  type ViewMethod,
} from '../bridge/requests.js';
import { kernelNameOf } from '../jobs/lab/ab/manifest-file.js';
import { exportSession } from '../jobs/lab/ab/session-export.js';
import { importSession } from '../jobs/lab/ab/session-import.js';
import { InputError, messageOf } from '../common/errors.js';
import { History } from '../history/history.js';
import { commandFor } from '../jobs/command-line.js';
import { isMadeInParts, parseParams, type JobKind } from '../jobs/kind.js';
import { isJobName, JOB_KINDS, type JobName } from '../jobs/kinds.js';
import { partsKeptBy } from '../outputs/stores.js';
import { runBatch } from '../queue/batch/batch.js';
import type { Job } from '../queue/job.js';
import { JobQueue } from '../queue/queue.js';
import { historyFile, workbenchFolder } from '../system/home.js';
import { listFolder } from './folders.js';
import { Followers } from './followers.js';
import { JobBoard } from './job-board.js';
import { Previews } from './previews.js';
import { recallState, rememberState } from './remembered.js';
import { searchRuns } from './run-search.js';
import { SavedQueue, type SavedJob } from './saved-queue.js';
import { recallEdits, saveEdit } from './shader-edits.js';
import { standingOf } from './standing.js';
import { Viewer } from './viewer.js';

function jobNamed(kind: string): JobName {
  if (isJobName(kind)) return kind;
  throw new InputError(`There is no kind of job "${kind}".`);
}

export class Workbench extends EventEmitter<{ state: [Record<string, unknown>] }> {
  readonly board = new JobBoard(() => this.saveQueueSoon());
  readonly history = new History(historyFile());
  readonly queue: JobQueue;
  private readonly previews: Previews;
  private readonly viewer: Viewer;
  private readonly followers: Followers;
  private readonly saved = new SavedQueue();
  private isSaveDue = false;
  private isClosed = false;

  private readonly handlers: Handlers<keyof typeof OWN_REQUESTS> = {
    jobs: ({ since }) => this.board.changedSince(since),
    submit: ({ kind, params, replaces }) => ({
      id: this.board.add(this.queue.submit(jobNamed(kind), params, { replaces })),
    }),
    batch: async ({ inputs, params, replaces }) => {
      const watch = (job: Job<'reconstruct'>): void => {
        if (this.isClosed) job.cancel();
        else this.board.add(job);
      };
      return {
        scans: await runBatch(this.queue, this.history, inputs, params, watch, { replaces }),
      };
    },
    follow: (request) => this.followers.follow(request),
    unfollow: ({ id }) => {
      this.followers.unfollow(id);
      return {};
    },
    cancel: ({ id }) => {
      this.board.cancel(id);
      return {};
    },
    dismiss: ({ id }) => {
      this.board.dismiss(id);
      return {};
    },
    kept: (request) => ({ parts: partsKeptBy(request) }),
    preview: (request) => this.previews.run(request),
    previewProgress: ({ view }) => ({ progress: this.previews.progressOf(view) }),
    cancelPreview: ({ view }) => {
      this.previews.cancel(view);
      return {};
    },
    command: ({ kind, params }) => {
      const definition: JobKind = JOB_KINDS[jobNamed(kind)];
      return { text: commandFor(kind, definition, parseParams(definition, params)) };
    },
    runs: async ({ search, kind }) => ({ runs: await searchRuns(this.history, search, kind) }),
    run: async ({ id }) => ({ run: await this.history.find(id) }),
    standing: (request) => standingOf(this.history, request),
    timings: async ({ run }) => ({ records: await this.history.timingsOf(run) }),
    state: async () => {
      const samples = join(workbenchFolder(), 'samples');
      await mkdir(samples, { recursive: true }).catch(() => undefined);
      return {
        state: recallState('state'),
        samples,
        scratch: this.previews.folder,
        separator: sep,
      };
    },
    saveState: ({ state: changes }) => {
      const state = { ...recallState('state'), ...changes };
      rememberState('state', state);
      this.emit('state', state);
      return {};
    },
    edits: () => recallEdits(),
    exportSession: async ({ run: id, out }) => {
      const run = await this.history.find(id);
      if (!run) throw new InputError(`Run ${id} is no longer in the history.`);
      return { outputs: await exportSession(this.history, run, out, true) };
    },
    importSession: ({ path }) => importSession(this.history, path),
    times: async ({ kernel }) => ({
      times: await this.history.timesOf(await kernelNameOf(kernel)),
    }),
    diagnose: (request) => this.previews.diagnose(request),
    saveEdit,
    folder: ({ path }) => listFolder(path),
  };

  /** `node` is a stock Node for the child processes; by default the one that runs this. */
  constructor(node?: string) {
    super();
    this.queue = new JobQueue(this.history, node);
    this.previews = new Previews(node);
    this.viewer = new Viewer(node);
    this.followers = new Followers(node);
    this.saved.takeOver((jobs) => {
      for (const job of jobs) this.restore(job);
      return this.saved.save(this.board.unfinished());
    });
  }

  /** Takes anything at all from a window, and gives the reply's envelope. */
  async answer(method: unknown, given: unknown): Promise<Buffer> {
    const pieces = await this.answerInPieces(method, given);
    return pieces.length === 1 && Buffer.isBuffer(pieces[0]) ? pieces[0] : Buffer.concat(pieces);
  }

  async answerInPieces(method: unknown, given: unknown): Promise<Uint8Array[]> {
    const isKnown = typeof method === 'string' && Object.hasOwn(REQUESTS, method);
    const request = isKnown ? REQUESTS[method as Method].safeParse(given).data : undefined;
    if (!isKnown || !request)
      return envelopePieces(() => Promise.reject(new InputError('That is not a valid request.')));
    if (Object.hasOwn(VIEW_REQUESTS, method))
      return [await this.viewer.ask(method as ViewMethod, request)];
    const handler = this.handlers[method as keyof typeof OWN_REQUESTS] as (
      request: Request<Method>,
    ) => object;
    return envelopePieces(() => handler(request));
  }

  /** Its jobs are stopped, and stay saved for the next workbench. */
  async close(): Promise<void> {
    this.saveQueue();
    this.isClosed = true;
    this.viewer.close();
    await Promise.all([this.queue.close(), this.previews.close(), this.followers.close()]);
  }

  /** One that was running is only offered, since it may be what ended the workbench. */
  private restore({ kind, params, hadStarted }: SavedJob): void {
    if (!isJobName(kind)) return;
    if (hadStarted) {
      const kept = isMadeInParts(JOB_KINDS[kind]) ? partsKeptBy(params) : undefined;
      return this.board.addEnded({ kind, params, status: 'interrupted', kept });
    }
    try {
      this.board.add(this.queue.submit(kind, params));
    } catch (error) {
      this.board.addEnded({ kind, params, status: 'failed', error: messageOf(error) });
    }
  }

  /** The jobs of a batch come all at once, and are saved so. */
  private saveQueueSoon(): void {
    if (!this.isSaveDue) queueMicrotask(() => this.saveQueue());
    this.isSaveDue = true;
  }

  private saveQueue(): void {
    this.isSaveDue = false;
    if (!this.isClosed) this.saved.save(this.board.unfinished());
  }
}
