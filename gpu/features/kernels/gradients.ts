// The gradients around a SIFT point, for the references of its orientation and its descriptor.
import type { Samples } from '../../../main/common/samples.js';
import { isInside, placeOf, type Level } from '../levels.js';
import type { Point } from './stage.js';

export interface Gradient {
  /** From the point. */
  readonly x: number;
  readonly y: number;
  readonly length: number;
  readonly turns: number;
}

/** Those within `radius` along both axes, in the level that is nearest to the point's scale. */
export function gradientsAround(
  levels: readonly Level[],
  pyramid: Samples,
  point: Point,
  radius: number,
): Gradient[] {
  const level = levels[Math.round(point.level)];
  const gradients: Gradient[] = [];
  for (let y = Math.ceil(point.y - radius); y <= point.y + radius; y++) {
    for (let x = Math.ceil(point.x - radius); x <= point.x + radius; x++) {
      if (!isInside(level, x, y, 1)) continue;
      const place = placeOf(level, x, y);
      const across = pyramid[place + 1] - pyramid[place - 1];
      const down = pyramid[place + level.pitch] - pyramid[place - level.pitch];
      gradients.push({
        x: x - point.x,
        y: y - point.y,
        length: Math.sqrt(across * across + down * down),
        turns: Math.atan2(down, across) / (2 * Math.PI),
      });
    }
  }
  return gradients;
}
