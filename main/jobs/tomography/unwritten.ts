import type { Scan } from '../../../gpu/tomo/recipe.js';
import { InputError } from '../../common/errors.js';
import { sumOf } from '../../common/numbers.js';
import { FileStack } from '../../formats/file-stack.js';
import { countUnwritten } from '../../formats/hdf5/stack.js';

const LEAST_WRITTEN_SHARE = 0.01;

/**
 * Why a scan is incomplete, if it is. An aborted one has room for frames that never came, and
 * HDF5 gives zeros for those without a word. One that has next to nothing is refused.
 */
export async function gapIn(
  { projections, darks, flats }: Scan,
  input: string,
): Promise<string | undefined> {
  const sources = [projections, darks, ...flats];
  const counts: number[] = [];
  for (const source of sources) counts.push(await countUnwritten(source));
  const written = projections.frames - counts[0];
  if (written < Math.max(LEAST_WRITTEN_SHARE * projections.frames, 2)) {
    throw new InputError(
      `${input} announces ${projections.frames} projections, but holds ${written}.`,
    );
  }
  if (sumOf(counts) === 0) return undefined;
  const frames = sumOf(sources.map((source) => (source instanceof FileStack ? source.frames : 0)));
  return `The scan is incomplete: ${sumOf(counts)} of the ${frames} frames of ${input} were never written, and count as blank.`;
}
