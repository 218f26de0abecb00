import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Replies } from '../bridge/replies.js';
import type { Request } from '../bridge/requests.js';
import type { Progress } from '../bridge/runs.js';
import { InputError } from '../common/errors.js';
import { jobKind } from '../jobs/kinds.js';
import type { CompileResult } from '../jobs/lab/compile/schema.js';
import { withoutPartFields } from '../jobs/part-fields.js';
import { forPreview } from '../jobs/roles.js';
import { JobQueue } from '../queue/queue.js';
import { errorOf } from '../runner/messages.js';

/** The kinds of job that have previews, and the screen that shows each. */
const SCREENS = {
  reconstruct: 'scan',
  center: 'centre',
  integrate: 'frame',
  spots: 'frame',
  peak: 'sweep',
  features: 'pair',
  match: 'pair',
  inspect: 'inspect',
  compile: 'lab',
};
const KINDS = Object.keys(SCREENS) as (keyof typeof SCREENS)[];
/** A view may still be reading the file before its latest. */
const KEPT_FILES = 2;

interface Running {
  readonly cancel: () => void;
  progress?: Progress;
}

/**
 * Small jobs whose results are only looked at. They have a queue and a device process of their
 * own, so they never wait for a long job: the driver takes turns between the two processes.
 */
export class Previews {
  readonly folder = mkdtempSync(join(tmpdir(), 'beambench-previews-'));
  private readonly queue: JobQueue;
  private readonly files = new Map<string, string[]>();
  private readonly running = new Map<string, Running>();
  private count = 0;
  private screen = '';

  constructor(node?: string) {
    this.queue = new JobQueue(undefined, node);
  }

  async run({
    kind,
    params,
    ending,
    view,
    screen,
  }: Request<'preview'>): Promise<Replies['preview']> {
    const name = KINDS.find((known) => known === kind);
    if (!name) throw new InputError(`A ${kind} job has no preview.`);
    // Nobody is waiting any more for what another screen has asked for.
    screen ??= SCREENS[name];
    if (this.screen !== screen) this.queue.cancelAll();
    this.screen = screen;
    const path = ending && join(this.folder, `${view}-${this.count++}.${ending}`);
    const options = forPreview(jobKind(name), withoutPartFields(params));
    const job = this.queue.submitInMemory(name, path ? { ...options, out: path } : options);
    const entry: Running = { cancel: () => job.cancel() };
    job.on('progress', (progress) => (entry.progress = progress));
    this.running.set(view, entry);
    const outcome = await job.outcome;
    if (this.running.get(view) === entry) this.running.delete(view);
    if (outcome.status === 'failed') throw errorOf(outcome);
    if (outcome.status === 'cancelled') throw new Error('Cancelled.');
    const { result, notices, arrays } = outcome;
    if (path) this.keepLatest(view, path);
    return { path: path ?? '', arrays, result, notices };
  }

  async diagnose({ code, device }: Request<'diagnose'>): Promise<Replies['diagnose']> {
    const side = join(this.folder, `typed-${this.count++}.wgsl`);
    writeFileSync(side, code);
    try {
      const params = { kernel: 'any', side, device, textOnly: true };
      const { result } = await this.run({ kind: 'compile', params, view: 'source' });
      return { messages: (result as CompileResult).messages };
    } finally {
      rmSync(side, { force: true });
    }
  }

  progressOf(view: string): Progress | undefined {
    return this.running.get(view)?.progress;
  }

  cancel(view: string): void {
    this.running.get(view)?.cancel();
  }

  async close(): Promise<void> {
    await this.queue.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private keepLatest(view: string, path: string): void {
    const files = [...(this.files.get(view) ?? []), path];
    for (const old of files.splice(0, files.length - KEPT_FILES)) rmSync(old, { force: true });
    this.files.set(view, files);
  }
}
