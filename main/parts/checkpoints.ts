import { Tasks } from '../../gpu/core/pool.js';
import type { Ledger } from './ledger.js';
import type { PartRecord } from './store.js';

/** A job that is over sooner than this waits for the disk only once, at its end. */
const INTERVAL_MS = 500;

/**
 * Declares parts finished: several at a time and behind the work, since that means waiting for the
 * disk. Without a ledger they stay in memory.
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

  /** `flush` hands the system all that writers still hold. */
  constructor(
    private readonly ledger: Ledger | undefined,
    private readonly total: number,
    private readonly flush: () => Promise<void>,
  ) {}

  async add(part: number, record: PartRecord): Promise<void> {
    this.saving.throwIfFailed();
    this.unsaved.set(part, record);
    if (performance.now() >= this.dueAt) await this.begin();
  }

  /** The last parts of a short job need no saving, unless it is `needed` by a leader or a resume. */
  async end(isNeeded: boolean): Promise<void> {
    await this.saving.finish();
    if (isNeeded || performance.now() >= this.longAt) await this.begin();
    await this.saving.finish();
  }

  idle(): Promise<void> {
    return this.saving.idle();
  }

  private async begin(): Promise<void> {
    const { ledger, unsaved } = this;
    if (!ledger || unsaved.size === 0) return;
    this.dueAt = Infinity;
    const records = new Map(unsaved);
    await this.flush();
    const save = async (): Promise<void> => {
      await ledger.save(records, this.total);
      for (const part of records.keys()) unsaved.delete(part);
      this.dueAt = performance.now() + INTERVAL_MS;
    };
    this.saving.add(save());
  }
}
