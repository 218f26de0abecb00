import { read } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { fileError, naming, truncated } from './file-errors.js';

/** The system refuses single transfers of 2 GiB and more. */
const MAX_TRANSFER = 2 ** 30;

/** Fills `target` from a position. Uses the callback API: a scan takes some 100,000 of these. */
export function readExactly(
  handle: FileHandle,
  path: string,
  target: Uint8Array,
  position: number,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const readFrom = (done: number): void => {
      if (done === target.length) return resolve();
      const length = Math.min(target.length - done, MAX_TRANSFER);
      read(handle.fd, target, done, length, position + done, (error, count) => {
        if (error) reject(fileError('read', path, error));
        else if (count === 0) reject(truncated(path));
        else readFrom(done + count);
      });
    };
    readFrom(0);
  });
}

export async function writeExactly(
  handle: FileHandle,
  bytes: Uint8Array,
  position: number,
): Promise<void> {
  for (let done = 0; done < bytes.length;) {
    const length = Math.min(bytes.length - done, MAX_TRANSFER);
    done += (await handle.write(bytes, done, length, position + done)).bytesWritten;
  }
}

/** Opens a file for the length of `work`. */
export async function withHandle<Result>(
  path: string,
  flags: string,
  work: (handle: FileHandle) => Promise<Result>,
): Promise<Result> {
  const handle = await open(path, flags);
  try {
    return await work(handle);
  } finally {
    await handle.close();
  }
}

/** A file's headers, read in little-endian or big-endian pieces. */
export class HeaderReader {
  private constructor(
    readonly path: string,
    readonly size: number,
    private readonly handle: FileHandle,
  ) {}

  static use<Result>(
    path: string,
    work: (reader: HeaderReader) => Promise<Result>,
  ): Promise<Result> {
    const reading = withHandle(path, 'r', async (handle) =>
      work(new HeaderReader(path, (await handle.stat()).size, handle)),
    );
    return naming('read', path, reading);
  }

  /** Checks the range first, so that a damaged length cannot cause a huge allocation. */
  async bytes(position: number, length: number): Promise<Buffer> {
    if (position + length > this.size) throw truncated(this.path);
    const bytes = Buffer.alloc(length);
    await readExactly(this.handle, this.path, bytes, position);
    return bytes;
  }
}
