import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { InputError } from '../common/errors.js';
import { MIB } from '../common/numbers.js';
import { systemPath } from '../system/byte-names.js';
import { naming } from '../system/file-errors.js';

const MAX_TEXT_MIB = 64;

/**
 * A small text file in UTF-8, or in UTF-16 with a byte-order mark as Windows saves it. Every line
 * end becomes a line feed.
 */
export async function readText(path: string, mostMib = MAX_TEXT_MIB): Promise<string> {
  // A pipe or a device does not tell its size.
  const stream = createReadStream(systemPath(path), { end: mostMib * MIB });
  const bytes = await naming('read', path, buffer(stream));
  if (bytes.length > mostMib * MIB) {
    throw new InputError(`${path} is too large: this text file may have ${mostMib} MiB at most.`);
  }
  const marks: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };
  const text = new TextDecoder(marks[bytes.toString('hex', 0, 2)] ?? 'utf-8').decode(bytes);
  if (text.includes('\0'))
    throw new InputError(`${path} is not plain text. Save it as UTF-8 text.`);
  return text.replace(/\r\n?/g, '\n');
}
