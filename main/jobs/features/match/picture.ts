// Two images side by side, with a line for each match.
import { encode } from 'fast-png';
import type { Pair } from '../../../../gpu/features/fit/models.js';
import type { Size } from '../../../../gpu/features/levels.js';
import { clamp } from '../../../common/numbers.js';
import { percentileWindow, thinned } from '../../../formats/pictures/preview.js';

const GUTTER = 8;
/** More lines than this would hide the images, so a share of each kind is drawn. */
const MOST_LINES = 300;
const COLOURS = { inlier: [40, 220, 110], outlier: [255, 80, 70] };
const LINE_OPACITY = 0.8;
const RING_RADIUS = 3;

export interface Grey extends Size {
  readonly values: ArrayLike<number>;
}

class Canvas {
  readonly data: Uint8Array;

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.data = new Uint8Array(3 * width * height);
  }

  paste({ values, width }: Grey, left: number): void {
    const { low, high } = percentileWindow(thinned(values).filter(Number.isFinite), [0.1, 99.9]);
    for (let pixel = 0; pixel < values.length; pixel++) {
      const at = 3 * (Math.floor(pixel / width) * this.width + left + (pixel % width));
      const level = 255 * clamp((values[pixel] - low) / (high - low), 0, 1);
      this.data[at] = this.data[at + 1] = this.data[at + 2] = level;
    }
  }

  /** Shares a dot between the four pixels around it. */
  dot(x: number, y: number, colour: readonly number[]): void {
    for (let corner = 0; corner < 4; corner++) {
      const [column, row] = [Math.floor(x) + (corner & 1), Math.floor(y) + (corner >> 1)];
      if (column < 0 || row < 0 || column >= this.width || row >= this.height) continue;
      const cover = LINE_OPACITY * (1 - Math.abs(column - x)) * (1 - Math.abs(row - y));
      const at = 3 * (row * this.width + column);
      colour.forEach((part, channel) => {
        this.data[at + channel] += cover * (part - this.data[at + channel]);
      });
    }
  }

  link({ xa, ya, xb, yb }: Pair, colour: readonly number[]): void {
    const steps = Math.ceil(1.5 * Math.hypot(xb - xa, yb - ya));
    for (let step = 0; step <= steps; step++) {
      this.dot(xa + ((xb - xa) * step) / steps, ya + ((yb - ya) * step) / steps, colour);
    }
    for (let angle = 0; angle < 2 * Math.PI; angle += 0.5 / RING_RADIUS) {
      const [x, y] = [RING_RADIUS * Math.cos(angle), RING_RADIUS * Math.sin(angle)];
      this.dot(xa + x, ya + y, colour);
      this.dot(xb + x, yb + y, colour);
    }
  }
}

/** Inliers are green, and other matches red. */
export function encodeMatches(
  a: Grey,
  b: Grey,
  pairs: readonly Pair[],
  isInlier: readonly boolean[],
): Uint8Array {
  const left = a.width + GUTTER;
  const canvas = new Canvas(left + b.width, Math.max(a.height, b.height));
  canvas.paste(a, 0);
  canvas.paste(b, left);
  const stride = Math.ceil(pairs.length / MOST_LINES);
  for (const kind of ['outlier', 'inlier'] as const) {
    pairs
      .filter((_, index) => isInlier[index] === (kind === 'inlier'))
      .filter((_, index) => index % stride === 0)
      .forEach((pair) => canvas.link({ ...pair, xb: pair.xb + left }, COLOURS[kind]));
  }
  const { width, height, data } = canvas;
  return encode({ width, height, data, channels: 3, depth: 8 });
}
