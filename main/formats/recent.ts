// Keeps what was costly to read or work out, so that one preview after another need not do it again.
import { sumOf } from '../common/numbers.js';
import { viewBytes } from '../common/samples.js';
import { changeOf, type Change } from '../io/stamps.js';
import { Files } from './files.js';

/** About what an object or one of its members takes. */
const MEMBER_BYTES = 32;

/** A value, with what was said while it was made. */
export interface Entry<Value = unknown> {
  readonly value: Value;
  /** The calls of `addInputs`. */
  readonly inputs: readonly (readonly string[])[];
  readonly notices: readonly string[];
  /** The files that must stay as they were. */
  readonly watched: ReadonlyMap<string, Change>;
}

function isPlain(value: object): boolean {
  return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
}

function bytesIn(value: unknown, seen = new Set<object>()): number {
  if (typeof value === 'string') return MEMBER_BYTES + value.length;
  if (typeof value !== 'object' || value === null || value instanceof Files || seen.has(value)) {
    return MEMBER_BYTES;
  }
  seen.add(value);
  if (ArrayBuffer.isView(value)) return value.buffer.byteLength;
  const members = value instanceof Map ? [...value] : Object.values(value);
  return MEMBER_BYTES + sumOf(members.map((member) => bytesIn(member, seen)));
}

/** Values by key, within a budget of bytes. The least recently used go first. */
export class Recent {
  private readonly entries = new Map<string, Entry & { readonly bytes: number }>();
  private readonly numbers = new WeakMap<object, number>();
  private objectsSeen = 0;
  private held = 0;

  constructor(private readonly budgetBytes: number) {}

  get bytes(): number {
    return this.held;
  }

  /** Plain data count by their contents. Typed arrays and instances of classes count by identity. */
  keyOf(parts: readonly unknown[]): string {
    return JSON.stringify(parts, (_, value: unknown) => {
      if (typeof value === 'number' && !Number.isFinite(value)) return { number: String(value) };
      if (typeof value !== 'object' || value === null || isPlain(value)) return value;
      if (!this.numbers.has(value)) this.numbers.set(value, this.objectsSeen++);
      return { object: this.numbers.get(value) };
    });
  }

  /** Undefined if there is none, or if a file that it came from has changed. */
  find(key: string): Entry | undefined {
    const entry = this.entries.get(key);
    if (!entry) return undefined;
    this.drop(key);
    for (const [path, { version }] of entry.watched) {
      if (changeOf(path).version !== version) return undefined;
    }
    this.entries.set(key, entry);
    this.held += entry.bytes;
    return entry;
  }

  add(key: string, entry: Entry): void {
    const bytes = key.length + bytesIn(entry);
    this.drop(key);
    if (bytes > this.budgetBytes) return;
    this.entries.set(key, { ...entry, bytes });
    this.held += bytes;
    for (const oldest of this.entries.keys()) {
      if (this.held <= this.budgetBytes) break;
      this.drop(oldest);
    }
  }

  /**
   * The array that last had this role if its bytes are equal, or else this one. Keys then count a mask
   * that is made anew for each job as the same.
   */
  intern<Values extends ArrayBufferView>(role: string, values: Values): Values {
    const key = this.keyOf(['interned', role, values.constructor.name, values.byteLength]);
    const earlier = this.find(key)?.value as Values | undefined;
    if (earlier && Buffer.compare(viewBytes(earlier), viewBytes(values)) === 0) return earlier;
    this.add(key, { value: values, inputs: [], notices: [], watched: new Map() });
    return values;
  }

  private drop(key: string): void {
    this.held -= this.entries.get(key)?.bytes ?? 0;
    this.entries.delete(key);
  }
}
