// A Zarr array as a stack of images, in plain data that a worker can be given.
import { randomUUID } from 'node:crypto';
import { valueCount } from '../../common/arrays.js';
import { InputError } from '../../common/errors.js';
import type { StackShape } from '../../common/frame-source.js';
import { checkSides } from '../../common/limits.js';
import { MIB, type Span } from '../../common/numbers.js';
import { SAMPLE_ARRAYS, type SampleType } from '../../common/samples.js';
import { byteSize } from '../../common/text.js';
import { arrayMetadataOf, storedBytes, type ArrayMetadata } from './array-metadata.js';
import { isTime, orderOf, type Dimension, type Order } from './dimensions.js';
import type { JsonObject, ZarrNode } from './node.js';

/** The codecs hold a chunk two or three times, in at most 2 GiB. */
const MOST_CHUNK_BYTES = 512 * MIB;

/** Frames, rows and columns. */
export type Box = readonly [Span, Span, Span];

export interface ZarrArray extends StackShape {
  /** Differs each time that it is opened, so that nothing which is kept of it can be stale. */
  readonly id: string;
  readonly folder: string;
  readonly version: 2 | 3;
  /** The file with `metadata`. */
  readonly file: string;
  readonly metadata: JsonObject;
  readonly stored: ArrayMetadata;
  readonly order: Order;
  /** Whether its frames are times, and so no slices of a volume. */
  readonly isTimeSeries: boolean;
  /** The frames, rows and columns in a chunk. */
  readonly chunk: readonly [number, number, number];
  /** Whether a missing chunk is damage, and does not stand for the fill value. */
  readonly hasAllChunks: boolean;
}

function sampleTypeOf({ type }: ArrayMetadata): SampleType {
  if (type === 'bool') return 'uint8';
  return type in SAMPLE_ARRAYS ? (type as SampleType) : 'float32';
}

/** `axes` are those that its group gives. `isOwn` tells that beambench has written it. */
export function zarrArray(
  node: ZarrNode,
  axes: readonly Dimension[] | undefined,
  isOwn: boolean,
): ZarrArray {
  const { folder, version, metadata, files } = node;
  if (!node.isArray) throw new InputError(`${folder} is a Zarr group, where an array should be.`);
  const stored = arrayMetadataOf(node);
  const dimensions = axes ?? stored.names?.map((name) => ({ name })) ?? [];
  const order = orderOf(folder, stored.shape, dimensions);
  const along = (lengths: readonly number[]): [number, number, number] => [
    order[0] === undefined ? 1 : lengths[order[0]],
    lengths[order[1]],
    lengths[order[2]],
  ];
  const [frames, height, width] = along(stored.shape);
  checkSides(folder, height, width);
  const chunkBytes = valueCount(stored.chunkShape) * storedBytes(stored.type);
  if (chunkBytes > MOST_CHUNK_BYTES) {
    throw new InputError(
      `${folder} has chunks of ${byteSize(chunkBytes)}, and the limit is ` +
        `${byteSize(MOST_CHUNK_BYTES)}. Save it again with smaller ones.`,
    );
  }
  return {
    id: randomUUID(),
    folder,
    version,
    file: files[files.length - 1],
    metadata,
    stored,
    order,
    isTimeSeries: order[0] !== undefined && isTime(dimensions[order[0]]),
    frames,
    height,
    width,
    type: sampleTypeOf(stored),
    chunk: along(stored.chunkShape),
    hasAllChunks: isOwn || stored.fill === null,
  };
}
