// Finds the inputs of a folder that are new or have changed, and have then stayed the same for a
// while. It polls, since a network file system gives no events for what other hosts write. All times
// are this process's own, so a file server's clock does not matter.
import { join } from 'node:path';
import { HDF5_NAME } from '../common/file-names.js';
import { writeMarkOf } from '../formats/hdf5/write-mark.js';
import { naturalOrder } from '../io/folder.js';
import { listNames } from '../system/byte-names.js';
import { naming } from '../system/file-errors.js';
import { isFolder } from '../system/paths.js';
import { SETTLE_SECONDS, type WatchOptions } from './options.js';
import { snapshotOf, type Snapshot } from './snapshot.js';

/** How many files of inputs that have been dealt with are looked at again in one poll. */
const RECHECKED_FILES = 100;
/** How many inputs one poll looks at for the first time. */
const FIRST_LOOKS = 2000;
const FIRST_RETRY_MS = 2000;

export interface Arrival {
  readonly path: string;
  /** The files outside it that it is known to need, such as a master's data files. */
  readonly linked: readonly string[];
  /** The digest of all those files' sizes and times. */
  readonly source: string;
  readonly isFolder: boolean;
  /** For how long they have been so. It is 0 for a SWMR file that is still growing. */
  readonly quietMs: number;
  readonly hasSettled: boolean;
}

interface Tracked {
  readonly path: string;
  linked: readonly string[];
  snapshot?: Snapshot;
  changedAt: number;
  /** When to look at it next. */
  dueAt: number;
  retries: number;
}

const NO_LINKS: readonly string[] = [];

async function hasSwmrWriter({ path, linked }: Tracked): Promise<boolean> {
  for (const file of [path, ...linked].filter((name) => HDF5_NAME.test(name))) {
    if ((await writeMarkOf(file).catch(() => undefined)) === 'swmr') return true;
  }
  return false;
}

/** Whether an input's files are still as they were when it was handed over. */
export async function isUnchanged({ path, linked, source }: Arrival): Promise<boolean> {
  return (await snapshotOf([path, ...linked])).digest === source;
}

export class Arrivals {
  /** When an input last came or changed. */
  activeAt = performance.now();
  /** Every name of the latest listing, with undefined for those that are no inputs. */
  private readonly entries = new Map<string, Tracked | undefined>();
  /** New or changed, and not yet handed over. */
  private readonly settling = new Set<Tracked>();
  /** Those that have been handed over, in the order in which they are looked at again. */
  private readonly resting = new Set<Tracked>();
  /** Those of them that are handed over again when they are due, changed or not. */
  private readonly retrying = new Set<Tracked>();
  private readonly handedOver = new WeakMap<Arrival, Tracked>();
  private recheckCredit = 0;

  /** `chooser` gets the folder's names, and gives a test for those that are new. */
  constructor(
    private readonly options: Pick<WatchOptions, 'folder' | 'settle'>,
    private readonly chooser: (
      names: readonly string[],
    ) => (path: string, isFolder: boolean) => boolean,
    private readonly onGone: (path: string) => void,
  ) {}

  get unsettled(): string[] {
    return [...this.settling].map(({ path }) => path);
  }

  get unsettledCount(): number {
    return this.settling.size;
  }

  /** Gives at most `most` inputs, the earliest first. Each is given once until it changes. */
  async poll(most: number): Promise<Arrival[]> {
    await this.list();
    await this.recheckSome();
    const now = performance.now();
    const due = [...this.settling, ...this.retrying].filter(({ dueAt }) => dueAt <= now);
    const unseen = due.filter(({ snapshot }) => !snapshot).slice(0, FIRST_LOOKS);
    const seen = due.filter(({ snapshot }) => snapshot).slice(0, most);
    const arrivals = await Promise.all([...seen, ...unseen].map((own) => this.lookAt(own)));
    return arrivals.filter((arrival) => arrival !== undefined);
  }

  /** Looks at every input that has been dealt with. */
  async recheckAll(): Promise<void> {
    await Promise.all([...this.resting].map((tracked) => this.update(tracked)));
  }

  /** Has an input handed over again when these files have settled too. */
  addLinks(arrival: Arrival, linked: readonly string[]): void {
    const tracked = this.handedOver.get(arrival) as Tracked;
    tracked.linked = linked;
    this.unsettle(tracked);
  }

  /** Has an input handed over again, after a pause that doubles each time up to `longestMs`. */
  retry(arrival: Arrival, longestMs: number): void {
    const tracked = this.handedOver.get(arrival) as Tracked;
    if (!this.resting.has(tracked)) return;
    const pause = Math.min(FIRST_RETRY_MS * 2 ** tracked.retries++, longestMs);
    tracked.dueAt = performance.now() + pause;
    this.retrying.add(tracked);
  }

  /** Treats some inputs as if they had just come. */
  renew(isMeant: (path: string) => boolean): void {
    for (const tracked of [...this.resting]) if (isMeant(tracked.path)) this.unsettle(tracked);
  }

  private async list(): Promise<void> {
    const { folder } = this.options;
    const names = await naming('read', folder, listNames(folder));
    const fresh = names.filter((name) => !this.entries.has(name));
    if (names.length - fresh.length < this.entries.size) this.forgetAllBut(new Set(names));
    const isInput = this.chooser(names);
    for (const name of fresh.sort(naturalOrder)) {
      const path = join(folder, name);
      const tracked = isInput(path, isFolder(path))
        ? { path, linked: NO_LINKS, changedAt: 0, dueAt: 0, retries: 0 }
        : undefined;
      this.entries.set(name, tracked);
      if (tracked) this.settling.add(tracked);
    }
  }

  private forgetAllBut(names: ReadonlySet<string>): void {
    for (const [name, tracked] of this.entries) {
      if (names.has(name)) continue;
      this.entries.delete(name);
      if (!tracked) continue;
      for (const set of [this.settling, this.resting, this.retrying]) set.delete(tracked);
      this.onGone(tracked.path);
    }
  }

  /** Takes turns among the resting inputs, so that a poll's cost does not grow with their number. */
  private async recheckSome(): Promise<void> {
    this.recheckCredit = Math.min(this.recheckCredit + RECHECKED_FILES, RECHECKED_FILES);
    const chosen: Tracked[] = [];
    for (const tracked of this.resting) {
      if (this.recheckCredit <= 0) break;
      this.recheckCredit -= Math.max(tracked.snapshot?.files ?? 1, 1);
      chosen.push(tracked);
    }
    for (const tracked of chosen) {
      this.resting.delete(tracked);
      this.resting.add(tracked);
    }
    await Promise.all(chosen.map((tracked) => this.update(tracked)));
  }

  private unsettle(tracked: Tracked): void {
    this.resting.delete(tracked);
    this.retrying.delete(tracked);
    this.settling.add(tracked);
    Object.assign(tracked, { snapshot: undefined, dueAt: 0, retries: 0 });
  }

  /** Takes a new snapshot, and gives whether it differs. If so, the wait begins anew. */
  private async update(tracked: Tracked): Promise<boolean> {
    const snapshot = await snapshotOf([tracked.path, ...tracked.linked]);
    if (snapshot.digest === tracked.snapshot?.digest) return false;
    const usual = SETTLE_SECONDS[snapshot.kind === 'folder' ? 'folder' : 'file'];
    this.unsettle(tracked);
    this.activeAt = performance.now();
    tracked.snapshot = snapshot;
    tracked.changedAt = this.activeAt;
    tracked.dueAt = this.activeAt + 1000 * (this.options.settle ?? usual);
    return true;
  }

  private async lookAt(tracked: Tracked): Promise<Arrival | undefined> {
    const wasSeen = tracked.snapshot !== undefined;
    const hasSettled = !(await this.update(tracked));
    if (hasSettled) {
      this.settling.delete(tracked);
      this.retrying.delete(tracked);
      this.resting.add(tracked);
    } else if (!wasSeen || !(await hasSwmrWriter(tracked))) {
      return undefined;
    }
    const { digest, kind } = tracked.snapshot as Snapshot;
    const arrival = {
      path: tracked.path,
      linked: tracked.linked,
      source: digest,
      isFolder: kind === 'folder',
      quietMs: hasSettled ? performance.now() - tracked.changedAt : 0,
      hasSettled,
    };
    this.handedOver.set(arrival, tracked);
    return arrival;
  }
}
