// Hands arrays to another program through a file of its own, which is usually in memory.
import {
  arrayTypeOf,
  type ArrayInFile,
  type Arrays,
  type ArraysInFiles,
  type ArrayType,
} from '../common/arrays.js';
import { roundUp } from '../common/numbers.js';
import { viewBytes } from '../common/samples.js';
import { naming } from '../system/file-errors.js';
import { OpenFile } from './open-file.js';

/** Enough for a reader that maps the file, whatever the arrays' types are. */
const ALIGNMENT_BYTES = 64;
const PADDING = new Uint8Array(ALIGNMENT_BYTES);

/** Writes them one after the other from the start of a file that exists, and gives where each is. */
export async function writeArrays(file: string, arrays: Arrays): Promise<ArraysInFiles> {
  const written: Record<string, ArrayInFile> = {};
  // All go in one call, since a call costs more than a profile's bytes.
  const pieces: Uint8Array[] = [];
  let offset = 0;
  for (const [name, { data, shape }] of Object.entries(arrays)) {
    written[name] = { file, offset, type: arrayTypeOf(data) as ArrayType, shape };
    const length = roundUp(data.byteLength, ALIGNMENT_BYTES);
    pieces.push(viewBytes(data), PADDING.subarray(0, length - data.byteLength));
    offset += length;
  }
  const writing = OpenFile.use(file, 'r+', (handle) => handle.write(0, ...pieces));
  await naming('write', file, writing);
  return written;
}
