// A long job as a list of parts. The same `run` serves a job alone, its resumption, its leader and
// its helpers: each claims the outputs, asks for the decisions, and calls `make`.
import { GpuError, InputError } from '../common/errors.js';
import { MOST_PARTS } from '../common/limits.js';
import { cutAligned, divideUp, lengthOf, roundUp, sumOf, type Span } from '../common/numbers.js';
import { counted } from '../common/text.js';
import type { Output } from '../outputs/output.js';
import type { OwnFiles } from '../outputs/own-folder.js';
import type { PartKeeper, TrackedOutput } from '../outputs/part-keeper.js';
import { runsOf } from '../outputs/stores.js';
import { Checkpoints } from './checkpoints.js';
import { Journal } from './journal.js';
import { agrees, KeptCheck, unlessDamaged } from './kept-check.js';
import { ShareMade, type PartContext } from './splitting.js';
import type { PartRecord } from './store.js';
import { PartText } from './text.js';

/** Longer work is kept even after bad input, which may have been an NFS mount that was down. */
const CHEAP_MS = 60_000;

/** Consecutive parts, which the kernels can take in one stream. */
export interface PartRun<Result> {
  readonly items: Span;
  readonly parts: readonly Span[];
  /** Tells the progress that so many more items are made. */
  advance(items: number): void;
  /** Call it when all of a part is written. A job with text must finish its parts in order. */
  finish(part: Span, result: Result): Promise<void>;
}

export interface Work<Result> {
  /** For the progress, such as `Integrating`. */
  readonly stage: string;
  /** Rows, frames or seeds. They, and the next three, must depend on nothing but the plan. */
  readonly items: Span;
  /** Parts begin at multiples of this, counted from `origin`, which is by default 0. */
  readonly unit?: number;
  readonly origin?: number;
  /** The fewest items that are worth a part. */
  readonly least?: number;
  /** Writes out the buffers of writers other than `text`. */
  flush?(): Promise<void> | undefined;
  make(run: PartRun<Result>): Promise<void>;
}

function cutIntoParts(work: Omit<Work<never>, 'make'>): Span[] {
  const { unit = 1, origin = 0, least = 1 } = work;
  const moved = ({ start, end }: Span, by: number): Span => ({ start: start + by, end: end + by });
  const items = moved(work.items, -origin);
  const length = Math.max(divideUp(lengthOf(items) + (items.start % unit), MOST_PARTS), least);
  return cutAligned(items, roundUp(length, unit), unit).map((part) => moved(part, origin));
}

/** Within a job that does not split, such as `demo`, parts are made one after the other and not kept. */
export class Parts implements PartKeeper {
  private journal: Journal | undefined;
  private opened: Promise<void> | undefined;
  private readonly texts: PartText[] = [];
  private readonly check = new KeptCheck();

  constructor(private readonly context: PartContext) {}

  /** Whether other processes may write to the outputs at the same time. */
  get isShared(): boolean {
    const { splitting } = this.context;
    return (splitting?.share ?? splitting?.delegate) !== undefined;
  }

  /** For an output that parts write to. All are claimed before the first decision, the main one first. */
  async claimFile(name: string): Promise<Output> {
    return this.keep(await this.context.outputs.claimFile(name), false);
  }

  async claimFolder(path: string, ownFiles: OwnFiles): Promise<Output> {
    return this.keep(await this.context.outputs.claimFolder(path, ownFiles), true);
  }

  /** A file that is kept like an output, but never gets a name. It comes after the first claim. */
  scratchFile(): Output {
    const store = this.journal?.store;
    if (!store || this.opened) throw new Error('There is no store to keep a scratch file in');
    return { name: store.name, temporary: store.addOutput(false) };
  }

  /** Makes a claimed output one of text. The parts' texts follow the header in order. */
  text(output: Output, header: string): PartText {
    const text = new PartText(output, header);
    this.texts.push(text);
    return text;
  }

  /** Has an output's items checked on resuming. The result must be told each one's checksum. */
  track(output: TrackedOutput): (item: number, checksum: number) => void {
    return this.check.track(output);
  }

  /** The claimed outputs can be written to from the first decision, or from `make`, on. */
  private async open(): Promise<void> {
    await (this.opened ??= this.journal?.open());
  }

  /** Whether this or an earlier run has made a decision. It is known from the first `decide` on. */
  hasDecided(name: string): boolean {
    return this.journal?.decisions.has(name) ?? false;
  }

  /** Calls `choose` once in the life of a job, however many processes and restarts that takes. */
  async decide<Value>(name: string, choose: () => Promise<Value> | Value): Promise<Value> {
    await this.open();
    const decisions = this.journal?.decisions;
    if (!decisions) return choose();
    if (!decisions.has(name)) decisions.set(name, await choose());
    return decisions.get(name) as Value;
  }

  /**
   * A decision that writes a file's header. If a resumed job finds that damaged, the file is begun
   * anew. `checksumOf` reads the header, and throws an InputError if it is cut short.
   */
  async layOut<Value>(
    name: string,
    write: () => Promise<Value>,
    checksumOf: (value: Value) => Promise<number>,
  ): Promise<Value> {
    await this.open();
    const { journal } = this;
    if (!journal) return write();
    const { decisions } = journal;
    const checksumName = `checksum of ${name}`;
    if (this.isResumed && decisions.has(name)) {
      const found = await unlessDamaged(checksumOf(decisions.get(name) as Value));
      const recorded = decisions.get(checksumName) as number | undefined;
      if (!agrees(found, recorded)) this.noteDamage(await journal.startOver(name));
    }
    return this.decide(name, async () => {
      const value = await write();
      decisions.set(checksumName, await checksumOf(value));
      return value;
    });
  }

  /** The same as `decide` for a choice that needs the device, which a leader leaves to a helper. */
  async decideOnDevice<Value>(name: string, choose: () => Promise<Value>): Promise<Value> {
    await this.open();
    const { journal } = this;
    if (this.context.splitting?.delegate) {
      await journal?.lead(() => (journal.decisions.has(name) ? undefined : { parts: [] }));
    }
    return this.decide(name, async () => {
      await journal?.agreeOnVariants();
      return choose();
    });
  }

  /**
   * Has every part made that is not yet finished, and hands `merge` the results of all, in order.
   * In a helper it does not return.
   */
  async make<Result>(
    work: Work<Result>,
    merge: (result: Result, part: Span) => Promise<void> | void,
  ): Promise<void> {
    await this.open();
    const { context, journal } = this;
    const { share, delegate } = context.splitting ?? {};
    const parts = cutIntoParts(work);
    if (!share) await this.checkKept(parts);
    const unfinished = (): number[] => {
      const finished = journal?.store.finished();
      return (share?.parts ?? [...parts.keys()]).filter((part) => !finished?.has(part));
    };
    const itemsIn = (chosen: readonly number[]): number =>
      sumOf(chosen.map((part) => lengthOf(parts[part])));
    const total = itemsIn(share?.parts ?? [...parts.keys()]);
    const todo = unfinished();
    if (!share && todo.length < parts.length) {
      context.notice(
        `Resuming: ${parts.length - todo.length} of ${parts.length} parts are finished.`,
      );
    }

    let unsaved = new Map<number, PartRecord>();
    if (delegate) {
      await journal?.lead(() => {
        const left = unfinished();
        const progress = { stage: work.stage, done: total - itemsIn(left), total };
        return left.length === 0 ? undefined : { parts: left, progress };
      });
    } else {
      let done = total - itemsIn(todo);
      const advance = (items: number): void => context.progress(work.stage, (done += items), total);
      unsaved = await this.makeHere(work, parts, todo, advance);
    }
    if (share) {
      if (share.parts.length === 0) await journal?.save();
      throw new ShareMade();
    }

    const read = journal?.store.recordReader();
    for (const [index, part] of parts.entries()) {
      context.signal.throwIfAborted();
      const { result, texts } = (unsaved.get(index) ?? (await read?.(index))) as PartRecord;
      for (const [place, text] of this.texts.entries())
        await text.merge(texts[place], index === parts.length - 1);
      await merge(result as Result, part);
    }
  }

  /** A helper takes up its leader's plan too, but leaves the checks to it. */
  get isResumed(): boolean {
    return this.journal?.isResumed === true && !this.context.splitting?.share;
  }

  private noteDamage(parts: number): void {
    if (parts === 0) return;
    this.context.notice(
      `What was kept has been damaged or deleted: making ${counted(parts, 'finished part')} again.`,
    );
  }

  private async checkKept(parts: readonly Span[]): Promise<void> {
    const { context, journal, check } = this;
    const onChecked = (done: number, total: number): void => {
      context.signal.throwIfAborted();
      context.progress('Checking the kept parts', done, total);
    };
    if (journal && this.isResumed) {
      this.noteDamage(await check.withdrawDamaged(journal.store, parts, onChecked));
    }
    await check.prepare();
  }

  private keep(output: Output, isFolder: boolean): Output {
    const { context } = this;
    const { splitting, outputs } = context;
    if (!splitting) return output;
    if (this.opened) throw new Error(`${output.name} was claimed after the first decision`);
    this.journal ??= new Journal(context, splitting, output.name, outputs.claimOf(output));
    const { store, earlierParts } = this.journal;
    const kept = outputs.keepAt(output, store.addOutput(isFolder), store.folder);
    return { ...kept, displaces: earlierParts.folders };
  }

  private async makeHere<Result>(
    work: Work<Result>,
    parts: readonly Span[],
    todo: readonly number[],
    advance: (items: number) => void,
  ): Promise<Map<number, PartRecord>> {
    const { context, journal, texts } = this;
    const flush = async (): Promise<void> => {
      for (const text of texts) await text.flush();
      await work.flush?.();
    };
    const began = performance.now();
    const checkpoints = new Checkpoints(journal, parts.length, flush);
    const finish = async (part: Span, result: Result): Promise<void> => {
      const checksum = this.check.takeChecksum(part);
      const record = { result, checksum, texts: texts.map((text) => text.endPart()) };
      await journal?.dropEarlierParts();
      await checkpoints.add(parts.indexOf(part), record);
    };
    try {
      if (todo.length > 0) await journal?.agreeOnVariants();
      for (const { start, end } of runsOf(todo)) {
        for (const text of texts) await text.beginRun(start, journal?.store);
        const items = { start: parts[start].start, end: parts[end - 1].end };
        await work.make({ items, parts: parts.slice(start, end), advance, finish });
      }
      await flush();
      await checkpoints.end(this.isShared);
      return checkpoints.unsaved;
    } catch (error) {
      // After a fault of the disk, nothing that was not yet flushed can be trusted.
      const isDiskSound = context.signal.aborted || error instanceof GpuError;
      await (isDiskSound ? checkpoints.end(true).catch(() => undefined) : checkpoints.idle());
      // Input that is at fault would stop a resumed job as well, so its parts are only litter.
      const isHopeless =
        error instanceof InputError && !journal?.isResumed && performance.now() - began < CHEAP_MS;
      if (isHopeless) await journal?.store.remove().catch(() => undefined);
      throw error;
    }
  }
}
