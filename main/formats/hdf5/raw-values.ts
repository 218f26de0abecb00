import { InputError } from '../../../gpu/core/errors.js';
import { lengthOf, upTo, type Span } from '../../../gpu/core/numbers.js';
import {
  SAMPLE_ARRAYS,
  viewSamples,
  type Samples,
  type SampleType,
} from '../../../gpu/core/samples.js';
import { widenHalves } from '../half-float.js';
import { checkCount, MAX_FRAMES } from '../limits.js';
import type { Quantity } from '../units.js';
import { library, reading } from './library.js';
import type { Hdf5Node } from './node.js';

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

function interpret(type: string | undefined, bytes: Uint8Array): Samples | Float64Array {
  if (type !== undefined && type in SAMPLE_ARRAYS) return viewSamples(type as SampleType, bytes);
  if (type === 'float64') return new Float64Array(bytes.buffer);
  if (type === 'float16') return widenHalves(new Uint16Array(bytes.buffer));
  if (type === 'int64') return Float64Array.from(new BigInt64Array(bytes.buffer), Number);
  if (type === 'uint64') return Float64Array.from(new BigUint64Array(bytes.buffer), Number);
  throw new Error(`its numbers are of the unknown type ${type}`);
}

/** A block of a numeric dataset. Unlike the library's `slice`, it reads every width of number. */
export function readNumbers(node: Hdf5Node, spans: readonly Span[]): Samples | Float64Array {
  if (!node.dataset) throw new Error('it is not a dataset');
  const { file_id, path, metadata } = node.dataset;
  const length = spans.reduce((product, span) => product * lengthOf(span), metadata.size);
  const pointer = length <= library.MAXIMUM_MEMORY ? library._malloc(length) : 0;
  if (pointer === 0) throw new Error('one block of it is too large to decode');
  try {
    // A scalar has no hyperslabs.
    const each = (part: (span: Span) => number): bigint[] | null =>
      spans.length > 0 ? spans.map((span) => BigInt(part(span))) : null;
    const [counts, offsets, strides] = [each(lengthOf), each(({ start }) => start), each(() => 1)];
    library.get_dataset_data(file_id, path, counts, offsets, strides, BigInt(pointer));
    const bytes = library.HEAPU8.slice(pointer, pointer + length);
    return interpret(storedType(node), bytes);
  } finally {
    library._free(pointer);
  }
}

/** All of a small numeric dataset, such as the angles of a scan. */
export function readList(node: Hdf5Node): number[] {
  if (!storedType(node)) throw new InputError(`${node.name} does not hold numbers.`);
  const spans = (node.dataset?.shape ?? []).map(upTo);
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
