// Runs a search part by part, and passes its hits on as they come.
import { withExecutor } from '../../../gpu/core/executor.js';
import { volumeOf, type Box, type Boxes } from '../../../gpu/slime/box.js';
import { Finder, partsOf, type Search } from '../../../gpu/slime/finder.js';
import { InputError } from '../../common/errors.js';
import { upTo } from '../../common/numbers.js';
import { byteSize } from '../../common/text.js';
import { Parts, type PartRun } from '../../parts/parts.js';
import type { JobContext } from '../context.js';
import { sinkFor } from '../sink-for.js';
import { fileDestination, tableDestination, type Destination } from './destination.js';
import { hitOf, SHOWN_HITS, type HitsResult } from './fields.js';
import { PartRows, type Listing } from './listing.js';

export interface Hunt<Found> extends Listing<Found> {
  readonly search: Search;
  readonly variant?: string;
  hitsIn(box: Box, finder: Finder): AsyncIterable<Iterable<Found>>;
}

interface PartResult {
  readonly hits: number;
  readonly first: readonly string[];
}

/** The work is counted in these, so that even a single box has its progress. */
const STEPS_EACH_BOX = 1024;
const MOST_BOXES = 2 ** 42;
const BYTES_EACH_ROW = 40;
const LARGE_FILE_BYTES = 2 ** 30;
/** A search that ends sooner shows its hits only in its report. */
const QUIET_MS = 1000;
const MOST_STREAMED = 200;

/** Shows the user the first hits while the search goes on. */
class HitStream {
  private readonly beginsAt = performance.now() + QUIET_MS;
  private readonly rows: string[] = [];
  private shown = 0;

  constructor(private readonly context: JobContext) {}

  add(rows: readonly string[]): void {
    this.rows.push(...rows.slice(0, MOST_STREAMED - this.rows.length));
    if (this.shown === this.rows.length || performance.now() < this.beginsAt) return;
    this.context.found(this.rows.slice(this.shown));
    this.shown = this.rows.length;
  }
}

async function searchParts<Found>(
  context: JobContext,
  hunt: Hunt<Found>,
  { boxes, text, stream }: { boxes: Boxes; text: Destination['text']; stream: HitStream },
  run: PartRun<PartResult>,
): Promise<void> {
  let index = 0;
  let reached = run.items.start;
  const onProgress = (places: number): void => {
    const steps = Math.floor((STEPS_EACH_BOX * places) / volumeOf(boxes.at(index).extent));
    const gained = Math.max(index * STEPS_EACH_BOX + steps - reached, 0);
    reached += gained;
    run.advance(gained);
    stream.add([]);
  };
  await withExecutor(await context.gpu(), context.signal, async (executor) => {
    const finder = new Finder(executor, hunt.search, { variant: hunt.variant, onProgress });
    run.advance(0);
    for (const part of run.parts) {
      const rows = new PartRows(hunt);
      for (index = part.start / STEPS_EACH_BOX; index < part.end / STEPS_EACH_BOX; index++) {
        for await (const batch of hunt.hitsIn(boxes.at(index), finder)) {
          const known = rows.first.length;
          await text.write(rows.add(batch));
          stream.add(rows.first.slice(known));
        }
      }
      await text.write(rows.rest());
      await run.finish(part, { hits: rows.hits, first: rows.first });
    }
    context.addKernelTimes(await executor.timer.collect());
  });
}

export async function writeHits<Found>(
  context: JobContext,
  out: string | undefined,
  hunt: Hunt<Found>,
): Promise<HitsResult> {
  const { search, limit = Infinity } = hunt;
  const boxes = partsOf(search);
  if (boxes.count > MOST_BOXES) {
    throw new InputError('This search would never end. Take fewer seeds, or a smaller area.');
  }
  const rows = Math.min(volumeOf(search.box.extent) * search.density, limit);
  context.memory?.requireRoom(8 * hunt.columns.length * rows, 'would take about');
  const bytes = BYTES_EACH_ROW * rows;
  if (bytes > LARGE_FILE_BYTES) context.notice(`The hits will take about ${byteSize(bytes)}.`);

  const parts = new Parts(context);
  const destination = await (out === undefined
    ? tableDestination(context, sinkFor(context, out), hunt)
    : fileDestination(context, parts, out, hunt));
  const { text } = destination;
  const stream = new HitStream(context);
  let hits = 0;
  let first: string[] = [];
  await parts.make<PartResult>(
    {
      stage: 'Searching',
      items: upTo(boxes.count * STEPS_EACH_BOX),
      unit: STEPS_EACH_BOX,
      make: (run) => searchParts(context, hunt, { boxes, text, stream }, run),
    },
    (part) => {
      hits += part.hits;
      first.push(...part.first.slice(0, SHOWN_HITS - first.length));
    },
  );
  const listed = Math.min(hits, limit);
  first = (await destination.finish(listed)) ?? first;
  return { hits, listed, first: first.map((row) => hitOf(hunt.columns, row)) };
}
