// Slimes spawn between 24 and 128 blocks from a player. This counts what lies in that ring.
import { CHUNK_BLOCKS, isSlime } from './rule.js';

export const RING_BLOCKS = { inner: 24, outer: 128 };
const RADIUS = RING_BLOCKS.outer / CHUNK_BLOCKS;

/** A chunk, by its offset from the player's. */
interface Offset {
  readonly dx: number;
  readonly dz: number;
}

const NEARBY: readonly Offset[] = Array.from({ length: (2 * RADIUS + 1) ** 2 }, (_, index) => ({
  dx: (index % (2 * RADIUS + 1)) - RADIUS,
  dz: Math.floor(index / (2 * RADIUS + 1)) - RADIUS,
}));

/** The 192 chunks that stand for the ring, as in silversquirl/slimy. */
export const RING_CHUNKS = NEARBY.filter(({ dx, dz }) => {
  const squared = dx * dx + dz * dz;
  return squared > 1 && squared <= RADIUS * RADIUS;
});

/** The number of slime chunks in the ring around a chunk. */
export function countInRing(seed: number, x: number, z: number): number {
  let count = 0;
  for (const { dx, dz } of RING_CHUNKS) count += Number(isSlime(seed, x + dx, z + dz));
  return count;
}

export interface Overlap extends Offset {
  /** How many of the chunk's columns of blocks are in the ring. */
  readonly blocks: number;
}

/** The chunks that the true ring touches, for a player on this block of a chunk. */
export function overlapsFrom(blockX: number, blockZ: number): Overlap[] {
  const overlaps = NEARBY.map(({ dx, dz }) => {
    let blocks = 0;
    for (let block = 0; block < CHUNK_BLOCKS ** 2; block++) {
      const alongX = dx * CHUNK_BLOCKS + (block % CHUNK_BLOCKS) - blockX;
      const alongZ = dz * CHUNK_BLOCKS + Math.floor(block / CHUNK_BLOCKS) - blockZ;
      const squared = alongX ** 2 + alongZ ** 2;
      blocks += Number(squared > RING_BLOCKS.inner ** 2 && squared <= RING_BLOCKS.outer ** 2);
    }
    return { dx, dz, blocks };
  });
  return overlaps.filter(({ blocks }) => blocks > 0);
}

/** How many of the true ring's columns of blocks are in slime chunks. */
export function blocksInRing(
  seed: number,
  x: number,
  z: number,
  overlaps: readonly Overlap[],
): number {
  let count = 0;
  for (const { dx, dz, blocks } of overlaps) if (isSlime(seed, x + dx, z + dz)) count += blocks;
  return count;
}

/** The share of all places whose ring has at least so many slime chunks, were chunks independent. */
export function shareReaching(count: number): number {
  const trials = RING_CHUNKS.length;
  let chance = 0.9 ** trials;
  let share = 0;
  for (let slimy = 0; slimy <= trials; slimy++) {
    if (slimy >= count) share += chance;
    chance *= (trials - slimy) / (slimy + 1) / 9;
  }
  return share;
}
