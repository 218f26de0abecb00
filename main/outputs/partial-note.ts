// A result from incomplete input gets a note beside it, since a CSV file has no room for a remark.
import { readFile, rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { OpenFile } from '../io/open-file.js';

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

/** Whether a file of the user's has the note's name. An empty one is a note that was cut off. */
export async function isNoteTaken(output: string): Promise<boolean> {
  const text = await readFile(partialNoteOf(output), 'utf8').catch(() => '');
  return text !== '' && !text.startsWith(HEADING);
}

export async function hasPartialNote(output: string): Promise<boolean> {
  const text = await readFile(partialNoteOf(output), 'utf8').catch(() => '');
  return text.startsWith(HEADING);
}

/** For when a whole result has taken the place of a partial one. */
export async function removePartialNote(output: string): Promise<void> {
  if (await hasPartialNote(output)) await rm(partialNoteOf(output), { force: true });
}
