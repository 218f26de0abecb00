// Puts a block of a virtual dataset together from its sources.
import { clamp, indicesOf, lengthOf, type Span } from '../../common/numbers.js';
import type { Samples } from '../../common/samples.js';
import type { Hdf5Node } from './node.js';
import { boxOf, indexAt, placesWithin } from './selections.js';
import { pieceOf, type Piece, type VirtualDataset } from './virtual-dataset.js';
import { shortSource } from './virtual-sources.js';

export type Numbers = Samples | Float64Array;

export interface Block {
  readonly spans: readonly Span[];
  readonly values: Numbers;
}

type Read = (node: Hdf5Node, spans: readonly Span[]) => Numbers;

function strideOf(spans: readonly Span[], axis: number): number {
  return spans.slice(axis + 1).reduce((stride, span) => stride * lengthOf(span), 1);
}

/** As in HDF5, a value that an integer type cannot hold becomes the nearest that it can. */
function limitedTo(type: Numbers, values: Numbers): Numbers {
  const { name } = type.constructor;
  if (name === values.constructor.name || name.startsWith('Float')) return values;
  const count = 256 ** type.BYTES_PER_ELEMENT;
  const least = name.startsWith('Int') ? -count / 2 : 0;
  return Float64Array.from(values, (value) => clamp(value, least, least + count - 1));
}

/** `offsets` has for each axis where its places lie in the two arrays. */
function copy(
  from: Numbers,
  to: Numbers,
  offsets: readonly { from: number[]; to: number[] }[],
): void {
  const isRun = (row: readonly number[]): boolean =>
    row[row.length - 1] - row[0] === row.length - 1;
  const descend = (axis: number, source: number, target: number): void => {
    if (axis === offsets.length) {
      to[target] = from[source];
      return;
    }
    const along = offsets[axis];
    if (axis === offsets.length - 1 && isRun(along.from) && isRun(along.to)) {
      const start = source + along.from[0];
      return to.set(from.subarray(start, start + along.from.length), target + along.to[0]);
    }
    along.from.forEach((offset, place) =>
      descend(axis + 1, source + offset, target + along.to[place]),
    );
  };
  descend(0, 0, 0);
}

/** `places` are along the axes of the piece's target. */
function readPiece(piece: Piece, places: readonly Span[], block: Block, read: Read): void {
  const { source, target, pairs } = piece;
  const spans = source.map((pattern, axis): Span => {
    const { start, end } = places[pairs.indexOf(axis)] ?? { start: 0, end: 1 };
    return { start: indexAt(pattern, start), end: indexAt(pattern, end - 1) + 1 };
  });
  // Frames that are far apart in the source are read one by one, and those between them not at all.
  const outer = pairs.indexOf(0);
  if (source.length > 2 && outer >= 0 && lengthOf(spans[0]) > lengthOf(places[outer])) {
    for (const start of indicesOf(places[outer]))
      readPiece(piece, places.with(outer, { start, end: start + 1 }), block, read);
    return;
  }
  const offsets = target.map((pattern, axis) => {
    const paired = pairs[axis];
    const inSource = (place: number): number =>
      paired === undefined
        ? 0
        : (indexAt(source[paired], place) - spans[paired].start) * strideOf(spans, paired);
    const inBlock = (place: number): number =>
      (indexAt(pattern, place) - block.spans[axis].start) * strideOf(block.spans, axis);
    const wanted = indicesOf(places[axis]);
    return { from: wanted.map(inSource), to: wanted.map(inBlock) };
  });
  copy(limitedTo(block.values, read(piece.node, spans)), block.values, offsets);
}

/**
 * Writes over what the sources cover of a block, which comes with the fill value for the gaps
 * between modules. Gives false if a mapping is one that only the library can follow.
 */
export function assemble(
  node: Hdf5Node,
  virtual: VirtualDataset,
  block: Block,
  read: Read,
): boolean {
  for (const mapping of virtual.mappings) {
    const target = boxOf(mapping.target, virtual.shape);
    if (!target) return false;
    const places = target.map((pattern, axis) => placesWithin(pattern, block.spans[axis]));
    if (places.some((span) => lengthOf(span) === 0)) continue;
    const piece = pieceOf(node, mapping, virtual.shape);
    if (!piece) return false;
    if (places.some(({ end }, axis) => end > piece.filled[axis]))
      throw shortSource(node, piece.node);
    readPiece(piece, places, block, read);
  }
  return true;
}
