// The open files of a workspace. Each is a document, with its own options, results, marks and undo.
// The workspace's signals hold the document in front, and the others wait in a list.
import { batch, computed, effect, untracked, type Signal } from '@preact/signals';
import { jobKind, type JobName } from '../../main/jobs/kinds.js';
import { forAnotherInput, forAnotherRun } from '../../main/jobs/roles.js';
import { isAlike, isRestored, remembered, rememberedForm, type Params } from '../state.js';
import { UndoSteps, type Snapshot } from './undo.js';

/** What a file can be opened as. */
export type Use = 'scan' | 'volume' | 'frames' | 'profiles' | 'images';

/** The files of a document; none while the workspace is empty. */
export interface Subject {
  readonly paths: readonly string[];
  readonly use: Use;
}

/** Gives a field's value in some document, which need not be in front. */
export type Reader = <Value>(field: Signal<Value>) => Value;

interface Stored {
  readonly id: number;
  /** The document in front has none here. */
  readonly values?: Snapshot;
}

interface Field {
  readonly signal: Signal<unknown>;
  readonly initial: unknown;
  readonly isUndone: boolean;
  /** What the next file starts with. */
  readonly follows: (value: unknown) => unknown;
  /** What holds beyond the next run. */
  readonly lasts: (value: unknown) => unknown;
}

export class Documents {
  readonly front: Signal<number>;
  /** What the views keep, such as their cursors and windows, under names of their own. */
  readonly views: Signal<Snapshot>;
  readonly all = computed(() =>
    this.list.value.map((stored) => {
      const read = this.readerOf(stored);
      return { id: stored.id, read, ...this.subjectOf(read) };
    }),
  );
  readonly subject = computed(() => this.subjectOf((field) => field.value));
  private readonly list: Signal<readonly Stored[]>;
  private readonly fields = new Map<string, Field>();
  private readonly steps = new Map<number, UndoSteps>();
  /** Those that have only been looked at, so that nothing is lost in closing them. */
  private readonly untouched = new Set<number>();

  constructor(
    private readonly name: string,
    private readonly subjectOf: (read: Reader) => Subject,
  ) {
    this.front = remembered(`${name}.front`, 0, name);
    this.list = remembered<readonly Stored[]>(`${name}.documents`, [{ id: 0 }], name);
    this.views = this.field('views', {});
    effect(() => {
      if (!isRestored.value) return;
      const now = this.undoable();
      untracked(() => this.record(now));
    });
  }

  /** Of the document in front. */
  get undoSteps(): UndoSteps {
    const id = this.front.value;
    const steps = this.steps.get(id) ?? new UndoSteps(untracked(() => this.undoable()));
    this.steps.set(id, steps);
    return steps;
  }

  /** A `mark` can be undone. A `choice` follows to the next file. */
  field<Value>(name: string, initial: Value, role?: 'mark' | 'choice'): Signal<Value> {
    const signal = remembered(`${this.name}.${name}`, initial, this.name);
    this.fields.set(name, {
      signal,
      initial,
      isUndone: role === 'mark',
      follows: (value) => (role === 'choice' ? value : initial),
      lasts: (value) => value,
    });
    return signal;
  }

  /** A job's options, whose roles decide which of them follow to the next file. */
  form(name: string, kind: JobName): Signal<Params> {
    const signal = rememberedForm(`${this.name}.${name}`, kind, {}, this.name);
    this.fields.set(name, {
      signal,
      initial: {},
      isUndone: true,
      follows: (value) => forAnotherInput(jobKind(kind), value as Params),
      lasts: (value) => forAnotherRun(jobKind(kind), value as Params),
    });
    return signal;
  }

  find(matches: (read: Reader) => boolean): number | undefined {
    return this.all.value.find(({ read }) => matches(read))?.id;
  }

  readerFor(id: number): Reader {
    const stored = this.list.value.find((own) => own.id === id);
    if (!stored) throw new Error('The file has been closed.');
    return this.readerOf(stored);
  }

  /** Brings the document that `matches` to the front, or else a new one that `fill` sets up. */
  open(matches: (read: Reader) => boolean, fill: () => void): void {
    const known = this.find(matches);
    if (known !== undefined) return this.show(known);
    batch(() => {
      const isEmpty = this.subject.value.paths.length === 0;
      const id = Math.max(...this.list.value.map((stored) => stored.id), ...this.steps.keys()) + 1;
      const others = this.withFrontStored().filter(
        (own) => !isEmpty || own.id !== this.front.value,
      );
      this.list.value = [...others, { id }];
      this.front.value = id;
      for (const { signal, follows } of this.fields.values()) signal.value = follows(signal.value);
      fill();
      this.record(this.undoable());
      this.untouched.add(id);
    });
  }

  show(id: number): void {
    const wanted = this.list.value.find((stored) => stored.id === id);
    if (!wanted || id === this.front.value) return;
    batch(() => {
      const read = this.readerOf(wanted);
      this.list.value = this.withFrontStored().map((own) => (own.id === id ? { id } : own));
      for (const { signal } of this.fields.values()) signal.value = read(signal);
      this.front.value = id;
    });
  }

  /** Does `work` on a document's fields, whichever is in front. A closed one is passed over. */
  within(id: number | undefined, work: () => void): void {
    if (id === undefined || !this.list.value.some((stored) => stored.id === id)) return;
    this.untouched.delete(id);
    batch(() => {
      const before = this.front.value;
      this.show(id);
      this.record(this.undoable());
      work();
      this.show(before);
    });
  }

  /** Gives what brings it back, unless it has only been looked at. */
  close(id: number): (() => void) | undefined {
    const closed = this.withFrontStored().find((stored) => stored.id === id);
    batch(() => {
      const ids = this.list.value.map((stored) => stored.id);
      const neighbour = ids[ids.indexOf(id) + 1] ?? ids[ids.indexOf(id) - 1];
      if (ids.length === 1)
        this.open(
          () => false,
          () => undefined,
        );
      else if (id === this.front.value) this.show(neighbour);
      this.list.value = this.list.value.filter((stored) => stored.id !== id);
    });
    return closed && !this.untouched.has(id) ? (): void => this.bringBack(closed) : undefined;
  }

  /** Stepping through a folder leaves no trail of documents. */
  closeIfUntouched(id: number): void {
    if (this.untouched.has(id) && id !== this.front.value) this.close(id);
  }

  /** Keeps the document in front open, as one whose job is on its way. */
  touch(): void {
    this.untouched.delete(this.front.value);
  }

  step(direction: 'undo' | 'redo'): void {
    batch(() => {
      const values = this.undoSteps.take(direction) ?? {};
      for (const [name, { signal }] of this.fields) if (name in values) signal.value = values[name];
    });
  }

  private bringBack(closed: Stored): void {
    if (this.list.value.some(({ id }) => id === closed.id)) return;
    batch(() => {
      const empty = this.subject.value.paths.length === 0 ? this.front.value : undefined;
      this.list.value = [...this.list.value, closed];
      this.show(closed.id);
      this.list.value = this.list.value.filter(({ id }) => id !== empty);
    });
  }

  private record(now: Snapshot): void {
    if (this.undoSteps.record(now)) this.touch();
  }

  private snapshot(fields: readonly [string, Field][]): Snapshot {
    return Object.fromEntries(
      fields.map(([name, { signal, lasts }]) => [name, lasts(signal.value)]),
    );
  }

  private undoable(): Snapshot {
    return this.snapshot([...this.fields].filter(([, { isUndone }]) => isUndone));
  }

  private withFrontStored(): Stored[] {
    this.record(this.undoable());
    const front = { id: this.front.value, values: this.snapshot([...this.fields]) };
    return this.list.value.map((stored) => (stored.id === front.id ? front : stored));
  }

  private readerOf({ id, values = {} }: Stored): Reader {
    if (id === this.front.value) return (field) => field.value;
    return <Value>(wanted: Signal<Value>): Value => {
      const [name, { initial }] = [...this.fields].find(([, { signal }]) => signal === wanted) as [
        string,
        Field,
      ];
      return (isAlike(values[name], initial) ? values[name] : initial) as Value;
    };
  }
}
