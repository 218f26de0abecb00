// Records of what beambench has written. They are kept in its own folder, so that an output's
// folder holds nothing but results. An output without one is judged by what it says of itself.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { filesBelow } from '../io/folder.js';
import { stampOf, type Stamps } from '../io/stamps.js';
import { recordFolder } from '../system/home.js';
import { realPath } from '../system/paths.js';

const FORMAT = 1;
/** What file managers leave in any folder they have shown. */
export const CLUTTER = /^(\.DS_Store|Thumbs\.db|desktop\.ini)$/;

const stamps = z.record(z.string(), z.string());
const values = z.record(z.string(), z.unknown());
const originSchema = z.object({ params: values, inputs: stamps, result: values });
const schema = z.object({
  format: z.literal(FORMAT),
  output: z.string(),
  files: stamps,
  origin: originSchema.optional(),
});

/** The run that made an output. Its paths have their links resolved. */
export type Origin = z.output<typeof originSchema>;
export type OutputRecord = z.output<typeof schema>;

function recordFile(output: string): string {
  const name = createHash('sha256').update(realPath(output)).digest('hex').slice(0, 32);
  return join(recordFolder(), `${name}.json`);
}

/** Of a folder's entries by their names, of a Zarr volume's files at any depth, or of a file under the empty name. */
export function stampsIn(output: string): Stamps {
  if (!statSync(output, { throwIfNoEntry: false })?.isDirectory()) return { '': stampOf(output) };
  const entries = existsSync(join(output, 'zarr.json')) ? filesBelow(output) : readdirSync(output);
  const names = entries.filter((name) => !CLUTTER.test(basename(name)));
  return Object.fromEntries(names.map((name) => [name, stampOf(join(output, name))]));
}

export function readRecord(output: string): OutputRecord | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(recordFile(output), 'utf8')));
  } catch {
    return undefined;
  }
}

/** Records an output, by default with all its files as they are now. A record that cannot be written is no reason to fail a job. */
export function writeRecord(output: string, origin?: Origin, files?: Stamps): void {
  try {
    const record = {
      format: FORMAT,
      output: realPath(output),
      files: files ?? stampsIn(output),
      origin,
    };
    mkdirSync(recordFolder(), { recursive: true });
    writeFileSync(recordFile(output), JSON.stringify(record));
  } catch {
    // The output will be judged without one.
  }
}

/** Whether an output is just as its record has it. */
export function isAsRecorded(output: string, record: OutputRecord | undefined): boolean {
  return isDeepStrictEqual(record?.files, stampsIn(output));
}
