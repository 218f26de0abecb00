// Hands arrays to another program through a file of its own, which is usually in memory.
import {
  arrayTypeOf,
  type ArrayInFile,
  type Arrays,
  type ArraysInFiles,
  type ArrayType,
} from '../common/arrays.js';
import { roundUp } from '../common/numbers.js';
import { naming } from '../system/file-errors.js';
import { OpenFile } from './open-file.js';

/** Enough for a reader that maps the file, whatever the arrays' types are. */
const ALIGNMENT_BYTES = 64;

/** Writes them one after the other from the start of a file that exists, and gives where each is. */
export async function writeArrays(file: string, arrays: Arrays): Promise<ArraysInFiles> {
  const written: Record<string, ArrayInFile> = {};
  const writeAll = async (handle: OpenFile): Promise<void> => {
    let offset = 0;
    for (const [name, { data, shape }] of Object.entries(arrays)) {
      await handle.write(offset, new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
      written[name] = { file, offset, type: arrayTypeOf(data) as ArrayType, shape };
      offset = roundUp(offset + data.byteLength, ALIGNMENT_BYTES);
    }
  };
  await naming('write', file, OpenFile.use(file, 'r+', writeAll));
  return written;
}
