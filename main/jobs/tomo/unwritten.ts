import type { Scan } from '../../../gpu/tomo/recipe.js';
import { FileStack } from '../../formats/file-stack.js';
import type { DatasetInfo } from '../../formats/hdf5/dataset.js';
import { locateFrames } from '../../formats/hdf5/stack.js';

/**
 * Why a scan is incomplete, if it is. An aborted one has room for frames that never came, and
 * HDF5 gives zeros for those without a word.
 */
export async function gapIn(
  { projections, darks, flats }: Scan,
  input: string,
): Promise<string | undefined> {
  const stacks = [projections, darks, ...flats].filter((source) => source instanceof FileStack);
  const frames = stacks.flatMap(({ stored }) => stored);
  const locators = new Map<DatasetInfo, Awaited<ReturnType<typeof locateFrames>>>();
  let unwritten = 0;
  for (const frame of frames) {
    if (frame.kind !== 'hdf5') continue;
    const locate = locators.get(frame.dataset) ?? (await locateFrames(frame.dataset));
    locators.set(frame.dataset, locate);
    if (!locate(frame.index)) unwritten++;
  }
  if (unwritten === 0) return undefined;
  return `The scan is incomplete: ${unwritten} of the ${frames.length} frames of ${input} were never written, and count as blank.`;
}
