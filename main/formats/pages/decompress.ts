import { readFile, stat } from 'node:fs/promises';
import { constants, gunzipSync } from 'node:zlib';
import Bunzip from 'seek-bzip';
import { InputError, messageOf } from '../../common/errors.js';
import { countBytesRead } from '../../io/worker-tally.js';
import { systemPath } from '../../system/byte-names.js';
import { errorCode, naming } from '../../system/file-errors.js';

const MAX_BYTES = 2 ** 30;
const START_BYTES = 4096;

export type Compression = 'gzip' | 'bzip2';

export function compressionOf(start: Buffer): Compression | undefined {
  if (start[0] === 0x1f && start[1] === 0x8b) return 'gzip';
  return /^BZh\d/.test(start.toString('latin1', 0, 4)) ? 'bzip2' : undefined;
}

/** Thrown through the library to stop it. */
class Enough extends Error {}

/** Stops after `limit` bytes. */
function bunzip(packed: Buffer, limit: number): Buffer {
  let bytes = Buffer.alloc(Math.min(4 * packed.length, limit));
  let length = 0;
  const writeByte = (byte: number): void => {
    if (length === limit) throw new Enough();
    if (length === bytes.length) bytes = Buffer.concat([bytes], Math.min(2 * length, limit));
    bytes[length++] = byte;
  };
  try {
    Bunzip.decode(packed, { writeByte }, true);
  } catch (error) {
    if (!(error instanceof Enough)) throw error;
  }
  return bytes.subarray(0, length);
}

/** Enough of the contents to tell their format, from the start of a packed file. */
export function unpackStart(packed: Buffer, compression: Compression): Buffer {
  if (compression === 'bzip2') return bunzip(packed, START_BYTES);
  return gunzipSync(packed.subarray(0, START_BYTES), { finishFlush: constants.Z_SYNC_FLUSH });
}

/** A file's contents; with `start`, only about that many of its first bytes. */
export async function decompress(
  path: string,
  compression: Compression,
  start?: number,
): Promise<Buffer> {
  const tooLarge = new InputError(`${path} unpacks to more than 1 GiB. Unpack it first.`);
  if ((await naming('read', path, stat(systemPath(path)))).size > MAX_BYTES) throw tooLarge;
  const packed = await naming('read', path, readFile(systemPath(path)));
  countBytesRead(packed.length);
  let bytes: Buffer;
  try {
    const finishFlush = start === undefined ? constants.Z_FINISH : constants.Z_SYNC_FLUSH;
    bytes =
      compression === 'gzip'
        ? gunzipSync(packed.subarray(0, start), { finishFlush, maxOutputLength: MAX_BYTES })
        : bunzip(packed, start ?? MAX_BYTES + 1);
  } catch (error) {
    if (errorCode(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge;
    throw new InputError(
      `${path} is a damaged or truncated ${compression} file (${messageOf(error)}).`,
    );
  }
  if (bytes.length > MAX_BYTES) throw tooLarge;
  return bytes;
}
