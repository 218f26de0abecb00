// Says which file each frame came from, beside a result whose format has no room for that.
import { readFile } from 'node:fs/promises';
import type { FrameSpan } from '../common/frame-span.js';
import { writeOutput, type Outputs } from './outputs.js';

const ENDING = '.sources.txt';
const HEADING = '# beambench: first frame, number of frames, file\n';

export function oneLine(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

/** Call it once the main output is claimed. One source needs no note, unless an earlier one would mislead. */
export async function noteSources(
  outputs: Pick<Outputs, 'claimNote'>,
  sources: readonly FrameSpan[],
  notice: (text: string) => void,
): Promise<void> {
  const note = await outputs.claimNote(ENDING, async (name) => {
    const earlier = await readFile(name, 'utf8').catch(() => undefined);
    if (earlier === undefined) return sources.length > 1;
    if (earlier.startsWith(HEADING)) return true;
    notice(`The frames' files are not listed: ${name} is not beambench's.`);
    return false;
  });
  const lines = sources.map(({ first, frames, file }) => `${first}\t${frames}\t${oneLine(file)}\n`);
  if (note) await writeOutput(note, HEADING + lines.join(''));
}
