import type { Triple } from '../../../../gpu/slime/box.js';
import {
  blocksInRing,
  countInRing,
  overlapsFrom,
  RING_CHUNKS,
  shareReaching,
} from '../../../../gpu/slime/ring.js';
import { CHUNK_BLOCKS } from '../../../../gpu/slime/rule.js';
import { ringSearch } from '../../../../gpu/slime/searches.js';
import type { JobContext } from '../../context.js';
import { ordered, scanOf } from '../scan.js';
import { writeHits } from '../write-hits.js';
import type { SlimeAfkParams, SlimeAfkResult } from './schema.js';

const COLUMNS = ['seed', 'x', 'z', 'count', 'block_x', 'block_z', 'slime_blocks'];
const WANTED_PLACES = 100;
/** The player stands on this block of the chunk, along x and z. */
const MIDDLE = CHUNK_BLOCKS / 2;

/** The highest that enough of so many places are expected to reach. */
function thresholdFor(places: number): number {
  let threshold = 0;
  while (places * shareReaching(threshold + 1) >= WANTED_PLACES) threshold++;
  return threshold;
}

export async function run(params: SlimeAfkParams, context: JobContext): Promise<SlimeAfkResult> {
  const { box, seedText, facts } = scanOf(params, { width: 1, height: 1 }, context);
  const threshold = params.threshold ?? thresholdFor(facts.candidates);
  const overlaps = overlapsFrom(MIDDLE, MIDDLE);
  const rowOf = ([seed, x, z]: Triple): string => {
    const block = [x, z].map((chunk) => CHUNK_BLOCKS * chunk + MIDDLE);
    const blocks = blocksInRing(seed, x, z, overlaps);
    return [seedText(seed), x, z, countInRing(seed, x, z), ...block, blocks].join();
  };
  const rankOf = ([seed, x, z]: Triple): number => {
    const earlierSeeds = params.order === 'seed' ? seed - box.start[0] : 0;
    return earlierSeeds * (RING_CHUNKS.length + 1) - countInRing(seed, x, z);
  };
  const found = await writeHits(context, params.out, {
    search: ringSearch(box, threshold),
    hitsIn: (part, finder) => finder.find(part),
    ...ordered({ columns: COLUMNS, rowOf, rankOf }, params),
  });
  return { threshold, ...facts, ...found };
}
