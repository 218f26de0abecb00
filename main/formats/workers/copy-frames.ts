// Decodes frames and writes them to files, all in a worker, so that no byte passes the main thread.
import { rowBytes } from '../../common/frame-source.js';
import { lengthOf, upTo, type Span } from '../../common/numbers.js';
import { bytesPerSample, viewSamples } from '../../common/samples.js';
import { transpose } from '../../common/transpose.js';
import { OpenFile } from '../../io/open-file.js';
import { countBytesRead } from '../../io/worker-tally.js';
import { naming } from '../../system/file-errors.js';
import type { ImageShape, StoredFrame } from '../frame-file.js';
import { swapBytes } from '../pages/byte-order.js';

export interface Place {
  readonly file: string;
  readonly position: number;
}

export interface FrameCopy {
  /** As the frames are stored. */
  readonly shape: ImageShape;
  readonly frames: readonly StoredFrame[];
  /** Whether rows and columns are exchanged. `rows` are then the stored columns. */
  readonly isTransposed: boolean;
  readonly rows: Span;
  /** Where each frame's rows go. */
  readonly places: readonly Place[];
  /** What those files are, for messages. */
  readonly target: string;
}

/** Fresh memory would cost more than reading into it. */
const scratch = { read: new Uint8Array(), turned: new Uint8Array() };

function scratchOf(name: keyof typeof scratch, length: number): Uint8Array {
  if (scratch[name].length < length) scratch[name] = new Uint8Array(length);
  return scratch[name].subarray(0, length);
}

/** How many frames from one on follow each other in a dataset or an array, and so may share chunks. */
function runLength(frames: readonly StoredFrame[], start: number): number {
  const first = frames[start];
  if (first.kind !== 'hdf5' && first.kind !== 'zarr') return 1;
  const holderOf = (frame: typeof first): object =>
    frame.kind === 'hdf5' ? frame.dataset : frame.array;
  const follows = (frame: StoredFrame, steps: number): boolean =>
    (frame.kind === 'hdf5' || frame.kind === 'zarr') &&
    holderOf(frame) === holderOf(first) &&
    frame.index === first.index + steps;
  let length = 1;
  while (start + length < frames.length && follows(frames[start + length], length)) length++;
  return length;
}

async function decode(
  first: StoredFrame,
  count: number,
  shape: ImageShape,
  rows: Span,
): Promise<Uint8Array> {
  const line = rowBytes(shape);
  if (first.kind === 'hdf5') {
    const { decodeDataset } = await import('../hdf5/tasks.js');
    return decodeDataset(first.dataset, { start: first.index, end: first.index + count }, rows);
  }
  if (first.kind === 'zarr') {
    const { decodeBox } = await import('../zarr/decode.js');
    const frames = { start: first.index, end: first.index + count };
    return decodeBox(first.array, [frames, rows, upTo(shape.width)]);
  }
  if (first.kind === 'image') {
    const { decodeImage } = await import('../pages/tasks.js');
    return (await decodeImage(first.file, first.page)).subarray(rows.start * line, rows.end * line);
  }
  if (first.kind === 'tiff') {
    const { decodePage } = await import('../tiff/decode.js');
    return decodePage(first.file, first.page, rows);
  }
  const bytes = scratchOf('read', countBytesRead(lengthOf(rows) * line));
  const position = first.offset + rows.start * line;
  const reading = OpenFile.use(first.file, 'r', (file) => file.read(bytes, position));
  await naming('read', first.file, reading);
  if (first.bigEndian) swapBytes(bytes, bytesPerSample(shape.type));
  return bytes;
}

function turned(image: Uint8Array, shape: ImageShape, columns: Span): Uint8Array {
  const { height, type } = shape;
  const bytes = scratchOf('turned', lengthOf(columns) * height * bytesPerSample(type));
  transpose(viewSamples(type, image), shape, columns, viewSamples(type, bytes));
  return bytes;
}

export async function copyFrames(copy: FrameCopy): Promise<void> {
  const { shape, frames, isTransposed, rows, places, target } = copy;
  const storedRows = isTransposed ? upTo(shape.height) : rows;
  const length = lengthOf(storedRows) * rowBytes(shape);
  for (let start = 0; start < frames.length;) {
    const count = runLength(frames, start);
    const decoded = await decode(frames[start], count, shape, storedRows);
    for (const [index, { file, position }] of places.slice(start, start + count).entries()) {
      const image = decoded.subarray(index * length, (index + 1) * length);
      const bytes = isTransposed ? turned(image, shape, rows) : image;
      const writing = OpenFile.use(file, 'r+', (handle) => handle.write(position, bytes));
      await naming('write', target, writing);
    }
    start += count;
  }
}
