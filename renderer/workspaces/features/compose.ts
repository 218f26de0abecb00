// Pictures made of two images.
import type { Picture } from '../../../main/bridge/replies.js';

/** Between the two images, as a share of the first's width. */
const GUTTER = 0.02;
const SQUARES_ACROSS = 8;

type Rows = readonly (readonly number[])[];

function meanAndSpread({ values }: Picture): [number, number] {
  let [count, sum, squares] = [0, 0, 0];
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    count++;
    sum += value;
    squares += value * value;
  }
  return [sum / count, Math.sqrt(Math.max(squares / count - (sum / count) ** 2, 0))];
}

/** With the mean and spread of `model`, so that one window serves both whatever their types. */
export function inLevelsOf(model: Picture, picture: Picture): Picture {
  const [[wantedMean, wantedSpread], [mean, spread]] = [model, picture].map(meanAndSpread);
  const gain = wantedSpread / spread;
  if (!(gain > 0 && Number.isFinite(gain))) return picture;
  return { ...picture, values: picture.values.map((value) => wantedMean + gain * (value - mean)) };
}

/** Where the second image begins when the two lie side by side. */
export function leftOfSecond(first: Picture): number {
  return Math.ceil((1 + GUTTER) * first.width);
}

function pasted(width: number, height: number, parts: readonly [Picture, number][]): Picture {
  const values = new Float32Array(width * height).fill(NaN);
  for (const [part, left] of parts) {
    const length = Math.min(part.width, width - left);
    for (let row = 0; row < Math.min(part.height, height); row++) {
      const start = row * part.width;
      values.set(part.values.subarray(start, start + length), row * width + left);
    }
  }
  return { width, height, values };
}

export function sideBySide(a: Picture, b: Picture): Picture {
  const left = leftOfSecond(a);
  return pasted(left + b.width, Math.max(a.height, b.height), [
    [a, 0],
    [b, left],
  ]);
}

/** `b` on the pixels of `a`: read bilinearly where the homography says, or as it is without one. */
export function laidOver(a: Picture, b: Picture, homography: Rows | undefined): Picture {
  if (!homography) return pasted(a.width, a.height, [[b, 0]]);
  const [[xx, xy, x0], [yx, yy, y0], [wx, wy, w0]] = homography;
  const values = a.values.map((_, pixel) => {
    const [column, row] = [pixel % a.width, Math.floor(pixel / a.width)];
    const w = wx * column + wy * row + w0;
    const [x, y] = [(xx * column + xy * row + x0) / w, (yx * column + yy * row + y0) / w];
    if (!(w > 0 && x >= 0 && y >= 0 && x < b.width - 1 && y < b.height - 1)) return NaN;
    const top = Math.floor(y) * b.width + Math.floor(x);
    const above = b.values[top] + (x % 1) * (b.values[top + 1] - b.values[top]);
    const bottom = top + b.width;
    const below = b.values[bottom] + (x % 1) * (b.values[bottom + 1] - b.values[bottom]);
    return above + (y % 1) * (below - above);
  });
  return { ...a, values };
}

export function squareSide({ width, height }: Picture): number {
  return Math.ceil(Math.max(width, height) / SQUARES_ACROSS);
}

/** Of two pictures of one size. */
export function checkerboard(a: Picture, b: Picture): Picture {
  const side = squareSide(a);
  const values = a.values.map((value, pixel) => {
    const square = Math.floor((pixel % a.width) / side) + Math.floor(pixel / a.width / side);
    return square % 2 === 0 ? value : b.values[pixel];
  });
  return { ...a, values };
}
