// What the searches over seeds and an area share.
import { keepingLatest } from '../../../gpu/core/kernel.js';
import { volumeOf, type Box, type Triple } from '../../../gpu/slime/box.js';
import { CHUNK_BLOCKS, lowBitsOf, type Shape } from '../../../gpu/slime/rule.js';
import type { JobContext } from '../context.js';
import {
  areaOf,
  firstSeedOf,
  isWholeNumber,
  type HitsResult,
  type ListParams,
  type ScanParams,
  type ScanResult,
} from './fields.js';
import type { Listing } from './listing.js';

export const SQUARE_COLUMNS = ['seed', 'x', 'z', 'block_x', 'block_z'];

export function squareRow(seed: string, x: number, z: number): string {
  return `${seed},${x},${z},${CHUNK_BLOCKS * x},${CHUNK_BLOCKS * z}`;
}

export interface Scan {
  readonly box: Box;
  /** The whole seed, from a place's first axis. */
  readonly seedText: (lowBits: number) => string;
  readonly facts: Omit<ScanResult, keyof HitsResult>;
}

export function scanOf(params: ScanParams, shape: Shape, context: JobContext): Scan {
  const first = firstSeedOf(params);
  if (params.seed !== undefined && !isWholeNumber(params.seed)) {
    context.notice(`The text ${JSON.stringify(params.seed)} gives the seed ${first}.`);
  }
  const area = areaOf(params, shape);
  const start = lowBitsOf(first);
  const extent = [params.seeds, area.width, area.height] as const;
  return {
    box: { start: [start, area.x0, area.z0], extent },
    seedText: keepingLatest((lowBits) => String(first + BigInt(lowBits - start))),
    facts: { seed: String(first), seeds: params.seeds, ...area, candidates: volumeOf(extent) },
  };
}

/** Adds the limit to a listing, and the order by distance with its column if that is asked for. */
export function ordered(listing: Listing<Triple>, params: ListParams): Listing<Triple> {
  const { order, nearX, nearZ, limit } = params;
  if (order !== 'nearest') return { ...listing, limit };
  const rankOf = ([, x, z]: Triple): number => (x - nearX) ** 2 + (z - nearZ) ** 2;
  return {
    columns: [...listing.columns, 'distance'],
    rowOf: (hit) => `${listing.rowOf(hit)},${Math.sqrt(rankOf(hit)).toFixed(1)}`,
    rankOf,
    limit,
  };
}
