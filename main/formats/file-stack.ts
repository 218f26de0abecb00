import { readSamples, rowBytes, type FrameSource } from '../common/frame-source.js';
import { lengthOf, upTo, type Span } from '../common/numbers.js';
import { allFinished } from '../common/pool.js';
import { bytesPerSample, viewSamples, type Samples, type SampleType } from '../common/samples.js';
import type { Files } from './files.js';
import { joinShapes, type ImageShape, type StoredFrame } from './frame-file.js';
import { swapBytes } from './pages/byte-order.js';

/** Whether one call can fetch `next` along with `frame`. */
function continues(frame: StoredFrame, next: StoredFrame): boolean {
  if (frame.kind === 'raw' && next.kind === 'raw') return frame.file === next.file;
  if (frame.kind === 'hdf5' && next.kind === 'hdf5') {
    return frame.dataset === next.dataset && next.index === frame.index + 1;
  }
  if (frame.kind === 'zarr' && next.kind === 'zarr') {
    return frame.array === next.array && next.index === frame.index + 1;
  }
  return false;
}

/** Which chunk along the frames holds a frame, in a format whose chunks may hold several. */
function chunkOf(frame: StoredFrame | undefined): number | undefined {
  if (frame?.kind === 'hdf5') return Math.floor(frame.index / frame.dataset.chunk.frames);
  return frame?.kind === 'zarr' ? Math.floor(frame.index / frame.array.chunk[0]) : undefined;
}

/** A stack of images in one file or many, of any of the formats. */
export class FileStack implements FrameSource {
  readonly height: number;
  readonly width: number;
  readonly type: SampleType;

  /** `name` is for messages. */
  constructor(
    readonly files: Files,
    readonly name: string,
    shape: ImageShape,
    readonly stored: readonly StoredFrame[],
  ) {
    this.height = shape.height;
    this.width = shape.width;
    this.type = shape.type;
  }

  /** The frames of several stacks, which must be alike, one after the other. */
  static join(name: string, stacks: readonly FileStack[]): FileStack {
    const shape = joinShapes(stacks.map((stack) => ({ name: stack.name, shape: stack })));
    return new FileStack(
      stacks[0].files,
      name,
      shape,
      stacks.flatMap((stack) => stack.stored),
    );
  }

  get frames(): number {
    return this.stored.length;
  }

  /** Empty unless it is a view, which shows the stored frames in some other way. */
  get arrangement(): string {
    return '';
  }

  get needsDecoding(): boolean {
    return this.stored.some((frame) => frame.kind !== 'raw');
  }

  /** How many rows are decoded whenever one is read. */
  get rowsReadTogether(): number {
    return this.stored.reduce((most, frame) => {
      if (frame.kind === 'raw') return most;
      if (frame.kind === 'image') return this.height;
      if (frame.kind === 'zarr') return Math.max(most, frame.array.chunk[1]);
      return Math.max(most, frame.kind === 'hdf5' ? frame.dataset.chunk.rows : frame.stripRows);
    }, 1);
  }

  /** Whether a frame is the first of the stack in the chunk that holds it. */
  beginsChunk(index: number): boolean {
    const chunk = chunkOf(this.stored[index]);
    return chunk === undefined || chunk !== chunkOf(this.stored[index - 1]);
  }

  async read(frames: Span, rows: Span, target: Uint8Array): Promise<void> {
    const frameBytes = lengthOf(rows) * rowBytes(this);
    const reads: Promise<void>[] = [];
    let start = frames.start;
    for (let end = start + 1; end <= frames.end; end++) {
      if (end < frames.end && continues(this.stored[end - 1], this.stored[end])) continue;
      const part = target.subarray(
        (start - frames.start) * frameBytes,
        (end - frames.start) * frameBytes,
      );
      reads.push(this.readRun(this.stored.slice(start, end), rows, part));
      start = end;
    }
    await allFinished(reads);
  }

  /** One whole frame, in the very memory that it was decoded to if it has to be. */
  async readFrame(frame: number): Promise<Samples> {
    const stored = this.arrangement === '' ? this.stored[frame] : undefined;
    const [frames, rows] = [{ start: frame, end: frame + 1 }, upTo(this.height)];
    if (stored?.kind !== 'hdf5') return readSamples(this, frames, rows);
    const own = { start: stored.index, end: stored.index + 1 };
    const bytes = await this.files.workers.run('hdf5', 'decodeDataset', stored.dataset, own, rows);
    return viewSamples(this.type, bytes);
  }

  private async readRun(
    run: readonly StoredFrame[],
    rows: Span,
    target: Uint8Array,
  ): Promise<void> {
    const [first] = run;
    const { workers } = this.files;
    if (first.kind === 'hdf5') {
      const frames = { start: first.index, end: first.index + run.length };
      target.set(await workers.run('hdf5', 'decodeDataset', first.dataset, frames, rows));
    } else if (first.kind === 'zarr') {
      const frames = { start: first.index, end: first.index + run.length };
      await this.files.boxes.read(first.array, [frames, rows, upTo(first.array.width)], target);
    } else if (first.kind === 'image') {
      const image = await workers.run('images', 'decodeImage', first.file, first.page);
      target.set(image.subarray(rows.start * rowBytes(this), rows.end * rowBytes(this)));
    } else if (first.kind === 'tiff') {
      target.set(await workers.run('tiff', 'decodePage', first.file, first.page, rows));
    } else {
      const length = target.length / run.length;
      const extents = (run as (typeof first)[]).map(({ offset }, index) => ({
        position: offset + rows.start * rowBytes(this),
        target: target.subarray(index * length, (index + 1) * length),
      }));
      await this.files.read(first.file, extents);
      if (first.bigEndian) swapBytes(target, bytesPerSample(this.type));
    }
  }
}
