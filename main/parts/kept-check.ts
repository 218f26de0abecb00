// Checks that what finished parts have written is still there. Scratch disks get purged, and
// copies get cut short.
import { join } from 'node:path';
import { InputError } from '../common/errors.js';
import { cut, indicesOf, lengthOf, sumOf, type Span } from '../common/numbers.js';
import { allFinished } from '../common/pool.js';
import { readChecksum } from '../io/checksums.js';
import type { TrackedOutput } from '../outputs/part-keeper.js';
import { finishedRuns } from '../outputs/stores.js';
import type { PartRecord, PartStore, TextPlace } from './store.js';

const READS_AT_ONCE = 16;

/** Undefined if what it reads is missing or cut short. */
export function unlessDamaged<Value>(reading: Promise<Value>): Promise<Value | undefined> {
  return reading.catch((error: unknown) => {
    if (error instanceof InputError) return undefined;
    throw error;
  });
}

/** Without a recorded checksum, it is enough that the bytes could be read. */
export function agrees(found: number | undefined, recorded: number | undefined): boolean {
  return found !== undefined && found === (recorded ?? found);
}

/** Keeps the checksums of what is written, and holds finished parts against theirs. */
export class KeptCheck {
  private readonly outputs: TrackedOutput[] = [];
  private readonly written = new Map<number, number>();

  track(output: TrackedOutput): (item: number, checksum: number) => void {
    this.outputs.push(output);
    return (item, checksum) => this.written.set(item, (this.written.get(item) ?? 0) + checksum);
  }

  /** The sum over a part's items, which does not depend on the order they came in. */
  takeChecksum(part: Span): number {
    let sum = 0;
    for (const item of this.outputs.length > 0 ? indicesOf(part) : []) {
      sum = (sum + (this.written.get(item) ?? 0)) >>> 0;
      this.written.delete(item);
    }
    return sum;
  }

  /** Withdraws the finished parts that are damaged, and gives their number. */
  async withdrawDamaged(
    store: PartStore,
    parts: readonly Span[],
    onChecked: (done: number, total: number) => void,
  ): Promise<number> {
    const total = store.finished().size;
    const textEnds = new Set<string>();
    let done = 0;
    for (const run of finishedRuns(store.folder).sort((a, b) => a.start - b.start)) {
      const fits = run.total === parts.length && run.end <= parts.length;
      const sound = new Map<number, PartRecord>();
      for (const [part, record] of fits ? await store.readRecords(run) : []) {
        const isSound =
          (await this.hasItems(parts[part], record)) &&
          (await hasTexts(store.folder, record.texts, textEnds));
        if (isSound) sound.set(part, record);
        onChecked(Math.min(++done, total), total);
      }
      if (sound.size < lengthOf(run)) await store.withdraw(run, sound);
    }
    return total - store.finished().size;
  }

  async prepare(): Promise<void> {
    for (const output of this.outputs) await output.prepare?.();
  }

  private async hasItems(part: Span, { checksum }: PartRecord): Promise<boolean> {
    let sum = 0;
    for (const output of this.outputs) {
      for (const items of cut(part, READS_AT_ONCE)) {
        const found = await unlessDamaged(
          allFinished(indicesOf(items).map((item) => output.read(item))),
        );
        if (!found) return false;
        sum = (sum + sumOf(found)) >>> 0;
      }
    }
    return agrees(sum, checksum);
  }
}

/**
 * A text also needs the one before it in its file, since making that again would write over it.
 * `ends` gathers where sound texts end.
 */
async function hasTexts(
  folder: string,
  texts: readonly TextPlace[],
  ends: Set<string>,
): Promise<boolean> {
  for (const text of texts) {
    if (text.start > 0 && !ends.has(`${text.file} ${text.start}`)) return false;
    const found = await unlessDamaged(readChecksum(join(folder, text.file), [text]));
    if (!agrees(found, text.checksum)) return false;
  }
  for (const { file, end } of texts) ends.add(`${file} ${end}`);
  return true;
}
