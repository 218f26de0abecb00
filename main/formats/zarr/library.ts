// zarrita, with the checks that it leaves out.
import * as zarr from 'zarrita';
import { InputError, messageOf } from '../../common/errors.js';
import { SAMPLE_ARRAYS, type Samples } from '../../common/samples.js';
import { errorCode } from '../../system/file-errors.js';
import { widenHalves } from '../pages/half-float.js';
import type { ZarrArray } from './array.js';
import { checkingCodec } from './checksum.js';
import type { Codec } from './codecs.js';
import type { JsonObject } from './node.js';
import { storeOf } from './store.js';

/** Each holds the indices of the shards that it has read. */
const MOST_OPEN = 8;

type CodecLoader = NonNullable<ReturnType<typeof zarr.registry.get>>;
type OpenArray = zarr.Array<zarr.DataType>;

async function loadBlosc(): Promise<unknown> {
  const { decodeBlosc } = await import('./blosc.js');
  const fromConfig = (_: unknown, { codecs }: { codecs: readonly Codec[] }): object => {
    const hasChecksum = codecs.at(-1)?.name === 'crc32c';
    const decode = (bytes: Uint8Array): Promise<Uint8Array> => decodeBlosc(bytes, hasChecksum);
    return { kind: 'bytes_to_bytes', decode };
  };
  return { fromConfig };
}

const loadChecksum = (): Promise<unknown> => Promise.resolve({ fromConfig: () => checkingCodec });

/** zarrita's types want codecs that also encode, which reading never asks of them. */
function registerCheckingCodecs(): void {
  for (const prefix of ['', 'numcodecs.']) {
    zarr.registry.set(`${prefix}blosc`, loadBlosc as CodecLoader);
  }
  zarr.registry.set('crc32c', loadChecksum as CodecLoader);
}

/** The bits of the half float nearest to a value. */
function halfBitsOf(value: number): number {
  const halves = widenHalves(Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits));
  if (!Number.isFinite(value)) return halves.findIndex((half) => Object.is(half, value));
  const distanceOf = (bits: number): number => Math.abs(halves[bits] - value);
  return halves.reduce((best, _, bits) => (distanceOf(bits) < distanceOf(best) ? bits : best), 0);
}

/** Node 20 has no half floats, so those are read as their bits, and truth values as bytes. */
function readableMetadata({ metadata, stored, version }: ZarrArray): JsonObject {
  if (stored.type !== 'float16' && stored.type !== 'bool') return metadata;
  const isHalf = stored.type === 'float16';
  const fill = stored.fill ?? 0;
  const type =
    version === 3
      ? { data_type: isHalf ? 'uint16' : 'uint8' }
      : { dtype: String(metadata.dtype).replace(/[fb]/, 'u') };
  return { ...metadata, ...type, fill_value: isHalf ? halfBitsOf(fill) : fill };
}

const opened = new Map<string, OpenArray>();

async function open(array: ZarrArray): Promise<OpenArray> {
  const known = opened.get(array.id);
  if (known) return known;
  registerCheckingCodecs();
  const store = storeOf(array, readableMetadata(array));
  const own = await (array.version === 3
    ? zarr.open.v3(store, { kind: 'array' })
    : zarr.open.v2(store, { kind: 'array', attrs: false }));
  if (opened.size === MOST_OPEN) opened.delete([...opened.keys()][0]);
  opened.set(array.id, own);
  return own;
}

function asSamples({ type, stored }: ZarrArray, data: unknown): Samples {
  if (stored.type === 'float16') return widenHalves(data as Uint16Array);
  if (data instanceof SAMPLE_ARRAYS[type]) return data;
  if (data instanceof Float64Array) return new Float32Array(data);
  return Float32Array.from(data as BigInt64Array, Number);
}

export interface Chunk {
  readonly values: Samples;
  /** The step in `values` along each of the array's dimensions. */
  readonly strides: readonly number[];
}

/** `place` counts chunks along each of the array's dimensions. */
export async function readChunk(array: ZarrArray, place: number[]): Promise<Chunk> {
  try {
    const { data, stride } = await (await open(array)).getChunk(place);
    const expected = array.stored.chunkShape.reduce((product, length) => product * length, 1);
    if (data.length !== expected) throw new Error(`it has ${data.length} of ${expected} values`);
    return { values: asSamples(array, data), strides: stride };
  } catch (error) {
    if (error instanceof InputError || errorCode(error) !== undefined) throw error;
    const cause = error instanceof zarr.CodecPipelineError ? error.cause : error;
    // WebAssembly throws bare numbers.
    const reason = cause instanceof Error ? messageOf(cause) : 'it cannot be decompressed';
    throw new InputError(
      `Chunk ${place.join(', ')} of ${array.folder} is damaged: ${reason}. Copy it again.`,
    );
  }
}
