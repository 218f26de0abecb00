// What the metadata of an array say, in the same terms for Zarr 2 and 3.
import * as z from 'zod';
import { InputError } from '../../common/errors.js';
import { checkCodecs, codecSchema, unreadable, type Codec } from './codecs.js';
import { parseMetadata, type ZarrNode } from './node.js';

/** By Zarr 3's names, with NumPy's codes. */
const TYPES = {
  bool: 'b1',
  uint8: 'u1',
  int8: 'i1',
  uint16: 'u2',
  int16: 'i2',
  uint32: 'u4',
  int32: 'i4',
  uint64: 'u8',
  int64: 'i8',
  float16: 'f2',
  float32: 'f4',
  float64: 'f8',
} as const;

export type StoredType = keyof typeof TYPES;

export interface ArrayMetadata {
  readonly shape: readonly number[];
  /** Of what is decoded at a time, and of what one file holds, which in a shard is more. */
  readonly chunkShape: readonly number[];
  readonly fileShape: readonly number[];
  readonly type: StoredType;
  /** What a missing chunk holds. Zarr 2 may leave that open. */
  readonly fill: number | null;
  /** Set if its files are shards. A checksum may follow their index. */
  readonly shardIndex?: { readonly isAtStart: boolean; readonly trailingBytes: number };
  readonly names?: readonly (string | null)[];
}

const shape = z.array(z.int().min(0));
const chunkShape = z.array(z.int().min(1));
const names = z.array(z.string().nullable()).nullish();
const fillValue = z.union([z.number(), z.boolean(), z.enum(['NaN', 'Infinity', '-Infinity'])]);
const filter = z.looseObject({ id: z.string() });

const version2 = z.object({
  shape,
  chunks: chunkShape,
  fill_value: fillValue.nullable(),
  order: z.enum(['C', 'F']),
  compressor: filter.nullish(),
  filters: z.array(filter).nullish(),
});

const version3 = z.object({
  zarr_format: z.literal(3),
  shape,
  chunk_grid: z.object({
    name: z.literal('regular'),
    configuration: z.object({ chunk_shape: chunkShape }),
  }),
  chunk_key_encoding: z.object({ name: z.enum(['default', 'v2']) }),
  fill_value: fillValue,
  codecs: z.array(codecSchema),
  dimension_names: names,
  storage_transformers: z.array(z.unknown()).max(0).optional(),
});

const sharding = z.object({
  chunk_shape: chunkShape,
  codecs: z.array(codecSchema),
  index_codecs: z.array(z.object({ name: z.enum(['bytes', 'crc32c']) })),
  index_location: z.enum(['start', 'end']).optional(),
});

export function storedBytes(type: StoredType): number {
  return Number(TYPES[type][1]);
}

function typeNamed(name: unknown, { folder, version }: ZarrNode): StoredType {
  const code = typeof name === 'string' ? /^[<>|](.*)$/.exec(name)?.[1] : undefined;
  const types = Object.keys(TYPES) as StoredType[];
  const type = types.find((own) => (version === 3 ? own === name : TYPES[own] === code));
  if (type) return type;
  throw new InputError(`${folder} holds values of the type ${JSON.stringify(name)}, not pixels.`);
}

function fromVersion2(node: ZarrNode, file: string): ArrayMetadata {
  const type = typeNamed(node.metadata.dtype, node);
  const stated = parseMetadata(version2, node.metadata, file);
  const filters = [...(stated.filters ?? []), ...(stated.compressor ? [stated.compressor] : [])];
  const chain: Codec[] = filters.map(({ id, ...configuration }) => ({ name: id, configuration }));
  if (stated.order === 'F') chain.push({ name: 'transpose' });
  const numpyType = String(node.metadata.dtype);
  checkCodecs(chain, { folder: node.folder, sampleBytes: storedBytes(type), numpyType });
  return {
    shape: stated.shape,
    chunkShape: stated.chunks,
    fileShape: stated.chunks,
    type,
    fill: stated.fill_value === null ? null : Number(stated.fill_value),
    // As xarray names them.
    names: names.safeParse(node.attributes._ARRAY_DIMENSIONS).data ?? undefined,
  };
}

function fromVersion3(node: ZarrNode, file: string): ArrayMetadata {
  const { folder } = node;
  const type = typeNamed(node.metadata.data_type, node);
  const stated = parseMetadata(version3, node.metadata, file);
  const sharder = stated.codecs.find(({ name }) => name === 'sharding_indexed');
  if (sharder && stated.codecs.length > 1) throw unreadable(folder, 'codecs around its shards');
  const inner = sharder && parseMetadata(sharding, sharder.configuration, file);
  const sampleBytes = storedBytes(type);
  const numpyType = (sampleBytes === 1 ? '|' : '<') + TYPES[type];
  checkCodecs(inner?.codecs ?? stated.codecs, { folder, sampleBytes, numpyType });
  const fileShape = stated.chunk_grid.configuration.chunk_shape;
  return {
    shape: stated.shape,
    chunkShape: inner?.chunk_shape ?? fileShape,
    fileShape,
    type,
    fill: Number(stated.fill_value),
    shardIndex: inner && {
      isAtStart: inner.index_location === 'start',
      trailingBytes: 4 * inner.index_codecs.filter(({ name }) => name === 'crc32c').length,
    },
    names: stated.dimension_names ?? undefined,
  };
}

export function arrayMetadataOf(node: ZarrNode): ArrayMetadata {
  const file = node.files[node.files.length - 1];
  const found = node.version === 2 ? fromVersion2(node, file) : fromVersion3(node, file);
  const { scale_factor: factor = 1, add_offset: offset = 0 } = node.attributes;
  if (factor !== 1 || offset !== 0) {
    throw new InputError(
      `${node.folder} is packed with a scale_factor or an add_offset, which beambench does not apply. Save its true values.`,
    );
  }
  const rank = found.shape.length;
  const fits =
    found.chunkShape.length === rank &&
    found.fileShape.length === rank &&
    found.fileShape.every((length, axis) => length % found.chunkShape[axis] === 0);
  if (!fits) throw new InputError(`${file} is damaged: its chunks do not fit its shape.`);
  return found;
}
