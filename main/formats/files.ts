import { availableParallelism } from 'node:os';
import {
  isArrayName,
  valueCount,
  type Arrays,
  type NdArray,
  type TypedArray,
} from '../common/arrays.js';
import { InputError } from '../common/errors.js';
import { clamp, MIB, sumOf } from '../common/numbers.js';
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

interface SharedFile {
  readonly handle: Promise<OpenFile>;
  users: number;
}

export interface Extent {
  readonly position: number;
  readonly target: Uint8Array;
}

/** An array of 64-bit numbers is read as one of float32, as a file of them is. */
function copySamples(data: TypedArray, { position, target }: Extent): void {
  if (data.BYTES_PER_ELEMENT < 8) {
    return target.set(new Uint8Array(data.buffer, data.byteOffset + position, target.length));
  }
  const wide = data.subarray(position / 4, (position + target.length) / 4);
  const floats =
    wide instanceof Float64Array
      ? new Float32Array(wide)
      : Float32Array.from(wide as BigInt64Array, Number);
  target.set(viewBytes(floats));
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
    private readonly arrays: Arrays = {},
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

  array(name: string): NdArray {
    const array = this.arrays[name] as NdArray | undefined;
    if (array?.data.length === valueCount(array?.shape ?? [])) return array;
    throw new InputError(`${name} was in a script's memory, and is gone. Run that script again.`);
  }

  /** Fills each target from its position in one file. */
  read(path: string, extents: readonly Extent[]): Promise<void> {
    if (isArrayName(path)) {
      for (const extent of extents) copySamples(this.array(path).data, extent);
      return Promise.resolve();
    }
    return this.turns.use(async () => {
      const file = this.acquire(path);
      try {
        const handle = await file.handle;
        await allFinished(extents.map(({ position, target }) => handle.read(target, position)));
        this.directBytes += sumOf(extents.map(({ target }) => target.length));
      } finally {
        await this.release(path, file);
      }
    });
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
