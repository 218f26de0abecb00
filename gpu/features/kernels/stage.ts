// What the kernels of a detection have in common. See shaders/features/lists.wgsl.
import { clamp, divideUp } from '../../../main/common/numbers.js';
import type { Samples } from '../../../main/common/samples.js';
import type { Kernel, Pass, Plan, Work } from '../../core/kernel.js';
import type { Batch } from '../../diffraction/kernels/batch.js';
import { markWords } from '../../diffraction/kernels/strong.js';
import type { Detection } from '../detection.js';
import { levelTable, pixelsOf, placesOf } from '../levels.js';

/** A kernel whose example is what the stages before it give. It names all its inputs' types. */
export type Stage<Problem = Detection> = Omit<Kernel<Problem>, 'example'>;

/** The floats of a list's counts, of a point, and of a keypoint. */
export const COUNTS = 4;
export const POINT = 4;
export const KEYPOINT = 5;
export const NO_ANGLE = -1;

/** Enough to fill the largest card several times. */
const MOST_THREADS = 2 ** 20;
/** A textured image has a candidate for about this many pixels. */
const PIXELS_PER_CANDIDATE = 32;

export interface Point {
  readonly x: number;
  readonly y: number;
  readonly level: number;
  readonly strength: number;
}

export interface LevelKeypoint extends Point {
  readonly turns: number;
}

export function pointAt(list: ArrayLike<number>, index: number, floats = POINT): Point {
  const at = COUNTS + index * floats;
  return { x: list[at], y: list[at + 1], level: list[at + 2], strength: list[at + 3] };
}

export function keypointAt(list: ArrayLike<number>, index: number): LevelKeypoint {
  const { x, y, level, strength } = pointAt(list, index, KEYPOINT);
  return { x, y, level, strength, turns: list[COUNTS + index * KEYPOINT + POINT] };
}

export function candidateCount({ candidates }: Detection, list: Samples): number {
  return Math.min(list[0], candidates);
}

export function candidatePlace(list: Samples, candidate: number): number {
  return list[1 + 2 * candidate];
}

/** The pyramid, as the kernel that lists marked pixels sees it. */
export function asBatch({ levels }: Detection): Batch {
  return { frames: 1, pixels: placesOf(levels), type: 'float32' };
}

export function marksOutput(detection: Detection): ReturnType<Stage['output']> {
  return { name: 'marks', type: 'uint32', length: markWords(asBatch(detection)) };
}

/** A word of marks, from a test of each of its places. */
export function markReference(isMarked: (place: number) => boolean): (word: number) => number {
  return (word): number => {
    let bits = 0;
    for (let bit = 0; bit < 32; bit++) if (isMarked(32 * word + bit)) bits |= 1 << bit;
    return bits >>> 0;
  };
}

export function levelTables({ levels }: Detection): Plan['tables'] {
  return { levels: levelTable(levels) };
}

export interface ListShape {
  readonly capacity: number;
  /** A guess at how many entries there will be. */
  readonly expected: number;
}

export function candidateList({ candidates, grey }: Detection): ListShape {
  const expected = Math.min(candidates, divideUp(pixelsOf(grey), PIXELS_PER_CANDIDATE));
  return { capacity: candidates, expected };
}

export function featureList(detection: Detection): ListShape {
  const { maxFeatures } = detection;
  const expected = Math.min(maxFeatures, divideUp(candidateList(detection).expected, 4));
  return { capacity: maxFeatures, expected };
}

export interface Team {
  /** In a workgroup. */
  readonly threads: number;
  /** How many entries a workgroup takes at a time. */
  readonly entries: number;
  readonly operationsEach: number;
}

/** The size and parameters of a pass over a list whose length only the device knows. */
export function overList(
  { capacity, expected }: ListShape,
  { threads, entries, operationsEach }: Team,
  params: Pass['params'] = {},
): Pick<Pass, 'workgroups' | 'operations' | 'params'> {
  const workgroups = clamp(divideUp(expected, entries), 1, MOST_THREADS / threads);
  const operations = Math.max(expected, 1) * operationsEach;
  return { workgroups, operations, params: { ...params, workgroups, capacity } };
}

export function workOf(items: number, bytesEach: number, operationsEach: number): Work {
  return { items, bytes: items * bytesEach, operations: items * operationsEach };
}
