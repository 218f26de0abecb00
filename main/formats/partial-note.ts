// A result from incomplete input gets a note beside it, since a CSV file has no room for a remark.
import { readFile, rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { OpenFile } from './open-file.js';

const HEADING = 'beambench: this result is partial.\n';

export function partialNoteOf(output: string): string {
  return `${output}.PARTIAL.txt`;
}

export function writePartialNote(output: string, reasons: readonly string[]): Promise<void> {
  const text = `${HEADING}${basename(output)} was made from incomplete input.\n${reasons.join('\n')}\n`;
  return OpenFile.use(partialNoteOf(output), 'w', async (file) => {
    await file.write(0, Buffer.from(text));
    await file.flush();
  });
}

/** For when a whole result has taken the place of a partial one. */
export async function removePartialNote(output: string): Promise<void> {
  const text = await readFile(partialNoteOf(output), 'utf8').catch(() => '');
  if (text.startsWith(HEADING)) await rm(partialNoteOf(output), { force: true });
}
