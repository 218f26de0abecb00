import { upTo, type Span } from '../common/numbers.js';
import { bytesPerSample } from '../common/samples.js';
import type { Files } from '../formats/files.js';
import type { Hdf5Item } from '../formats/hdf5/create.js';
import { HeaderReader } from '../io/header-reader.js';
import { naming } from '../system/file-errors.js';
import { readChecksum } from '../io/checksums.js';
import type { Output } from './output.js';

/** Has a worker write the file, and gives the offset of each reserved dataset by its path. */
export function createHdf5Output(
  files: Files,
  output: Output,
  tree: Hdf5Item,
): Promise<Record<string, number>> {
  const creating = files.workers.run('hdf5', 'createHdf5', output.temporary, tree);
  return naming('write', output.name, creating);
}

function reservedBytes(tree: Hdf5Item, path: string): number {
  let item = tree;
  for (const key of path.split('/').slice(1)) if ('members' in item) item = item.members[key];
  if (!('reserve' in item)) throw new Error(`${path} is no reserved dataset`);
  const { shape, type } = item.reserve;
  const size = type === 'float64' ? 8 : bytesPerSample(type);
  return shape.reduce((product, length) => product * length, size);
}

/** The length that the superblock gives the file. */
async function statedLength(reader: HeaderReader): Promise<number> {
  const superblock = await reader.bytes(0, 52);
  const position = [40, 44].at(superblock[8]) ?? 28;
  return Number(superblock.readBigUInt64LE(position));
}

/** Of all that `createHdf5Output` has written, without the reserved datasets. */
export async function structureChecksum(
  { temporary }: Output,
  tree: Hdf5Item,
  offsets: Readonly<Record<string, number>>,
): Promise<number> {
  const length = await HeaderReader.use(temporary, async (reader) => {
    const stated = await statedLength(reader);
    reader.require(0, stated);
    return stated;
  });
  const spans: Span[] = [upTo(length)];
  for (const [path, offset] of Object.entries(offsets).sort(([, a], [, b]) => a - b)) {
    const { start } = spans.pop() as Span;
    spans.push({ start, end: offset }, { start: offset + reservedBytes(tree, path), end: length });
  }
  return readChecksum(temporary, spans);
}
