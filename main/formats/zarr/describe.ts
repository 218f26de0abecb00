import { checkFrames } from '../../common/limits.js';
import { int64Mark, type FrameFile, type FrameQuery, type StoredFrame } from '../frame-file.js';
import { chunkFilesOf, noticeOfMissing } from './chunk-files.js';
import { openImage } from './image.js';

export const ZARR = 'Zarr';

export async function describeZarr(folder: string, query: FrameQuery): Promise<FrameFile> {
  const { array, files } = await openImage(folder);
  const { height, width, type } = array;
  checkFrames(folder, array.frames, query.mostFrames);
  const chunkFiles = chunkFilesOf(array);
  return {
    format: ZARR,
    shape: { height, width, type, ...int64Mark(array.stored.type === 'int64') },
    frames: Array.from({ length: array.frames }, (_, index): StoredFrame => ({
      kind: 'zarr',
      file: array.folder,
      array,
      index,
    })),
    files: files.concat(chunkFiles),
    doubt: noticeOfMissing(array, chunkFiles),
  };
}
