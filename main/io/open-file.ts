import fs from 'node:fs';
import { promisify } from 'node:util';
import { systemPath } from '../system/byte-names.js';
import { fileError, truncated } from '../system/file-errors.js';

/** The system refuses single transfers of 2 GiB and more. */
const MAX_TRANSFER = 2 ** 30;

const open = promisify(fs.open);
const close = promisify(fs.close);
const fstat = promisify(fs.fstat);
const ftruncate = promisify(fs.ftruncate);
const fsync = promisify(fs.fsync);
const writev = promisify(fs.writev);

/** The bytes of `parts` from `skip` on, as many as one transfer can take. */
function nextTransfer(parts: readonly Uint8Array[], skip: number): Uint8Array[] {
  let start = 0;
  return parts.map((part) => {
    const from = skip - start;
    start += part.length;
    return part.subarray(Math.max(from, 0), Math.max(from + MAX_TRANSFER, 0));
  });
}

/**
 * A file for bulk data. It does without `fs/promises`, each of whose calls allocates an array
 * buffer: while device memory is mapped, V8 answers every such allocation with a collection.
 */
export class OpenFile {
  private constructor(
    readonly path: string,
    readonly descriptor: number,
  ) {}

  static async open(path: string, flags: string | number): Promise<OpenFile> {
    return new OpenFile(path, await open(systemPath(path), flags));
  }

  /** A file that another thread has open, and will close. `path` is for messages. */
  static borrow(path: string, descriptor: number): OpenFile {
    return new OpenFile(path, descriptor);
  }

  /** Opens a file for the length of `work`. */
  static async use<Result>(
    path: string,
    flags: string | number,
    work: (file: OpenFile) => Promise<Result>,
  ): Promise<Result> {
    const file = await OpenFile.open(path, flags);
    try {
      return await work(file);
    } finally {
      await file.close();
    }
  }

  /** Opens a file to read, for work that cannot wait. */
  static useSync<Result>(path: string, work: (file: OpenFile, size: number) => Result): Result {
    const descriptor = fs.openSync(systemPath(path), 'r');
    try {
      return work(new OpenFile(path, descriptor), fs.fstatSync(descriptor).size);
    } finally {
      fs.closeSync(descriptor);
    }
  }

  async size(): Promise<number> {
    return (await fstat(this.descriptor)).size;
  }

  /** Fills all of `target`. */
  read(target: Uint8Array, position: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const readFrom = (done: number): void => {
        if (done === target.length) return resolve();
        const length = Math.min(target.length - done, MAX_TRANSFER);
        fs.read(this.descriptor, target, done, length, position + done, (error, count) => {
          if (error) reject(fileError('read', this.path, error));
          else if (count === 0) reject(truncated(this.path));
          else readFrom(done + count);
        });
      };
      readFrom(0);
    });
  }

  readSync(target: Uint8Array, position: number): void {
    for (let done = 0; done < target.length;) {
      const count = fs.readSync(
        this.descriptor,
        target,
        done,
        target.length - done,
        position + done,
      );
      if (count === 0) throw truncated(this.path);
      done += count;
    }
  }

  /** Writes all of the parts, one after the other. */
  async write(position: number, ...parts: Uint8Array[]): Promise<void> {
    const length = parts.reduce((sum, part) => sum + part.length, 0);
    for (let done = 0; done < length;) {
      const { bytesWritten } = await writev(
        this.descriptor,
        nextTransfer(parts, done),
        position + done,
      );
      if (bytesWritten === 0)
        throw new Error(`Cannot write ${this.path}: the system took no data.`);
      done += bytesWritten;
    }
  }

  truncate(length: number): Promise<void> {
    return ftruncate(this.descriptor, length);
  }

  /** `fsync`: returns when the file is on the disk. */
  flush(): Promise<void> {
    return fsync(this.descriptor);
  }

  close(): Promise<void> {
    return close(this.descriptor);
  }
}
