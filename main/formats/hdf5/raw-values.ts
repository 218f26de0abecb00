import { InputError } from '../../common/errors.js';
import { checkCount, MAX_FRAMES } from '../../common/limits.js';
import { lengthOf, upTo, type Span } from '../../common/numbers.js';
import { SAMPLE_ARRAYS, viewSamples, type SampleType } from '../../common/samples.js';
import type { Quantity } from '../../common/units.js';
import { widenHalves } from '../pages/half-float.js';
import { library, reading } from './library.js';
import type { Hdf5Node } from './node.js';
import { isVirtual, loopAt, MAX_NESTING, shapeOf, virtualOf } from './virtual-dataset.js';
import { assemble, type Numbers } from './virtual-read.js';
import { requireLibraryFinds } from './virtual-sources.js';

/** The name of a dataset's type, such as `uint16` or `float64`. */
export function storedType(node: Hdf5Node): string | undefined {
  if (!node.dataset) return undefined;
  const { type, size, signed } = node.dataset.metadata;
  if (type === library.H5T_class_t.H5T_FLOAT.value) return `float${8 * size}`;
  // h5py stores booleans as an enumeration.
  if (type === library.H5T_class_t.H5T_ENUM.value && size === 1) return 'uint8';
  if (type === library.H5T_class_t.H5T_INTEGER.value) return `${signed ? '' : 'u'}int${8 * size}`;
  return undefined;
}

function interpret(type: string | undefined, bytes: Uint8Array): Numbers {
  if (type !== undefined && type in SAMPLE_ARRAYS) return viewSamples(type as SampleType, bytes);
  if (type === 'float64') return new Float64Array(bytes.buffer);
  if (type === 'float16') return widenHalves(new Uint16Array(bytes.buffer));
  if (type === 'int64') return Float64Array.from(new BigInt64Array(bytes.buffer), Number);
  if (type === 'uint64') return Float64Array.from(new BigUint64Array(bytes.buffer), Number);
  throw new Error(`its numbers are of the unknown type ${type}`);
}

/** Lends `use` a block's bytes in the library's own memory. */
function withBytes<Result>(
  node: Hdf5Node,
  spans: readonly Span[],
  use: (bytes: Uint8Array) => Result,
): Result {
  if (!node.dataset) throw new Error('it is not a dataset');
  const { file_id, path, metadata } = node.dataset;
  const length = spans.reduce((product, span) => product * lengthOf(span), metadata.size);
  const pointer = length <= library.MAXIMUM_MEMORY ? library._malloc(length) : 0;
  if (pointer === 0) throw new Error('one block of it is too large to decode');
  try {
    // Where mappings overlap, the library may leave gaps as it finds them.
    if (isVirtual(node)) library.HEAPU8.fill(0, pointer, pointer + length);
    // A scalar has no hyperslabs.
    const each = (part: (span: Span) => number): bigint[] | null =>
      spans.length > 0 ? spans.map((span) => BigInt(part(span))) : null;
    const [counts, offsets, strides] = [each(lengthOf), each(({ start }) => start), each(() => 1)];
    library.get_dataset_data(file_id, path, counts, offsets, strides, BigInt(pointer));
    return use(library.HEAPU8.subarray(pointer, pointer + length));
  } finally {
    library._free(pointer);
  }
}

/** Unlike the library's `slice`, it reads every width of number. */
function readByLibrary(node: Hdf5Node, spans: readonly Span[]): Numbers {
  return withBytes(node, spans, (bytes) => interpret(storedType(node), bytes.slice()));
}

/** `fill` is a value as the dataset stores it, or empty for zero. */
function filledWith(node: Hdf5Node, fill: Buffer, length: number): Numbers {
  const { size = 1, littleEndian } = node.dataset?.metadata ?? {};
  const bytes = new Uint8Array(size);
  bytes.set(fill.subarray(0, size));
  const one = interpret(storedType(node), littleEndian ? bytes : bytes.reverse());
  return new (one.constructor as new (length: number) => Numbers)(length).fill(one[0]);
}

/** The virtual datasets that have been found safe to leave to the library. */
const leftToLibrary = new Set<string>();

/** A block of a numeric dataset. */
export function readNumbers(node: Hdf5Node, spans: readonly Span[], depth = 0): Numbers {
  if (!isVirtual(node) || leftToLibrary.has(node.name)) return readByLibrary(node, spans);
  if (depth > MAX_NESTING) throw loopAt(node);
  const virtual = virtualOf(node);
  if (virtual) {
    const length = spans.reduce((product, span) => product * lengthOf(span), 1);
    const values = filledWith(node, virtual.fill, length);
    const read = (source: Hdf5Node, part: readonly Span[]): Numbers =>
      readNumbers(source, part, depth + 1);
    if (assemble(node, virtual, { spans, values }, read)) return values;
  }
  requireLibraryFinds(node);
  leftToLibrary.add(node.name);
  return readByLibrary(node, spans);
}

/** The same for numbers that are only looked at, which spares a copy. `use` must not call the library. */
export function lendNumbers(
  node: Hdf5Node,
  spans: readonly Span[],
  use: (values: Numbers) => void,
): void {
  const type = storedType(node) ?? '';
  if (isVirtual(node) || !(type in SAMPLE_ARRAYS)) return use(readNumbers(node, spans));
  withBytes(node, spans, (bytes) => use(viewSamples(type as SampleType, bytes)));
}

/** All of a small numeric dataset, such as the angles of a scan. */
export function readList(node: Hdf5Node): number[] {
  if (!storedType(node)) throw new InputError(`${node.name} does not hold numbers.`);
  const spans = (shapeOf(node) ?? []).map(upTo);
  if (spans.some((span) => span.end === 0)) return [];
  const count = spans.reduce((product, span) => product * span.end, 1);
  checkCount(node.name, count, 'values', MAX_FRAMES);
  return reading(node.name, () => Array.from(readNumbers(node, spans)));
}

export function quantityOf(node: Hdf5Node | undefined): Quantity | undefined {
  if (!node) return undefined;
  return { values: readList(node), units: node.attribute('units') ?? node.attribute('unit') };
}

/** Beamlines keep the same figure under different names. */
export function firstQuantity(parent: Hdf5Node, paths: readonly string[]): Quantity | undefined {
  const nodes = paths.map((path) => parent.findIfSound(path));
  return quantityOf(nodes.find((node) => node && storedType(node)));
}
