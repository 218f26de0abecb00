// A plane at any angle through a stack, interpolated trilinearly, reading only the rows that it meets.
import type { Picture } from '../bridge/replies.js';
import type { Request } from '../bridge/requests.js';
import { readSamples, type FrameSource } from '../common/frame-source.js';
import { clamp } from '../common/numbers.js';

type Plane = Omit<Request<'oblique'>, 'source'>;

/** Places this near a voxel's middle are taken to be on it, so that rounding mixes in no neighbour. */
const ON_VOXEL = 1e-6;

function coordinate({ origin, across, down, width }: Plane, pixel: number, axis: number): number {
  const place =
    origin[axis] + (pixel % width) * across[axis] + Math.floor(pixel / width) * down[axis];
  const nearest = Math.round(place);
  return Math.abs(place - nearest) < ON_VOXEL ? nearest : place;
}

/** For each slice, the pixels inside the stack that lie on it, or between it and the next. */
function pixelsBySlice(plane: Plane, sides: readonly number[]): number[][] {
  const bySlice = Array.from({ length: sides[2] }, (): number[] => []);
  for (let pixel = 0; pixel < plane.width * plane.height; pixel++) {
    const isInside = sides.every((side, axis) => {
      const place = coordinate(plane, pixel, axis);
      return place >= -0.5 && place < side - 0.5;
    });
    if (isInside) bySlice[Math.max(Math.floor(coordinate(plane, pixel, 2)), 0)].push(pixel);
  }
  return bySlice;
}

/** A neighbour without weight is not read, since it may be NaN or past the edge. */
function between(place: number, valueAt: (index: number) => number): number {
  const index = Math.floor(place);
  const share = place - index;
  return share === 0 ? valueAt(index) : (1 - share) * valueAt(index) + share * valueAt(index + 1);
}

/** NaN outside the stack. */
export async function readOblique(
  images: FrameSource,
  plane: Plane,
  signal: AbortSignal,
): Promise<Picture> {
  const sides = [images.width, images.height, images.frames];
  const placeOf = (pixel: number, axis: number): number =>
    clamp(coordinate(plane, pixel, axis), 0, sides[axis] - 1);
  const bySlice = pixelsBySlice(plane, sides);
  const values = new Float32Array(plane.width * plane.height).fill(NaN);
  for (const pixels of bySlice) for (const pixel of pixels) values[pixel] = 0;

  for (const [slice, own] of bySlice.entries()) {
    signal.throwIfAborted();
    const weightOf = (pixel: number): number => 1 - Math.abs(placeOf(pixel, 2) - slice);
    const pixels = own.concat(bySlice[slice - 1] ?? []).filter((pixel) => weightOf(pixel) > 0);
    if (pixels.length === 0) continue;
    const rows = { start: images.height, end: 0 };
    for (const pixel of pixels) {
      rows.start = Math.min(rows.start, Math.floor(placeOf(pixel, 1)));
      rows.end = Math.max(rows.end, Math.ceil(placeOf(pixel, 1)) + 1);
    }
    const samples = await readSamples(images, { start: slice, end: slice + 1 }, rows);
    for (const pixel of pixels) {
      const inRow = (row: number): number =>
        between(placeOf(pixel, 0), (column) => samples[(row - rows.start) * images.width + column]);
      values[pixel] += weightOf(pixel) * between(placeOf(pixel, 1), inRow);
    }
  }
  return { width: plane.width, height: plane.height, values };
}
