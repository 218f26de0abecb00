// Sorts any number of text rows by a whole number each, in bounded memory. Equal ones keep their order.
import { createReadStream } from 'node:fs';
import { appendFile, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';

export interface Ranked {
  readonly rank: number;
  /** How it is stored until it is sorted: the rank, a space and the row. */
  readonly line: string;
}

type Batches = AsyncGenerator<readonly Ranked[]>;

export interface SortLimits {
  /** How many rows are sorted in memory. */
  readonly rows: number;
  /** How many sorted files are merged at once. */
  readonly files: number;
}

const LIMITS: SortLimits = { rows: 2 ** 18, files: 32 };

export function rankedOf(rank: number, row: string): Ranked {
  return { rank, line: `${rank} ${row}` };
}

export function rowIn({ line }: Ranked): string {
  return line.slice(line.indexOf(' ') + 1);
}

export function textOf(rows: readonly Ranked[]): string {
  return rows.length === 0 ? '' : `${rows.map(({ line }) => line).join('\n')}\n`;
}

function byRank(a: Ranked, b: Ranked): number {
  return a.rank - b.rank;
}

/** Keeps the first `limit` rows of all that it is given. */
export class Shortlist {
  private rows: Ranked[] = [];
  private bound = Infinity;

  constructor(private readonly limit: number) {}

  /** Lets a caller save the work of making a row. */
  wants(rank: number): boolean {
    return rank < this.bound;
  }

  add(ranked: Ranked): void {
    if (this.rows.push(ranked) >= 2 * this.limit) this.bound = this.sorted()[this.limit - 1].rank;
  }

  sorted(): readonly Ranked[] {
    return (this.rows = this.rows.sort(byRank).slice(0, this.limit));
  }
}

async function* readRanked(path: string): Batches {
  let rest = '';
  for await (const text of createReadStream(path, 'latin1') as AsyncIterable<string>) {
    const lines = (rest + text).split('\n');
    rest = lines.pop() as string;
    if (lines.length === 0) continue;
    yield lines.map((line) => ({ rank: parseInt(line, 10), line }));
  }
}

/** One of the files of a merge, and how far it has been taken. */
class Cursor {
  rows: readonly Ranked[] = [];
  taken = 0;

  constructor(readonly batches: Batches) {}

  /** Reads on if it must, and tells whether rows are left. */
  async refill(): Promise<boolean> {
    if (this.taken < this.rows.length) return true;
    const next = await this.batches.next();
    this.rows = next.done ? [] : next.value;
    this.taken = 0;
    return !next.done;
  }
}

async function* merged(paths: readonly string[]): Batches {
  const all = paths.map((path) => new Cursor(readRanked(path)));
  try {
    for (;;) {
      const isOpen = await Promise.all(all.map((cursor) => cursor.refill()));
      const open = all.filter((_, index) => isOpen[index]);
      if (open.length === 0) return;
      const batch: Ranked[] = [];
      let least: Cursor;
      do {
        least = open.reduce((best, cursor) =>
          cursor.rows[cursor.taken].rank < best.rows[best.taken].rank ? cursor : best,
        );
        batch.push(least.rows[least.taken++]);
      } while (least.taken < least.rows.length);
      yield batch;
    }
  } finally {
    for (const { batches } of all) await batches.return(undefined);
  }
}

/** Sorts a file of lines. What does not fit in memory goes through files in `folder`. */
export async function* sortedRows(
  path: string,
  folder: string,
  signal: AbortSignal,
  limits = LIMITS,
): Batches {
  await rm(folder, { recursive: true, force: true });
  let spilt = 0;
  const spill = async (batches: Batches | (readonly Ranked[])[]): Promise<string> => {
    await mkdir(folder, { recursive: true });
    const file = join(folder, String(spilt++));
    for await (const batch of batches) {
      signal.throwIfAborted();
      await appendFile(file, textOf(batch));
    }
    return file;
  };

  let files: string[] = [];
  let held: Ranked[] = [];
  for await (const batch of readRanked(path)) {
    for (const ranked of batch) {
      if (held.push(ranked) < limits.rows) continue;
      files.push(await spill([held.sort(byRank)]));
      held = [];
    }
  }
  held.sort(byRank);
  if (files.length === 0) {
    yield held;
    return;
  }
  files.push(await spill([held.splice(0)]));
  while (files.length > limits.files) {
    const fewer: string[] = [];
    for (let start = 0; start < files.length; start += limits.files) {
      const group = files.slice(start, start + limits.files);
      fewer.push(await spill(merged(group)));
      for (const file of group) await rm(file);
    }
    files = fewer;
  }
  yield* merged(files);
}
