// What a resumed job checks of a slab that was finished.
import { join } from 'node:path';
import type { StackShape } from '../../../common/frame-source.js';
import { viewBytes } from '../../../common/samples.js';
import { shardsOf } from '../../../formats/zarr/pyramid.js';
import { shardChecksum } from '../../../formats/zarr/write-shard.js';
import { blockChecksum } from '../../../io/checksums.js';

/** From those of its shards, in order. */
export function slabChecksum(slab: number, checksums: readonly number[]): number {
  return blockChecksum(viewBytes(Uint32Array.from(checksums)), slab);
}

/** It is an InputError if a shard is missing. */
export async function readSlabChecksum(
  folder: string,
  levels: readonly StackShape[],
  slab: number,
): Promise<number> {
  const checksums: number[] = [];
  for (const { key } of shardsOf(levels, slab))
    checksums.push(await shardChecksum(join(folder, key)));
  return slabChecksum(slab, checksums);
}
