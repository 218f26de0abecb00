// What a resumed job checks of a slab that was finished.
import { join } from 'node:path';
import type { StackShape } from '../../../common/frame-source.js';
import { upTo } from '../../../common/numbers.js';
import { shardsOf } from '../../../formats/zarr/pyramid.js';
import { OpenFile } from '../../../io/open-file.js';
import { naming } from '../../../system/file-errors.js';
import { readBlockChecksum } from '../../checksums.js';

/** Of the length and samples of each shard. It is an InputError if one is missing. */
export async function slabChecksum(
  folder: string,
  levels: readonly StackShape[],
  slab: number,
): Promise<number> {
  let checksum = slab;
  for (const { key } of shardsOf(levels, slab)) {
    const path = join(folder, key);
    const measuring = OpenFile.use(path, 'r', (file) => file.size());
    const size = await naming('read', path, measuring);
    checksum = await readBlockChecksum(path, [upTo(size)], (checksum + size) >>> 0);
  }
  return checksum;
}
