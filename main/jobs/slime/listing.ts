// How hits become the rows of a file, in the search's own order or by a rank.
import { naming } from '../../formats/file-errors.js';
import { writeOutput, type Output } from '../../formats/outputs.js';
import { TextOutput } from '../../formats/text-output.js';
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

/** Sorts the parts' lines into the output, up to `listed` of them. Gives the first rows. */
export async function writeSorted(
  context: JobContext,
  files: { readonly unsorted: Output; readonly output: Output },
  header: string,
  listed: number,
): Promise<string[]> {
  const { unsorted, output } = files;
  const folder = `${unsorted.temporary}-sorting`;
  context.addTemporary(folder);
  // An earlier try may have got this far.
  await writeOutput(output, '');
  const file = new TextOutput(output);
  const first: string[] = [];
  const sort = async (): Promise<void> => {
    let written = 0;
    context.progress('Sorting', written, listed);
    for await (const batch of sortedRows(unsorted.temporary, folder, context.signal)) {
      context.signal.throwIfAborted();
      const rows = batch.slice(0, listed - written).map(rowIn);
      first.push(...rows.slice(0, SHOWN_HITS - first.length));
      await file.write(`${rows.join('\n')}\n`);
      context.progress('Sorting', (written += rows.length), listed);
      if (written === listed) return;
    }
  };
  await file.write(header);
  if (listed > 0) await naming('write', output.name, sort());
  await file.flush();
  return first;
}
