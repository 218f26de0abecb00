import { rowBytes } from '../../../gpu/core/frame-source.js';
import { FileStack, type StoredFrame } from '../file-stack.js';
import type { Files } from '../files.js';
import type { Selection } from './scan-layout.js';
import { findStorage } from './storage.js';

/** Frames of a dataset, read straight from the file where that is possible. */
export async function openSelection(
  files: Files,
  { dataset, frames }: Selection,
): Promise<FileStack> {
  const { file, rawHeader, chunk } = dataset;
  const storage = rawHeader === undefined ? undefined : await findStorage(file, rawHeader);
  const frameBytes = dataset.height * rowBytes(dataset);

  const offsetOf = (index: number): number | undefined => {
    if (storage?.kind === 'contiguous') return storage.offset + index * frameBytes;
    const start = storage?.offsets.get(Math.floor(index / chunk.frames));
    return start === undefined ? undefined : start + (index % chunk.frames) * frameBytes;
  };
  const stored = frames.map((index): StoredFrame => {
    const offset = offsetOf(index);
    return offset === undefined ? { kind: 'hdf5', dataset, index } : { kind: 'raw', file, offset };
  });
  return new FileStack(files, `${file}::${dataset.path}`, dataset, stored);
}
