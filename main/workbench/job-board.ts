import { EventEmitter, once } from 'node:events';
import type { JobState, Replies } from '../bridge/replies.js';
import type { JobName } from '../jobs/kinds.js';
import type { Job } from '../queue/job.js';
import type { SavedJob } from './saved-queue.js';

const KEPT_ENDED = 50;
const LONGEST_WAIT_MS = 20_000;
/** Before this much of a stage has passed, its speed says little. */
const ESTIMATE_AFTER_MS = 1000;

function isActive({ status }: JobState): boolean {
  return status === 'waiting' || status === 'running';
}

function isUnfinished(state: JobState): boolean {
  return isActive(state) || state.status === 'interrupted';
}

/** The state of every job of this workbench, for any number of windows that come and go. */
export class JobBoard {
  private readonly entries = new Map<number, { state: JobState; cancel?: () => void }>();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private version = 0;
  private nextId = 1;

  /** `onQueueChange` is called when `unfinished` has changed. */
  constructor(private readonly onQueueChange: () => void = (): void => undefined) {}

  get activeJobs(): number {
    return this.states().filter(isActive).length;
  }

  /** What the next workbench would have to know of, if this one ended now. */
  unfinished(): SavedJob[] {
    return this.states()
      .filter(isUnfinished)
      .map(({ kind, params, status }) => ({ kind, params, hadStarted: status !== 'waiting' }));
  }

  /** Shows a job of an earlier workbench, which is not in the queue. */
  addEnded(job: Omit<JobState, 'id' | 'notices'>): void {
    const id = this.nextId++;
    this.entries.set(id, { state: { ...job, id, notices: [] } });
    this.announce(true);
  }

  /** Withdraws the offer to resume a job. */
  dismiss(id: number): void {
    const entry = this.entries.get(id);
    if (entry?.state.status === 'interrupted') this.entries.delete(id);
    else if (entry) entry.state = { ...entry.state, kept: undefined };
    this.announce(true);
  }

  add<Name extends JobName>(job: Job<Name>): number {
    // A new job for the same output withdraws the offer to resume an earlier one.
    const { out } = job.params as JobState['params'];
    for (const other of this.states()) {
      const isOffered = other.kept !== undefined || other.status === 'interrupted';
      if (isOffered && out !== undefined && other.params.out === out) this.dismiss(other.id);
    }
    const id = this.nextId++;
    const state: JobState = {
      id,
      kind: job.kind,
      params: job.params,
      replaces: job.consent.replaces,
      status: 'waiting',
      notices: [],
    };
    const entry = { state, cancel: (): void => job.cancel() };
    const update = (changes: Partial<JobState>): void => {
      entry.state = { ...entry.state, ...changes, notices: [...job.facts.notices] };
      this.announce('status' in changes);
    };
    this.entries.set(id, entry);
    for (const ended of this.states()
      .filter((other) => !isUnfinished(other))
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
      const { status, run, kept } = outcome;
      if (status === 'done')
        update({ status, run, result: outcome.result, outputs: outcome.outputs });
      else if (status === 'cancelled') update({ status, run, kept });
      else
        update({
          status,
          run,
          kept,
          error: outcome.error,
          field: outcome.field,
          existing: outcome.existing,
        });
    });
    update({ status: 'waiting' });
    return id;
  }

  cancel(id: number): void {
    this.entries.get(id)?.cancel?.();
  }

  async changedSince(version: number): Promise<Replies['jobs']> {
    if (version === this.version) {
      await once(this.changes, 'change', { signal: AbortSignal.timeout(LONGEST_WAIT_MS) }).catch(
        () => undefined,
      );
    }
    return { version: this.version, jobs: this.states() };
  }

  private announce(isQueueChange: boolean): void {
    this.version++;
    this.changes.emit('change');
    if (isQueueChange) this.onQueueChange();
  }

  private states(): JobState[] {
    return [...this.entries.values()].map(({ state }) => state);
  }
}
