// The pixels that a shape drawn over a frame covers: those whose middles are in it.
import type { Picture, Placement } from '../../../main/bridge/replies.js';
import type { Size } from '../../widgets/hooks.js';
import type { Point } from '../../widgets/paint-image.js';
import { anglesAt } from './scattering.js';

export const LINE_WIDTH = 6;

export interface Shape {
  readonly tool: 'rectangle' | 'circle' | 'line' | 'polygon' | 'ring';
  /** A polygon's corners, or the two ends of a stroke. */
  readonly points: readonly Point[];
  /** For a ring, which lies between the scattering angles of those ends. */
  readonly placement?: Placement;
}

/** Sets some pixels of a mask to a value. */
export type Paint = (mask: Uint8Array, value: number) => void;

/** By whether a ray from the place crosses an odd number of sides. */
function isInPolygon(corners: readonly Point[], x: number, y: number): boolean {
  let isInside = false;
  for (const [place, from] of corners.entries()) {
    const to = corners[(place + 1) % corners.length];
    if (from.y > y === to.y > y) continue;
    if (x < from.x + ((y - from.y) * (to.x - from.x)) / (to.y - from.y)) isInside = !isInside;
  }
  return isInside;
}

function coverOf({ tool, points, placement }: Shape): (x: number, y: number) => boolean {
  const [from, to] = points;
  const [across, down] = [to.x - from.x, to.y - from.y];
  if (tool === 'polygon') return (x, y) => isInPolygon(points, x, y);
  if (tool === 'circle')
    return (x, y) => Math.hypot(x - from.x, y - from.y) <= Math.hypot(across, down);
  if (tool === 'rectangle')
    return (x, y) => (x - from.x) * (x - to.x) <= 0 && (y - from.y) * (y - to.y) <= 0;
  if (tool === 'ring' && placement) {
    const [one, other] = points.map((end) => anglesAt(placement, end).twoTheta);
    return (x, y) => {
      const { twoTheta } = anglesAt(placement, { x, y });
      return (twoTheta - one) * (twoTheta - other) <= 0;
    };
  }
  return (x, y) => {
    const along = ((x - from.x) * across + (y - from.y) * down) / (across ** 2 + down ** 2);
    const distance = Math.hypot(x - from.x - along * across, y - from.y - along * down);
    return along >= 0 && along <= 1 && distance <= LINE_WIDTH / 2;
  };
}

export function shapePaint(shape: Shape, { width, height }: Size): Paint {
  const [first] = shape.points;
  const distances = shape.points.map(({ x, y }) => Math.hypot(x - first.x, y - first.y));
  const reach = shape.tool === 'ring' ? Infinity : Math.max(...distances) + LINE_WIDTH;
  const [left, top] = [first.x, first.y].map((place) => Math.max(Math.floor(place - reach), 0));
  const [right, bottom] = [Math.min(first.x + reach, width), Math.min(first.y + reach, height)];
  const covers = coverOf(shape);
  return (mask, value) => {
    for (let row = top; row < bottom; row++) {
      for (let column = left; column < right; column++) {
        if (covers(column + 0.5, row + 0.5)) mask[row * width + column] = value;
      }
    }
  };
}

export function thresholdPaint({ values }: Picture, below = -Infinity, above = Infinity): Paint {
  return (mask, value) => {
    values.forEach((own, pixel) => {
      if (own < below || own > above) mask[pixel] = value;
    });
  };
}
