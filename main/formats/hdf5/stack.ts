import type { FrameSource } from '../../common/frame-source.js';
import { FileStack } from '../file-stack.js';
import type { Files } from '../files.js';
import type { StoredFrame } from '../frame-file.js';
import type { DatasetInfo } from './dataset.js';
import { locateFrames } from './locate-frames.js';
import type { Selection } from './scan-layout.js';

/** Frames of a dataset, read straight from the file where that is possible. */
export async function openSelection(
  files: Files,
  { dataset, frames }: Selection,
): Promise<FileStack> {
  const locate = dataset.direct?.encoding === 'raw' ? await locateFrames(dataset) : undefined;
  const stored = frames.map(
    (index): StoredFrame => locate?.(index) ?? { kind: 'hdf5', dataset, index },
  );
  return new FileStack(files, `${dataset.file}::${dataset.path}`, dataset, stored);
}

type IsWritten = (index: number) => boolean;

async function writtenIn({ files }: FileStack, dataset: DatasetInfo): Promise<IsWritten> {
  if (dataset.isVirtual) {
    const written = await files.workers.run('hdf5', 'writtenFrames', dataset);
    return (index) => written[index] === 1;
  }
  const locate = await locateFrames(dataset);
  return (index) => locate(index) !== undefined;
}

/** The frames that a dataset has room for, but that never came. HDF5 gives zeros for those. */
export async function unwrittenIn(stack: FileStack): Promise<number[]> {
  const tests = new Map<DatasetInfo, IsWritten>();
  const unwritten: number[] = [];
  for (const [place, frame] of stack.stored.entries()) {
    if (frame.kind !== 'hdf5') continue;
    const isWritten = tests.get(frame.dataset) ?? (await writtenIn(stack, frame.dataset));
    tests.set(frame.dataset, isWritten);
    if (!isWritten(frame.index)) unwritten.push(place);
  }
  return unwritten;
}

export async function countUnwritten(source: FrameSource): Promise<number> {
  return source instanceof FileStack ? (await unwrittenIn(source)).length : 0;
}
