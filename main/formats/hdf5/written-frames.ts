// Tells which frames of a virtual dataset its sources really hold.
import { valueCount } from '../../common/arrays.js';
import { InputError } from '../../common/errors.js';
import { divideUp, indicesOf, lengthOf, upTo } from '../../common/numbers.js';
import { numberingOf } from './chunk-grid.js';
import { describeDataset, type DatasetInfo } from './dataset.js';
import { readingLater } from './library.js';
import { locateFrames } from './locate-frames.js';
import { Hdf5Node } from './node.js';
import { indexAt, placesBelow, placesWithin } from './selections.js';
import { findStorage } from './storage.js';
import { isVirtual, pieceOf, shapeOf, sourceOf, virtualOf, type Piece } from './virtual-dataset.js';
import { sourcesOf } from './virtual-sources.js';

type IsWritten = (index: number) => boolean;

/** For a place along the frame axis of a piece's target. `known` has the sources that were looked at. */
async function writtenPlaces(
  { node, source, pairs }: Piece,
  axis: number,
  known: Map<string, IsWritten>,
): Promise<IsWritten> {
  const rank = shapeOf(node)?.length ?? 0;
  if (rank < 2 || rank > 4 || shapeOf(node)?.includes(0)) return () => true;
  const dataset = describeDataset(node, 0);
  const isWritten = known.get(node.name) ?? (await writtenIn(dataset));
  known.set(node.name, isWritten);
  const { frame } = dataset.axes;
  if (frame === undefined) return () => isWritten(0);
  if (!pairs.includes(frame)) return () => isWritten(source[frame].start);
  return (place) => pairs[axis] !== frame || isWritten(indexAt(source[frame], place));
}

async function writtenIn(dataset: DatasetInfo): Promise<IsWritten> {
  if (dataset.isVirtual) {
    const written = await writtenFrames(dataset);
    return (index) => written[index] === 1;
  }
  const locate = await locateFrames(dataset);
  return (index) => locate(index) !== undefined;
}

async function hasAllChunks(node: Hdf5Node): Promise<boolean> {
  const { shape, maxshape, chunks } = node.dataset?.metadata ?? {};
  const numbering = numberingOf({ shape, maxshape, chunks });
  if (!numbering) return true;
  const storage = await findStorage(node.file, node.address, numbering.grid, numbering.growth);
  const wanted = valueCount(
    chunks?.map((length, axis) => divideUp(shape?.[axis] ?? 0, length)) ?? [],
  );
  return storage?.kind !== 'chunked' || storage.chunks.size >= wanted;
}

/** Where it cannot be told which frames a source's gaps belong to, it may have none. */
async function requireWrittenSources(node: Hdf5Node): Promise<void> {
  for (const source of sourcesOf(node).map((mapping) => sourceOf(node, mapping))) {
    if (isVirtual(source)) await requireWrittenSources(source);
    else if (!(await hasAllChunks(source))) {
      throw new InputError(
        `${node.name} takes its data from ${source.name}, parts of which were never written. ` +
          'Copy the frames that exist into a plain dataset.',
      );
    }
  }
}

/** 1 for each frame that has a source, and that every one of its sources has written. */
export function writtenFrames(dataset: DatasetInfo): Promise<Uint8Array> {
  return readingLater(dataset.file, async () => {
    const node = Hdf5Node.root(dataset.file).require(dataset.path);
    const virtual = virtualOf(node);
    const { frames, channel, axes } = dataset;
    const covered = new Uint8Array(frames);
    const lacking = new Uint8Array(frames);
    const known = new Map<string, IsWritten>();
    const wholeOrRefused = async (): Promise<Uint8Array> => {
      await requireWrittenSources(node);
      return covered.fill(1);
    };
    if (!virtual || axes.frame === undefined) return wholeOrRefused();
    for (const mapping of virtual.mappings) {
      const piece = pieceOf(node, mapping, virtual.shape);
      if (!piece) return wholeOrRefused();
      const { target, filled } = piece;
      const own = channel && { start: channel.index, end: channel.index + 1 };
      if (own && lengthOf(placesWithin(target[1], own)) === 0) continue;
      const isWritten = await writtenPlaces(piece, axes.frame, known);
      for (const place of indicesOf(upTo(placesBelow(target[axes.frame], frames)))) {
        const frame = indexAt(target[axes.frame], place);
        covered[frame] = 1;
        if (place >= filled[axes.frame] || !isWritten(place)) lacking[frame] = 1;
      }
    }
    return covered.map((flag, frame) => flag & ~lacking[frame]);
  });
}
