import { open, type FileHandle } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { clamp, MIB } from '../../gpu/core/numbers.js';
import { Pool } from '../../gpu/core/pool.js';
import { naming } from './file-errors.js';
import { readExactly } from './file-io.js';
import { WorkerPool } from './workers/worker-pool.js';

/** Well under the usual limit on open files, which is 256 on macOS. */
const MAX_READS = 96;
/** What a decoding thread may come to hold: its library, a compressed block and a decoded one. */
const WORKER_BYTES = 128 * MIB;

interface OpenFile {
  readonly handle: Promise<FileHandle>;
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
  private readonly openFiles = new Map<string, OpenFile>();
  private readonly turns = new Pool(Array.from({ length: MAX_READS }, (_, turn) => turn));

  /** `decodingBytes` is the host memory that decoding may take. */
  constructor(decodingBytes: number) {
    const affordable = Math.floor(decodingBytes / WORKER_BYTES);
    this.workers = new WorkerPool(clamp(affordable, 1, availableParallelism()));
  }

  get bytesRead(): number {
    return this.directBytes + this.workers.bytesRead;
  }

  /** Fills each target from its position in one file, one after the other. */
  read(path: string, extents: readonly Extent[]): Promise<void> {
    return this.turns.use(async () => {
      const file = this.acquire(path);
      try {
        const handle = await file.handle;
        for (const { position, target } of extents) {
          await readExactly(handle, path, target, position);
          this.directBytes += target.length;
        }
      } finally {
        await this.release(path, file);
      }
    });
  }

  /** Holds a file open until the job ends, so that it stays readable even if it is deleted. */
  async keepOpen(path: string): Promise<void> {
    const file = this.acquire(path);
    try {
      await file.handle;
    } catch (error) {
      await this.release(path, file);
      throw error;
    }
  }

  async close(): Promise<void> {
    const closing = [...this.openFiles.values()].map(async ({ handle }) => (await handle).close());
    this.openFiles.clear();
    await Promise.allSettled([...closing, this.workers.close()]);
  }

  private acquire(path: string): OpenFile {
    const file = this.openFiles.get(path) ?? { handle: naming('read', path, open(path)), users: 0 };
    this.openFiles.set(path, file);
    file.users++;
    return file;
  }

  private async release(path: string, file: OpenFile): Promise<void> {
    if (--file.users > 0) return;
    this.openFiles.delete(path);
    const handle = await file.handle.catch(() => undefined);
    await handle?.close();
  }
}
