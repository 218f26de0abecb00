import * as z from 'zod';
import { RING_CHUNKS } from '../../../../gpu/slime/ring.js';
import { choice, field, integerBetween, resultPath } from '../../fields.js';
import type { JobKind } from '../../kind.js';
import {
  areaFields,
  listFields,
  refusing,
  runFields,
  scanConflict,
  seedFields,
  seedsField,
  type ScanResult,
} from '../fields.js';

/** A seed's number and a count are sorted as one double. */
const MOST_SEEDS = 2 ** 40;

const schema = z
  .strictObject({
    ...seedFields,
    seeds: seedsField(MOST_SEEDS),
    ...areaFields,
    threshold: field(integerBetween(0, RING_CHUNKS.length).optional(), {
      label: 'Threshold',
      role: 'method',
      help: 'the fewest slime chunks in the ring; by default what a hundred places or more should reach',
      value: 'N',
    }),
    out: resultPath('a CSV file with a line for each place'),
    order: field(choice(['seed', 'count', 'nearest']).default('seed'), {
      label: 'Order',
      role: 'method',
      help: "each seed's best first, the best of all seeds first, or the nearest first",
      value: 'seed|count|nearest',
    }),
    ...listFields,
    ...runFields,
  })
  .superRefine(refusing(scanConflict));

export type SlimeAfkParams = z.output<typeof schema>;

export interface SlimeAfkResult extends ScanResult {
  readonly threshold: number;
}

export const slimeAfk: JobKind<typeof schema> = {
  summary: 'find the standing places with the most slime chunks around the player',
  schema,
};
