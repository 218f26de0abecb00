// A stack of images that is no reconstruction, written as a volume is.
import type { StackShape } from '../../common/frame-source.js';
import { nexusFile, nexusGroup, nexusProcess } from '../../formats/hdf5/nexus.js';
import type { VolumeInfo } from './files.js';

export function stackInfo(
  { frames, height, width, type }: StackShape,
  title: string,
  record: VolumeInfo['record'],
): VolumeInfo {
  const data = { reserve: { shape: [frames, height, width], type } };
  const nexus = nexusFile({
    title: { value: title },
    process: nexusProcess(record),
    data: nexusGroup('NXdata', { data }, { signal: 'data' }),
  });
  return { frames, height, width, type, firstSlice: 0, record, nexus };
}
