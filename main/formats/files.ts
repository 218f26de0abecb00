import { availableParallelism } from 'node:os';
import { clamp, MIB, sumOf } from '../../gpu/core/numbers.js';
import { allFinished, Pool } from '../../gpu/core/pool.js';
import { naming } from './file-errors.js';
import { OpenFile } from './open-file.js';
import { WorkerPool } from './workers/worker-pool.js';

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

/** One job's access to its input files: shared handles, decoding threads, and a count of bytes. */
export class Files {
  readonly workers: WorkerPool;
  private directBytes = 0;
  private readonly openFiles = new Map<string, SharedFile>();
  private readonly turns = new Pool(MAX_READS, () => undefined);

  /** `decodingBytes` is the host memory that decoding may take. */
  constructor(
    decodingBytes: number,
    /** The most that an input may announce. */
    readonly mostFrames = Infinity,
  ) {
    const affordable = Math.floor(decodingBytes / WORKER_BYTES);
    this.workers = new WorkerPool(clamp(affordable, 1, availableParallelism()));
  }

  get bytesRead(): number {
    return this.directBytes + this.workers.bytesRead;
  }

  /** Fills each target from its position in one file. */
  read(path: string, extents: readonly Extent[]): Promise<void> {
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
    await Promise.allSettled([...closing, this.workers.close()]);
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
    this.openFiles.delete(path);
    const handle = await file.handle.catch(() => undefined);
    await handle?.close();
  }
}
