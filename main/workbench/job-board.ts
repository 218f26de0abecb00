import { EventEmitter, once } from 'node:events';
import type { JobState, Replies } from '../bridge/replies.js';
import type { Job } from '../queue/job.js';
import type { JobName } from '../jobs/kinds.js';

const KEPT_ENDED = 50;
const LONGEST_WAIT_MS = 20_000;
/** Before this much of a stage has passed, its speed says little. */
const ESTIMATE_AFTER_MS = 1000;

function isActive({ status }: JobState): boolean {
  return status === 'waiting' || status === 'running';
}

/** The state of every job of this workbench, for any number of windows that come and go. */
export class JobBoard {
  private readonly entries = new Map<number, { state: JobState; cancel: () => void }>();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private version = 0;
  private nextId = 1;

  get activeJobs(): number {
    return this.states().filter(isActive).length;
  }

  add<Name extends JobName>(job: Job<Name>): number {
    const id = this.nextId++;
    const state: JobState = {
      id,
      kind: job.kind,
      params: job.params,
      status: 'waiting',
      notices: [],
    };
    const entry = { state, cancel: (): void => job.cancel() };
    const update = (changes: Partial<JobState>): void => {
      entry.state = { ...entry.state, ...changes, notices: [...job.facts.notices] };
      this.version++;
      this.changes.emit('change');
    };
    this.entries.set(id, entry);
    for (const ended of this.states()
      .filter((other) => !isActive(other))
      .slice(0, -KEPT_ENDED))
      this.entries.delete(ended.id);

    let stageStart = { at: 0, done: 0 };
    job.on('start', () => update({ status: 'running' }));
    job.on('notice', () => update({}));
    job.on('found', (rows) => update({ found: [...(entry.state.found ?? []), ...rows] }));
    job.on('device', ({ name }) => update({ device: name }));
    job.on('progress', (progress) => {
      const now = performance.now();
      if (progress.stage !== entry.state.progress?.stage)
        stageStart = { at: now, done: progress.done };
      const elapsed = now - stageStart.at;
      const left =
        ((elapsed / 1000) * (progress.total - progress.done)) / (progress.done - stageStart.done);
      update({
        progress,
        secondsLeft: elapsed > ESTIMATE_AFTER_MS && Number.isFinite(left) ? left : undefined,
      });
    });
    void job.outcome.then((outcome) => {
      const { status, run } = outcome;
      if (status === 'done')
        update({ status, run, result: outcome.result, outputs: outcome.outputs });
      else update({ status, run, error: status === 'failed' ? outcome.error : undefined });
    });
    update({});
    return id;
  }

  cancel(id: number): void {
    this.entries.get(id)?.cancel();
  }

  async changedSince(version: number): Promise<Replies['jobs']> {
    if (version === this.version) {
      await once(this.changes, 'change', { signal: AbortSignal.timeout(LONGEST_WAIT_MS) }).catch(
        () => undefined,
      );
    }
    return { version: this.version, jobs: this.states() };
  }

  private states(): JobState[] {
    return [...this.entries.values()].map(({ state }) => state);
  }
}
