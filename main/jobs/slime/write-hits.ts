// Runs a search part by part, and writes its hits as CSV as they come.
import { writeFile } from 'node:fs/promises';
import { InputError } from '../../../gpu/core/errors.js';
import { withExecutor } from '../../../gpu/core/executor.js';
import { volumeOf, type Box } from '../../../gpu/slime/box.js';
import { Finder, partsOf, type Search } from '../../../gpu/slime/finder.js';
import { TextOutput } from '../../formats/text-output.js';
import type { JobContext } from '../context.js';
import { hitOf, SHOWN_HITS, type HitsResult } from './fields.js';
import { rankedLine, Shortlist, sortedRows } from './sort-rows.js';

/** How hits become the rows of a file. */
export interface Listing<Found> {
  readonly columns: readonly string[];
  readonly rowOf: (hit: Found) => string;
  /** Rows are sorted by it. Without it, and among equals, they keep the search's own order. */
  readonly rankOf?: (hit: Found) => number;
  readonly limit?: number;
}

export interface Hunt<Found> extends Listing<Found> {
  readonly search: Search;
  readonly variant?: string;
  hitsIn(part: Box, finder: Finder): AsyncIterable<Iterable<Found>>;
}

const STEPS_EACH_BOX = 1024;
const MOST_BOXES = 2 ** 42;

export async function writeHits<Found>(
  context: JobContext,
  name: string,
  hunt: Hunt<Found>,
): Promise<HitsResult> {
  const { columns, rowOf, rankOf, limit } = hunt;
  const boxes = partsOf(hunt.search);
  if (boxes.count > MOST_BOXES) {
    throw new InputError(
      'This search would take thousands of years. Take fewer seeds, or less area.',
    );
  }
  const output = await context.outputs.claimFile(name);
  const file = new TextOutput(output);
  const isRanked = (rankOf ?? limit) !== undefined;
  const unsorted = { name, temporary: `${output.temporary}-unsorted` };
  context.addTemporary(unsorted.temporary);
  if (isRanked) await writeFile(unsorted.temporary, '');
  const text = isRanked ? new TextOutput(unsorted) : file;
  await file.write(`${columns.join()}\n`);
  let hits = 0;
  const first: string[] = [];
  await withExecutor(await context.gpu(), context.signal, async (executor) => {
    let index = 0;
    const onProgress = (places: number): void => {
      const done = index + places / volumeOf(boxes.at(index).extent);
      context.progress(
        'Searching',
        Math.floor(done * STEPS_EACH_BOX),
        boxes.count * STEPS_EACH_BOX,
      );
    };
    onProgress(0);
    const finder = new Finder(executor, hunt.search, { variant: hunt.variant, onProgress });
    const shortlist = limit === undefined ? undefined : new Shortlist(limit);
    for (; index < boxes.count; index++) {
      for await (const batch of hunt.hitsIn(boxes.at(index), finder)) {
        const lines: string[] = [];
        for (const hit of batch) {
          hits++;
          const rank = rankOf?.(hit) ?? 0;
          if (shortlist?.wants(rank) === false) continue;
          const row = rowOf(hit);
          if (!isRanked && first.length < SHOWN_HITS) first.push(row);
          if (shortlist) shortlist.add({ rank, row });
          else lines.push(isRanked ? rankedLine({ rank, row }) : `${row}\n`);
        }
        await text.write(lines.join(''));
      }
    }
    if (shortlist) await text.write(shortlist.sorted().map(rankedLine).join(''));
    context.addKernelTimes(await executor.timer.collect());
  });
  await text.flush();
  if (isRanked) {
    const folder = `${output.temporary}-sorting`;
    context.addTemporary(folder);
    for await (const batch of sortedRows(unsorted.temporary, folder, context.signal)) {
      first.push(...batch.slice(0, SHOWN_HITS - first.length).map(({ row }) => row));
      await file.write(batch.map(({ row }) => `${row}\n`).join(''));
    }
    await file.flush();
  }
  return {
    hits,
    listed: Math.min(hits, limit ?? hits),
    first: first.map((row) => hitOf(columns, row)),
  };
}
