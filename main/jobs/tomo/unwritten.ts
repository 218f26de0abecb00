import { InputError } from '../../../gpu/core/errors.js';
import type { FrameSource } from '../../../gpu/core/frame-source.js';
import { sumOf } from '../../../gpu/core/numbers.js';
import type { Scan } from '../../../gpu/tomo/recipe.js';
import { FileStack } from '../../formats/file-stack.js';
import type { DatasetInfo } from '../../formats/hdf5/dataset.js';
import { locateFrames } from '../../formats/hdf5/stack.js';

const LEAST_WRITTEN_SHARE = 0.01;

type IsWritten = (index: number) => boolean;

async function writtenIn({ files }: FileStack, dataset: DatasetInfo): Promise<IsWritten> {
  if (dataset.isVirtual) {
    const written = await files.workers.run('hdf5', 'writtenFrames', dataset);
    return (index) => written[index] === 1;
  }
  const locate = await locateFrames(dataset);
  return (index) => locate(index) !== undefined;
}

async function countUnwritten(source: FrameSource): Promise<number> {
  if (!(source instanceof FileStack)) return 0;
  const tests = new Map<DatasetInfo, IsWritten>();
  let unwritten = 0;
  for (const frame of source.stored) {
    if (frame.kind !== 'hdf5') continue;
    const isWritten = tests.get(frame.dataset) ?? (await writtenIn(source, frame.dataset));
    tests.set(frame.dataset, isWritten);
    if (!isWritten(frame.index)) unwritten++;
  }
  return unwritten;
}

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
