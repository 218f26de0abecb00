import { SeedSieve } from '../../../../gpu/slime/seed-sieve.js';
import type { JobContext } from '../../context.js';
import { shapeOf } from '../fields.js';
import { SQUARE_COLUMNS, squareRow } from '../scan.js';
import { writeHits } from '../write-hits.js';
import type { SlimeSeedsParams, SlimeSeedsResult } from './schema.js';

export async function run(
  { size, x, z, out }: SlimeSeedsParams,
  context: JobContext,
): Promise<SlimeSeedsResult> {
  const shape = shapeOf(size);
  const sieve = new SeedSieve(x, z, shape);
  const found = await writeHits(context, out, {
    search: sieve.search,
    hitsIn: (part, finder) => sieve.seedsIn(part, finder),
    columns: SQUARE_COLUMNS,
    rowOf: (seed) => squareRow(String(seed), x, z),
  });
  return { shape, x, z, ...found };
}
