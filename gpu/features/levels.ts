// How the levels of a pyramid lie in one array. See shaders/features/levels.wgsl.
import { roundUp } from '../../main/common/numbers.js';
import { memoized } from '../core/kernel.js';

const ROW_UNIT = 32;

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Level extends Size {
  readonly offset: number;
  readonly pitch: number;
}

/** A pixel of a level. */
export interface Cell {
  readonly level: number;
  readonly x: number;
  readonly y: number;
}

export function pixelsOf({ width, height }: Size): number {
  return width * height;
}

export function placesIn({ pitch, height }: Level): number {
  return pitch * height;
}

export function layOut(sizes: readonly Size[]): Level[] {
  let end = 0;
  return sizes.map(({ width, height }) => {
    const level = { width, height, offset: end, pitch: roundUp(width, ROW_UNIT) };
    end += placesIn(level);
    return level;
  });
}

export function placesOf(levels: readonly Level[]): number {
  const last = levels.at(-1);
  return last ? last.offset + placesIn(last) : 0;
}

export function placeOf({ offset, pitch }: Level, x: number, y: number): number {
  return offset + y * pitch + x;
}

export function cellOf(levels: readonly Level[], place: number): Cell {
  let level = 0;
  while (level + 1 < levels.length && place >= levels[level + 1].offset) level++;
  const { offset, pitch } = levels[level];
  return { level, x: (place - offset) % pitch, y: Math.floor((place - offset) / pitch) };
}

export function isInside({ width, height }: Size, x: number, y: number, border = 0): boolean {
  return x >= border && y >= border && x < width - border && y < height - border;
}

export const levelTable = memoized((levels: readonly Level[]): Uint32Array => {
  const rows = levels.flatMap(({ offset, pitch, width, height }) => [offset, pitch, width, height]);
  return Uint32Array.from(rows);
});
