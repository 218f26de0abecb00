import { noise } from '../../../main/common/random.js';

/** Some rows of some projections, laid out as [frame][row][column]. */
export interface Frames {
  readonly width: number;
  readonly rows: number;
  readonly frames: number;
}

export function sampleCount({ width, rows, frames }: Frames): number {
  return width * rows * frames;
}

export function locate(shape: Frames, index: number): Record<'frame' | 'row' | 'column', number> {
  const line = Math.floor(index / shape.width);
  return {
    frame: Math.floor(line / shape.rows),
    row: line % shape.rows,
    column: index % shape.width,
  };
}

export function indexOf(shape: Frames, frame: number, row: number, column: number): number {
  return (frame * shape.rows + row) * shape.width + column;
}

/** About as much as a job uploads at a time. */
export function exampleFrames(size: number): Frames {
  const side = Math.max(Math.round(size / 32), 5);
  return { width: size, rows: side, frames: side };
}

export function exampleTransmission(shape: Frames): Float32Array {
  return noise(sampleCount(shape), 0.1, 1, shape.width);
}

export function exampleCounts(shape: Frames): Uint16Array {
  return Uint16Array.from(noise(sampleCount(shape), 1000, 20000, shape.width));
}
