import { Tasks } from '../common/pool.js';
import type { Journal } from './journal.js';
import type { PartRecord } from './store.js';

/** The time between saves. A job that ends sooner calls `fsync` only once, at its end. */
const INTERVAL_MS = 500;

/**
 * Saves finished parts in the background, several at a time, since each save waits for
 * `fsync`. Without a journal they stay in memory.
 */
export class Checkpoints {
  /** Parts that are made, but would not yet survive a crash. */
  readonly unsaved = new Map<number, PartRecord>();
  private readonly saving = new Tasks();
  /**
   * When to save next. It is Infinity during a save, and stays so if that fails: a second `fsync`
   * can succeed although the data are lost.
   */
  private dueAt = performance.now() + INTERVAL_MS;
  private readonly longAt = this.dueAt;

  /** `flush` writes out the writers' buffers. */
  constructor(
    private readonly journal: Journal | undefined,
    private readonly total: number,
    private readonly flush: () => Promise<void>,
  ) {}

  async add(part: number, record: PartRecord): Promise<void> {
    this.saving.throwIfFailed();
    this.unsaved.set(part, record);
    if (performance.now() >= this.dueAt) await this.begin();
  }

  /** The last parts of a short job need no saving, unless a leader or a resume is to read them. */
  async end(isNeeded: boolean): Promise<void> {
    await this.saving.finish();
    if (isNeeded || performance.now() >= this.longAt) await this.begin();
    await this.saving.finish();
  }

  idle(): Promise<void> {
    return this.saving.idle();
  }

  private async begin(): Promise<void> {
    const { journal, unsaved } = this;
    if (!journal || unsaved.size === 0) return;
    this.dueAt = Infinity;
    const records = new Map(unsaved);
    await this.flush();
    const save = async (): Promise<void> => {
      await journal.save(records, this.total);
      for (const part of records.keys()) unsaved.delete(part);
      this.dueAt = performance.now() + INTERVAL_MS;
    };
    this.saving.add(save());
  }
}
