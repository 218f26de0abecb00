import { CHUNK_HEADER_BYTES } from '../../../gpu/diffraction/kernels/bitshuffle.js';
import { rowBytes } from '../../common/frame-source.js';
import { bytesPerSample } from '../../common/samples.js';
import { HeaderReader } from '../../io/header-reader.js';
import type { StoredFrame } from '../frame-file.js';
import type { Chunks } from './chunk-arrays.js';
import { placeAlong, type ChunkGrid } from './chunk-grid.js';
import type { DatasetInfo } from './dataset.js';
import { findStorage } from './storage.js';

/** A thread decodes one block, so a few huge ones are better left to the library. */
const MAX_BLOCK_BYTES = 2 ** 18;

/** All chunks of a dataset have the same block size, and the kernel checks that they do. */
async function blockBytesOf(
  { file, type }: DatasetInfo,
  chunks: Chunks,
): Promise<number | undefined> {
  const first = [...chunks.values()].find(({ skipped }) => skipped === 0);
  if (!first) return undefined;
  const header = await HeaderReader.use(file, (reader) =>
    reader.bytes(first.offset, CHUNK_HEADER_BYTES),
  );
  const bytes = header.readUInt32BE(8);
  const isUsable =
    bytes > 0 && bytes <= MAX_BLOCK_BYTES && bytes % (8 * bytesPerSample(type)) === 0;
  return isUsable ? bytes : undefined;
}

/**
 * The steps along the frames' axis that have as many chunks as any. One with fewer was cut off while it
 * was written, whereas a gap between modules may have no chunks in any.
 */
function wholeSteps(chunks: Chunks, axis: number, grid: ChunkGrid): Set<number> {
  const counts = new Map<number, number>();
  let most = 0;
  for (const number of chunks.keys()) {
    const step = placeAlong(axis, number, grid);
    const count = (counts.get(step) ?? 0) + 1;
    counts.set(step, count);
    most = Math.max(most, count);
  }
  return new Set([...counts].filter(([, count]) => count === most).map(([step]) => step));
}

/** `view` is the same dataset with another channel. */
export type Locate = (index: number, view?: DatasetInfo) => StoredFrame | undefined;

/** Tells how each frame of a dataset is best read; undefined if it was never written. */
export async function locateFrames(dataset: DatasetInfo): Promise<Locate> {
  const { file, direct, chunk } = dataset;
  const viaLibrary = (index: number, view = dataset): StoredFrame & { kind: 'hdf5' } => ({
    kind: 'hdf5',
    dataset: view,
    index,
  });
  const storage = direct && (await findStorage(file, direct.header, direct.grid, direct.growth));
  if (!storage) return viaLibrary;

  const frameBytes = dataset.height * rowBytes(dataset);
  if (storage.kind === 'contiguous') {
    if (direct.encoding !== 'raw') return viaLibrary;
    return (index, { channel } = dataset) => {
      const place = index * (channel?.count ?? 1) + (channel?.index ?? 0);
      return { kind: 'raw', file, offset: storage.offset + place * frameBytes };
    };
  }

  const { chunks } = storage;
  const chunksEach = direct.grid.reduce((product, room) => product * room, 1);
  const written = wholeSteps(chunks, dataset.axes.frame ?? 0, direct.grid);
  const blockBytes =
    direct.encoding === 'bitshuffle-lz4' ? await blockBytesOf(dataset, chunks) : undefined;
  return (index, view = dataset) => {
    const channelOffset = view.channel ? (view.channel.index * chunksEach) / direct.grid[0] : 0;
    const step = Math.floor(index / chunk.frames);
    if (!written.has(step)) return undefined;
    if (direct.encoding === 'other') return viaLibrary(index, view);
    const own = chunks.get(step * chunksEach + channelOffset);
    if (!own) return undefined;
    if (direct.encoding === 'raw' || own.skipped !== 0) {
      return { kind: 'raw', file, offset: own.offset + (index % chunk.frames) * frameBytes };
    }
    const { offset, bytes = Infinity } = own;
    const isPlausible = bytes >= CHUNK_HEADER_BYTES && bytes < 2 * frameBytes + 1024;
    if (blockBytes === undefined || !isPlausible) return viaLibrary(index, view);
    return { ...viaLibrary(index, view), packed: { offset, bytes, blockBytes } };
  };
}
