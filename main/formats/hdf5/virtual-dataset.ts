// A virtual dataset with its sources found. The library is not left to find them: it looks in
// other places, and gives the fill value without a word wherever it finds none.
import { existsSync } from 'node:fs';
import { InputError } from '../../common/errors.js';
import { linkedFile, namedFiles } from './linked-file.js';
import { Hdf5Node, MissingLink } from './node.js';
import { boxOf, indexAt, pairAxes, placesBelow, placesIn, type Box } from './selections.js';
import { readVirtualLayout, type Mapping, type Pattern, type VirtualLayout } from './virtual.js';

export const MAX_NESTING = 4;
/** How far numbered sources are looked for after one that is missing: within the shape, and past it. */
const MISSES = { announced: 1000, beyond: 16 };

/** A mapping whose source is open, and whose axes are known. */
export interface Piece {
  readonly node: Hdf5Node;
  readonly source: Box;
  readonly target: Box;
  /** See `pairAxes`. */
  readonly pairs: readonly (number | undefined)[];
  /** Along each axis of the target, how many places the source really has. */
  readonly filled: readonly number[];
}

export interface VirtualDataset {
  readonly shape: readonly number[];
  /** With `file` as it was found, and one for each number of a `%b`. */
  readonly mappings: readonly Mapping[];
  readonly fill: Buffer;
}

const known = new Map<string, VirtualDataset | undefined>();
const opening = new Set<string>();

function withNumber(name: string, block: number): string {
  return name.replace(/%[b%]/g, (mark) => (mark === '%b' ? String(block) : '%'));
}

export function isNumbered(name: string): boolean {
  return withNumber(name, 0) !== withNumber(name, 1);
}

/** `name` is as a mapping has it. */
export function sourceFile(node: Hdf5Node, name: string, block = 0): string {
  return name === '.' ? node.file : linkedFile(node.file, withNumber(name, block));
}

/** A MissingLink is thrown if its file is not there. */
export function sourceOf(node: Hdf5Node, { file, path }: Pick<Mapping, 'file' | 'path'>): Hdf5Node {
  if (!existsSync(file)) throw new MissingLink(node.name, file, 'takes its data from');
  return Hdf5Node.root(file).require(path);
}

function isThere({ file, path }: Mapping): boolean {
  return existsSync(file) && Hdf5Node.root(file).findIfSound(path) !== undefined;
}

function unlimitedAxis(box: Box | undefined): number {
  return box?.findIndex((pattern) => placesIn(pattern) === Infinity) ?? -1;
}

/** A mapping for each block up to the last that is announced or found, with a gap's among them. */
function resolve(node: Hdf5Node, mapping: Mapping, shape: readonly number[]): Mapping[] {
  const named = (block: number): Mapping => ({
    ...mapping,
    file: sourceFile(node, mapping.file, block),
    path: withNumber(mapping.path, block),
  });
  const box = boxOf(mapping.target, shape);
  const axis = unlimitedAxis(box);
  if (!box || axis < 0 || ![mapping.file, mapping.path].some(isNumbered)) return [named(0)];
  const blocks: Mapping[] = [];
  let wanted = 1;
  for (let misses = 0; ;) {
    const start = box[axis].start + blocks.length * box[axis].stride;
    const isAnnounced = start < shape[axis];
    if (misses >= (isAnnounced ? MISSES.announced : MISSES.beyond)) return blocks.slice(0, wanted);
    const target = [box.with(axis, { ...box[axis], start, count: 1 })];
    const block = { ...named(blocks.length), target };
    blocks.push(block);
    misses = isThere(block) ? 0 : misses + 1;
    if (misses === 0 || isAnnounced) wanted = blocks.length;
  }
}

/** Two modules' files may have one name, and only one of them can lie beside the master. */
function refuseMerged(node: Hdf5Node, { mappings }: VirtualLayout): void {
  const found = new Map<string, string>();
  for (const name of new Set(mappings.map(({ file }) => file).filter((file) => file !== '.'))) {
    const file = sourceFile(node, name);
    const place =
      namedFiles(node.file, withNumber(name, 0)).find((path) => existsSync(path)) ?? name;
    if ((found.get(file) ?? place) !== place) {
      throw new InputError(
        `${node.name} takes its data from both ${found.get(file)} and ${place}, and ${file} ` +
          'cannot be both. Put the files back where it names them.',
      );
    }
    found.set(file, place);
  }
}

/** Undefined for a mapping that reshapes or is irregular. */
export function pieceOf(
  node: Hdf5Node,
  mapping: Mapping,
  shape: readonly number[],
): Piece | undefined {
  const from = sourceOf(node, mapping);
  const extent = shapeOf(from) ?? [];
  const [source, target] = [boxOf(mapping.source, extent), boxOf(mapping.target, shape)];
  const pairs = source && target && pairAxes(source, target);
  if (!source || !target || !pairs) return undefined;
  const held = source.map((pattern, axis) => placesBelow(pattern, extent[axis]));
  const isEmpty = held.includes(0);
  const filled = pairs.map((axis, own) =>
    isEmpty ? 0 : Math.min(axis === undefined ? 1 : held[axis], placesIn(target[own])),
  );
  return { node: from, source, target, pairs, filled };
}

/** An unlimited axis reaches as far as any source does, and no less far than announced if one is lost. */
function presentShape(
  node: Hdf5Node,
  layout: VirtualLayout,
  mappings: readonly Mapping[],
): number[] {
  const boxes = layout.mappings.map(({ target }) => boxOf(target, layout.shape));
  const axis = boxes.map(unlimitedAxis).find((found) => found >= 0);
  if (axis === undefined) return [...layout.shape];
  const endAfter = (pattern: Pattern, places: number): number =>
    places === 0 ? 0 : indexAt(pattern, places - 1) + 1;
  const endOf = (mapping: Mapping): number => {
    const pattern = boxOf(mapping.target, layout.shape)?.[axis];
    if (!pattern || !isThere(mapping)) return layout.shape[axis];
    const piece = pieceOf(node, mapping, layout.shape);
    if (!piece) return node.dataset?.shape?.[axis] ?? 0;
    const announced = placesIn(pattern) === Infinity ? 0 : placesBelow(pattern, layout.shape[axis]);
    return endAfter(pattern, Math.max(piece.filled[axis], announced));
  };
  return layout.shape.with(
    axis,
    mappings.reduce((end, mapping) => Math.max(end, endOf(mapping)), 0),
  );
}

function open(node: Hdf5Node): VirtualDataset | undefined {
  const layout = readVirtualLayout(node.file, node.address);
  if (!layout) return undefined;
  refuseMerged(node, layout);
  const mappings = layout.mappings.flatMap((mapping) => resolve(node, mapping, layout.shape));
  return { mappings, fill: layout.fill, shape: presentShape(node, layout, mappings) };
}

export function isVirtual(node: Hdf5Node): boolean {
  return node.dataset?.metadata.virtual_sources !== undefined;
}

export function loopAt(node: Hdf5Node): InputError {
  return new InputError(`The virtual datasets at ${node.name} form a loop.`);
}

/** Undefined if it is not virtual, or its mappings are in a form that only the library reads. */
export function virtualOf(node: Hdf5Node): VirtualDataset | undefined {
  const { name } = node;
  if (known.has(name) || !isVirtual(node)) return known.get(name);
  if (opening.has(name)) throw loopAt(node);
  opening.add(name);
  try {
    known.set(name, open(node));
  } finally {
    opening.delete(name);
  }
  return known.get(name);
}

export function shapeOf(node: Hdf5Node): readonly number[] | undefined {
  return virtualOf(node)?.shape ?? node.dataset?.shape ?? undefined;
}
