import { divideUp, lengthOf, type Span } from './numbers.js';
import {
  bytesPerSample,
  viewBytes,
  viewSamples,
  type Samples,
  type SampleType,
} from './samples.js';

export interface StackShape {
  readonly frames: number;
  readonly height: number;
  readonly width: number;
  readonly type: SampleType;
}

/** A stack of images, wherever it is kept. */
export interface FrameSource extends StackShape {
  /** Writes some rows of some frames to `target`, as [frame][row][column] without gaps. */
  read(frames: Span, rows: Span, target: Uint8Array): Promise<void>;
}

export function shapeOf({ frames, height, width, type }: StackShape): StackShape {
  return { frames, height, width, type };
}

export function rowBytes({ width, type }: Pick<StackShape, 'width' | 'type'>): number {
  return width * bytesPerSample(type);
}

export function stackBytes(shape: StackShape): number {
  return shape.frames * shape.height * rowBytes(shape);
}

/** The shape of the next level of a multiscale volume. An odd side is rounded up. */
export function halved({ frames, height, width, type }: StackShape): StackShape {
  return {
    frames: divideUp(frames, 2),
    height: divideUp(height, 2),
    width: divideUp(width, 2),
    type,
  };
}

/** A source over an array laid out as [frame][row][column], whose first row is `firstRow`. */
export function arraySource(shape: StackShape, values: ArrayBufferView, firstRow = 0): FrameSource {
  const bytes = viewBytes(values);
  const frameBytes = bytes.length / shape.frames;
  return {
    ...shapeOf(shape),
    read(frames, rows, target): Promise<void> {
      const length = lengthOf(rows) * rowBytes(shape);
      for (let frame = frames.start; frame < frames.end; frame++) {
        const start = frame * frameBytes + (rows.start - firstRow) * rowBytes(shape);
        target.set(bytes.subarray(start, start + length), (frame - frames.start) * length);
      }
      return Promise.resolve();
    },
  };
}

/** One frame with the same value everywhere. */
export function constantSource(value: number, height: number, width: number): FrameSource {
  return {
    frames: 1,
    height,
    width,
    type: 'float32',
    read(_, rows, target): Promise<void> {
      viewSamples('float32', target).fill(value, 0, lengthOf(rows) * width);
      return Promise.resolve();
    },
  };
}

export async function readSamples(source: FrameSource, frames: Span, rows: Span): Promise<Samples> {
  const bytes = new Uint8Array(lengthOf(frames) * lengthOf(rows) * rowBytes(source));
  await source.read(frames, rows, bytes);
  return viewSamples(source.type, bytes);
}
