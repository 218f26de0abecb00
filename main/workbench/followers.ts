// The folders that windows follow. A window asks again and again, and so needs no connection that
// lasts; a folder that nobody asks about any more is let go.
import { dirname } from 'node:path';
import type { Following, Problem } from '../bridge/live.js';
import type { Request } from '../bridge/requests.js';
import { parseLocation } from '../common/location.js';
import { optionFiles } from '../live/input-names.js';
import { parseJobParams, type WatchRequest } from '../live/options.js';
import { requireOptionFiles } from '../live/recipe.js';
import { snapshotOf } from '../live/snapshot.js';
import { FramesInView, NewestScan, type ViewMaker } from '../live/view-makers.js';
import { Watch } from '../live/watch.js';
import { JobQueue } from '../queue/queue.js';
import { absolutePath, isFolder } from '../system/paths.js';

/** A browser wakes a page in the background only once a minute. */
const FORGOTTEN_MS = 150_000;
const PROBLEMS_TOLD = 5;

let versions = 0;

/** A folder of frames is followed itself. Otherwise the next input comes beside this one. */
function requestFor({ path, jobs, expect, assumeComplete }: Request<'follow'>): WatchRequest {
  const file = absolutePath(parseLocation(path).file);
  const job = 'reconstruct' in jobs ? 'reconstruct' : 'integrate';
  const params = parseJobParams(job, 'reconstruct' in jobs ? jobs.reconstruct : jobs.integrate);
  const folder = job === 'integrate' && isFolder(file) ? file : dirname(file);
  return { job, params, options: { folder, expect, assumeComplete, force: false } };
}

class Follower {
  private readonly queue: JobQueue;
  private readonly maker: ViewMaker;
  private readonly watch: Watch;
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>;
  private version = ++versions;
  private crash: { readonly error: unknown } | undefined;

  constructor(
    /** Differs when an option, or a file that one names, does. */
    readonly key: string,
    private readonly request: WatchRequest,
    { jobs }: Request<'follow'>,
    node: string | undefined,
  ) {
    this.queue = new JobQueue(undefined, node);
    this.maker =
      'spots' in jobs
        ? new FramesInView(this.queue, {
            integrate: request.params,
            spots: parseJobParams('spots', jobs.spots),
          })
        : new NewestScan();
    this.maker.onChange = (): void => void (this.version = ++versions);
    this.watch = new Watch(request, this.maker);
    this.running = this.watch.run(this.stopping.signal).catch((error: unknown) => {
      this.crash = { error };
    });
  }

  state(known: number | undefined): Following {
    if (this.crash) throw this.crash.error;
    const { version } = this;
    const problems = [...this.watch.problems.values()];
    const count = (status: Problem['status']): number =>
      problems.filter((problem) => problem.status === status).length;
    return {
      ...(known !== version && this.maker.results()),
      folder: this.request.options.folder,
      version,
      counts: { waiting: count('waiting'), failed: count('failed') },
      problems: problems.slice(-PROBLEMS_TOLD),
    };
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
    await this.queue.close();
  }
}

export class Followers {
  private readonly byId = new Map<string, { follower: Follower; timer: NodeJS.Timeout }>();
  private readonly stopping = new Set<Promise<void>>();
  private isClosed = false;

  constructor(private readonly node?: string) {}

  async follow(asked: Request<'follow'>): Promise<Following> {
    const { id, known, ...settings } = asked;
    const request = requestFor(asked);
    requireOptionFiles(request);
    const key = JSON.stringify([settings, (await snapshotOf(optionFiles(request))).digest]);
    if (this.isClosed) throw new Error('The workbench is closing.');
    if (this.byId.get(id)?.follower.key !== key) this.unfollow(id);
    const entry = this.byId.get(id) ?? {
      follower: new Follower(key, request, asked, this.node),
      timer: setTimeout(() => this.unfollow(id), FORGOTTEN_MS).unref(),
    };
    this.byId.set(id, entry);
    entry.timer.refresh();
    return entry.follower.state(known);
  }

  unfollow(id: string): void {
    const entry = this.byId.get(id);
    if (!entry) return;
    this.byId.delete(id);
    clearTimeout(entry.timer);
    const stopped: Promise<void> = entry.follower
      .stop()
      .finally(() => this.stopping.delete(stopped));
    this.stopping.add(stopped);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const id of [...this.byId.keys()]) this.unfollow(id);
    await Promise.all(this.stopping);
  }
}
