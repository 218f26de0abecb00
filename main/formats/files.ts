import { availableParallelism } from 'node:os';
import {
  ARRAY_TYPES,
  arrayTypeOf,
  isArrayName,
  valueCount,
  type ArrayInFile,
  type ArrayType,
  type GivenArrays,
  type NdArray,
  type TypedArray,
} from '../common/arrays.js';
import { InputError } from '../common/errors.js';
import { clamp, cut, MIB, sumOf, upTo } from '../common/numbers.js';
import { allFinished, Pool } from '../common/pool.js';
import { viewBytes } from '../common/samples.js';
import { OpenFile } from '../io/open-file.js';
import { naming } from '../system/file-errors.js';
import { Decoders } from './workers/protocol.js';
import { BoxReader } from './zarr/box-reader.js';

/** Well under the usual limit on open files, which is 256 on macOS. */
const MAX_READS = 96;
/** What a decoding thread may come to hold: its library, a compressed block and a decoded one. */
const WORKER_BYTES = 128 * MIB;
/** An array in a file is read in pieces of this size side by side, since one thread is slower than memory. */
const ARRAY_PIECE_BYTES = 4 * MIB;

interface SharedFile {
  readonly handle: Promise<OpenFile>;
  users: number;
}

export interface Extent {
  readonly position: number;
  readonly target: Uint8Array;
}

/** By halves, since a BigInt for each value takes many times as long. */
function floatsOf(wide: BigInt64Array | BigUint64Array): Float32Array {
  const { buffer, byteOffset, length } = wide;
  const low = new Uint32Array(buffer, byteOffset, 2 * length);
  const high = arrayTypeOf(wide) === 'int64' ? new Int32Array(buffer, byteOffset, 2 * length) : low;
  const floats = new Float32Array(length);
  for (let at = 0; at < length; at++) floats[at] = high[2 * at + 1] * 2 ** 32 + low[2 * at];
  return floats;
}

/** An array of 64-bit numbers is read as one of float32, as a file of them is. */
function copySamples(data: TypedArray, { position, target }: Extent): void {
  if (data.BYTES_PER_ELEMENT < 8) {
    return target.set(new Uint8Array(data.buffer, data.byteOffset + position, target.length));
  }
  const wide = data.subarray(position / 4, (position + target.length) / 4);
  const floats =
    arrayTypeOf(wide) === 'float64'
      ? new Float32Array(wide as Float64Array)
      : floatsOf(wide as BigInt64Array);
  target.set(viewBytes(floats));
}

function inPieces({ position, target }: Extent): Extent[] {
  return cut(upTo(target.length), ARRAY_PIECE_BYTES).map(({ start, end }) => ({
    position: position + start,
    target: target.subarray(start, end),
  }));
}

function threadsWithin(bytes: number): number {
  return clamp(Math.floor(bytes / WORKER_BYTES), 1, availableParallelism());
}

/** Access to input files for one job at a time: shared handles, decoding threads, and a count of bytes. */
export class Files {
  readonly workers: Decoders;
  readonly boxes: BoxReader;
  private directBytes = 0;
  private readonly openFiles = new Map<string, SharedFile>();
  private readonly turns = new Pool(MAX_READS, () => undefined);

  /** `decodingBytes` is the host memory that decoding may take. */
  constructor(
    readonly decodingBytes: number,
    /** The most that an input may announce. */
    readonly mostFrames = Infinity,
    /** A script's, which are read like files by their names. */
    private readonly arrays: GivenArrays = {},
  ) {
    this.workers = new Decoders(threadsWithin(decodingBytes));
    // Threads that decode Zarr's chunks need less than half of their share.
    this.boxes = new BoxReader(this.workers, decodingBytes / 2);
  }

  get bytesRead(): number {
    return this.directBytes + this.workers.bytesRead;
  }

  /** Makes it ready for another job, which must find no file open. */
  async reset(): Promise<void> {
    await this.close();
    this.directBytes = 0;
    this.workers.bytesRead = 0;
  }

  /** Lends as many threads as fit in some memory, for work that has nothing running beside it. */
  async withThreads(bytes: number, work: (threads: Decoders) => Promise<void>): Promise<void> {
    const threads = new Decoders(threadsWithin(bytes - WORKER_BYTES));
    try {
      await work(threads);
    } finally {
      this.directBytes += threads.bytesRead;
      await threads.close();
    }
  }

  arrayLayout(name: string): Pick<ArrayInFile, 'type' | 'shape'> {
    const array = this.array(name);
    if ('file' in array) return array;
    return { type: arrayTypeOf(array.data) as ArrayType, shape: array.shape };
  }

  /** All of an array's numbers, in their own type. */
  async arrayValues(name: string): Promise<TypedArray> {
    const array = this.array(name);
    return 'file' in array ? this.valuesIn(array, 0, valueCount(array.shape)) : array.data;
  }

  /** Fills each target from its position in one file. */
  async read(path: string, extents: readonly Extent[]): Promise<void> {
    if (isArrayName(path)) return this.readArray(path, extents);
    await this.readFile(path, extents);
    this.directBytes += sumOf(extents.map(({ target }) => target.length));
  }

  /** Holds a file open, and so readable even if it is deleted, until the result is called. */
  async keepOpen(path: string): Promise<() => Promise<void>> {
    const file = this.acquire(path);
    const release = (): Promise<void> => this.release(path, file);
    try {
      await file.handle;
      return release;
    } catch (error) {
      await release();
      throw error;
    }
  }

  async close(): Promise<void> {
    const closing = [...this.openFiles.values()].map(async ({ handle }) => (await handle).close());
    this.openFiles.clear();
    this.boxes.forget();
    await Promise.allSettled([...closing, this.workers.isUsed && this.workers.close()]);
  }

  private array(name: string): NdArray | ArrayInFile {
    const array = this.arrays[name] as NdArray | ArrayInFile | undefined;
    if (array && ('file' in array || array.data.length === valueCount(array.shape))) return array;
    throw new InputError(`${name} was in a script's memory, and is gone. Run that script again.`);
  }

  private async readArray(name: string, extents: readonly Extent[]): Promise<void> {
    const array = this.array(name);
    if (!('file' in array)) {
      for (const extent of extents) copySamples(array.data, extent);
      return;
    }
    const pieces = extents.flatMap(inPieces);
    if (ARRAY_TYPES[array.type].BYTES_PER_ELEMENT < 8) {
      const moved = pieces.map((piece) => ({ ...piece, position: array.offset + piece.position }));
      return this.readFile(array.file, moved);
    }
    for (const { position, target } of pieces) {
      const wide = await this.valuesIn(array, position / 4, target.length / 4);
      copySamples(wide, { position: 0, target });
    }
  }

  private async valuesIn(array: ArrayInFile, first: number, count: number): Promise<TypedArray> {
    const values = new ARRAY_TYPES[array.type](count);
    const position = array.offset + first * values.BYTES_PER_ELEMENT;
    await this.readFile(array.file, [{ position, target: new Uint8Array(values.buffer) }]);
    return values;
  }

  private readFile(path: string, extents: readonly Extent[]): Promise<void> {
    return this.turns.use(async () => {
      const file = this.acquire(path);
      try {
        const handle = await file.handle;
        await allFinished(extents.map(({ position, target }) => handle.read(target, position)));
      } finally {
        await this.release(path, file);
      }
    });
  }

  private acquire(path: string): SharedFile {
    const file = this.openFiles.get(path) ?? {
      handle: naming('read', path, OpenFile.open(path, 'r')),
      users: 0,
    };
    this.openFiles.set(path, file);
    file.users++;
    return file;
  }

  private async release(path: string, file: SharedFile): Promise<void> {
    if (--file.users > 0) return;
    // After `close` it is closed already, and its name may stand for another.
    if (this.openFiles.get(path) !== file) return;
    this.openFiles.delete(path);
    const handle = await file.handle.catch(() => undefined);
    await handle?.close();
  }
}
