// Where the rows of a search go. They are lines of text until then, since they may be sorted on disk.
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeOutput } from '../../outputs/outputs.js';
import type { Sink } from '../../outputs/sink.js';
import type { Column } from '../../outputs/table.js';
import { TextOutput } from '../../outputs/text-output.js';
import type { Parts } from '../../parts/parts.js';
import { naming } from '../../system/file-errors.js';
import type { JobContext } from '../context.js';
import { headerOf, needsSorting, takeSorted, writeSorted, type Listing } from './listing.js';

export interface Destination {
  /** Takes what `PartRows` gives. */
  readonly text: { write(text: string): Promise<void> };
  /** Gives the first rows, if it has had to sort them. */
  finish(listed: number): Promise<string[] | undefined>;
}

export async function fileDestination<Found>(
  context: JobContext,
  parts: Parts,
  name: string,
  listing: Listing<Found>,
): Promise<Destination> {
  const output = await parts.claimFile(name);
  const header = headerOf(listing);
  if (!needsSorting(listing)) {
    return { text: parts.text(output, header), finish: () => Promise.resolve(undefined) };
  }
  const unsorted = parts.scratchFile();
  return {
    text: parts.text(unsorted, ''),
    finish: (listed) => writeSorted(context, { unsorted, output }, header, listed),
  };
}

/** The first column is the seed, which takes all 64 bits. */
function columnsOf(names: readonly string[]): Column<string[]>[] {
  return names.map((name, at) =>
    at === 0
      ? { name, integer: (cells) => BigInt(cells[at]) }
      : { name, number: (cells) => Number(cells[at]) },
  );
}

export async function tableDestination<Found>(
  context: JobContext,
  sink: Sink,
  listing: Listing<Found>,
): Promise<Destination> {
  const table = await sink.table(columnsOf(listing.columns));
  const add = (rows: readonly string[]): Promise<void> =>
    table.write(rows.map((row) => row.split(',')));
  if (!needsSorting(listing)) {
    return {
      text: { write: (text) => add(text.split('\n').slice(0, -1)) },
      finish: () => table.finish().then(() => undefined),
    };
  }
  const folder = await naming('write', tmpdir(), mkdtemp(join(tmpdir(), 'beambench-hits-')));
  context.addTemporary(folder);
  const unsorted = { name: folder, temporary: join(folder, 'unsorted') };
  await writeOutput(unsorted, '');
  const text = new TextOutput(unsorted);
  const finish = async (listed: number): Promise<string[]> => {
    await text.flush();
    const first = await takeSorted(context, unsorted, listed, add);
    await table.finish();
    return first;
  };
  return { text, finish };
}
