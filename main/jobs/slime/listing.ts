// How hits become the rows of a file, in the search's own order or by a rank.
import type { Output } from '../../outputs/output.js';
import { writeOutput } from '../../outputs/outputs.js';
import { TextOutput } from '../../outputs/text-output.js';
import { naming } from '../../system/file-errors.js';
import type { JobContext } from '../context.js';
import { SHOWN_HITS } from './fields.js';
import { rankedOf, rowIn, Shortlist, sortedRows, textOf } from './sort-rows.js';

export interface Listing<Found> {
  readonly columns: readonly string[];
  readonly rowOf: (hit: Found) => string;
  /** A whole number by which rows are sorted. Without it, and among equals, they keep the search's own order. */
  readonly rankOf?: (hit: Found) => number;
  readonly limit?: number;
}

/** Whether its rows are final only when the search has ended. */
export function needsSorting<Found>({ rankOf, limit }: Listing<Found>): boolean {
  return (rankOf ?? limit) !== undefined;
}

export function headerOf<Found>({ columns }: Listing<Found>): string {
  return `${columns.join()}\n`;
}

/** Makes the text of one part of a search: final rows, or lines for `writeSorted`. */
export class PartRows<Found> {
  hits = 0;
  /** The first rows that were made. */
  readonly first: string[] = [];
  private readonly shortlist: Shortlist | undefined;

  constructor(private readonly listing: Listing<Found>) {
    this.shortlist = listing.limit === undefined ? undefined : new Shortlist(listing.limit);
  }

  /** Gives the text that can be written at once. */
  add(batch: Iterable<Found>): string {
    const { listing, shortlist, first } = this;
    const isFinal = !needsSorting(listing);
    const lines: string[] = [];
    for (const hit of batch) {
      this.hits++;
      const rank = listing.rankOf?.(hit) ?? 0;
      if (shortlist?.wants(rank) === false) continue;
      const row = listing.rowOf(hit);
      if (first.length < SHOWN_HITS) first.push(row);
      if (shortlist) shortlist.add(rankedOf(rank, row));
      else lines.push(`${isFinal ? row : rankedOf(rank, row).line}\n`);
    }
    return lines.join('');
  }

  /** The text that was held back for the limit. */
  rest(): string {
    return textOf(this.shortlist?.sorted() ?? []);
  }
}

/** Sorts the parts' lines, and hands `write` the first `listed` rows. Gives the first few. */
export async function takeSorted(
  context: JobContext,
  unsorted: Output,
  listed: number,
  write: (rows: readonly string[]) => Promise<void>,
): Promise<string[]> {
  const folder = `${unsorted.temporary}-sorting`;
  context.addTemporary(folder);
  const first: string[] = [];
  const sort = async (): Promise<void> => {
    let written = 0;
    context.progress('Sorting', written, listed);
    for await (const batch of sortedRows(unsorted.temporary, folder, context.signal)) {
      context.signal.throwIfAborted();
      const rows = batch.slice(0, listed - written).map(rowIn);
      first.push(...rows.slice(0, SHOWN_HITS - first.length));
      await write(rows);
      context.progress('Sorting', (written += rows.length), listed);
      if (written === listed) return;
    }
  };
  if (listed > 0) await naming('write', unsorted.name, sort());
  return first;
}

/** The same into a file. */
export async function writeSorted(
  context: JobContext,
  { unsorted, output }: { readonly unsorted: Output; readonly output: Output },
  header: string,
  listed: number,
): Promise<string[]> {
  // An earlier try may have got this far.
  await writeOutput(output, '');
  const file = new TextOutput(output);
  await file.write(header);
  const first = await takeSorted(context, unsorted, listed, (rows) =>
    file.write(`${rows.join('\n')}\n`),
  );
  await file.flush();
  return first;
}
