// The steps that can be taken back in one document.
import { batch, signal } from '@preact/signals';

const MOST_STEPS = 200;
const TYPING_PAUSE_MS = 1500;

export type Snapshot = Readonly<Record<string, unknown>>;

let typingIn: string | undefined;

/** Changes that follow each other quickly under one name, as keystrokes do, are undone as one. */
export function asTyping(name: string, work: () => void): void {
  typingIn = name;
  try {
    batch(work);
  } finally {
    typingIn = undefined;
  }
}

export class UndoSteps {
  readonly past = signal<readonly Snapshot[]>([]);
  readonly future = signal<readonly Snapshot[]>([]);
  private latest: { name?: string; at: number } = { at: 0 };

  constructor(private present: Snapshot) {}

  /** Gives whether anything has changed. */
  record(now: Snapshot): boolean {
    if (JSON.stringify(now) === JSON.stringify(this.present)) return false;
    const { name, at } = this.latest;
    const goesOn = name !== undefined && name === typingIn && Date.now() - at < TYPING_PAUSE_MS;
    if (!goesOn) this.past.value = [...this.past.value, this.present].slice(-MOST_STEPS);
    this.future.value = [];
    this.present = now;
    this.latest = { name: typingIn, at: Date.now() };
    return true;
  }

  /** Gives what the document is to have now, unless there is no such step. */
  take(direction: 'undo' | 'redo'): Snapshot | undefined {
    const [from, to] = direction === 'undo' ? [this.past, this.future] : [this.future, this.past];
    const next = from.value.at(-1);
    if (!next) return undefined;
    from.value = from.value.slice(0, -1);
    to.value = [...to.value, this.present];
    this.present = next;
    this.latest = { at: 0 };
    return next;
  }
}
