// Keeps the few rows that a preview is made of, so that the next need not read or decode them.
import type { Scan } from '../../../gpu/tomo/recipe.js';
import { arraySource, readSamples, rowBytes, type FrameSource } from '../../common/frame-source.js';
import { lengthOf, MIB, sumOf, upTo, type Span } from '../../common/numbers.js';
import { allFinished } from '../../common/pool.js';
import type { ReadContext } from '../../formats/read-context.js';
import { reuse } from '../../formats/reuse.js';

const MOST_BYTES = 128 * MIB;

function sourcesOf({ projections, darks, flats }: Scan): FrameSource[] {
  return [projections, darks, ...flats];
}

/** `origin` is all that the scan's pixels depend on, and `stage` makes them ready to be read. */
export async function keptRows(
  context: ReadContext,
  scan: Scan,
  origin: readonly unknown[] | undefined,
  rows: Span,
  stage: () => Promise<Scan>,
): Promise<Scan> {
  const sources = sourcesOf(scan);
  const bytes = lengthOf(rows) * sumOf(sources.map((source) => source.frames * rowBytes(source)));
  if (!context.recent || !origin || bytes > MOST_BYTES) return stage();
  const arrays = await reuse(context, ['rows', origin, rows], async () => {
    const staged = sourcesOf(await stage());
    return allFinished(staged.map((source) => readSamples(source, upTo(source.frames), rows)));
  });
  const [projections, darks, ...flats] = sources.map((source, place) =>
    arraySource(source, arrays[place], rows.start),
  );
  return { ...scan, projections, darks, flats };
}
