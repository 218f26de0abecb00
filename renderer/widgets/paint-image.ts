// Draws only the pixels that are on the screen, so that an image of any size costs the same.
import type { Picture } from '../../main/bridge/replies.js';
import { clamp } from '../../main/common/numbers.js';
import { roundBelow, shortNumber } from '../format.js';
import { colourTable, LEVELS } from './colour-maps.js';
import type { Contrast } from './contrast.js';
import type { Size } from './hooks.js';

const SCALE_BAR_SHARE = 0.25;

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** A place in the image is drawn at offset + scale x place. */
export interface Viewport {
  readonly scale: Point;
  readonly offset: Point;
}

export interface PixelSize {
  /** Along a row. */
  readonly size: number;
  /** Along a column, if that is another; null if it is not known. */
  readonly height?: number | null;
  readonly unit: string;
}

export function toScreen({ scale, offset }: Viewport, { x, y }: Point): [number, number] {
  return [offset.x + scale.x * x, offset.y + scale.y * y];
}

export function toImage({ scale, offset }: Viewport, { x, y }: Point): Point {
  return { x: (x - offset.x) / scale.x, y: (y - offset.y) / scale.y };
}

export function strokeLine(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  points: readonly Point[],
): void {
  context.beginPath();
  for (const point of points) context.lineTo(...toScreen(viewport, point));
  context.stroke();
}

/** Two lines across an image through a place. */
export function strokeCross(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  { x, y }: Point,
  { width, height }: Size,
): void {
  strokeLine(context, viewport, [
    { x, y: 0 },
    { x, y: height },
  ]);
  strokeLine(context, viewport, [
    { x: 0, y },
    { x: width, y },
  ]);
}

/** A pixel's height over its width. */
export function aspectOf({ size, height }: PixelSize): number {
  return (height ?? size) / size;
}

export function fitted(image: Size, screen: Size, stretches: boolean, aspect = 1): Viewport {
  const [x, y] = [screen.width / image.width, screen.height / image.height];
  const across = Math.min(x, y / aspect);
  const scale = stretches ? { x, y } : { x: across, y: across * aspect };
  return {
    scale,
    offset: {
      x: (screen.width - scale.x * image.width) / 2,
      y: (screen.height - scale.y * image.height) / 2,
    },
  };
}

export function zoomed({ scale, offset }: Viewport, about: Point, factor: number): Viewport {
  return {
    scale: { x: factor * scale.x, y: factor * scale.y },
    offset: {
      x: about.x + factor * (offset.x - about.x),
      y: about.y + factor * (offset.y - about.y),
    },
  };
}

/** A zoomed or panned view, in a panel whose view of the whole image has gone from `before` to `after`. */
export function refitted({ scale, offset }: Viewport, before: Viewport, after: Viewport): Viewport {
  const growth = { x: after.scale.x / before.scale.x, y: after.scale.y / before.scale.y };
  return {
    scale: { x: growth.x * scale.x, y: growth.y * scale.y },
    offset: {
      x: after.offset.x + growth.x * (offset.x - before.offset.x),
      y: after.offset.y + growth.y * (offset.y - before.offset.y),
    },
  };
}

/** `extent` is the image's size in the viewport's units, which a reduced picture is stretched to. NaN stays clear. */
export function renderPicture(
  picture: Picture,
  extent: Size,
  viewport: Viewport,
  contrast: Contrast,
  screen: Size,
): ImageData {
  const { width, height, values } = picture;
  const image = new ImageData(screen.width, screen.height);
  const pixels = new Uint32Array(image.data.buffer);
  const colours = new Uint32Array(colourTable(contrast.map).buffer);
  const { forward } = contrast;
  const low = forward(contrast.window[0]);
  const gain = LEVELS / (forward(contrast.window[1]) - low);
  const columns = Int32Array.from({ length: screen.width }, (_, x) =>
    Math.floor((toImage(viewport, { x: x + 0.5, y: 0 }).x * width) / extent.width),
  );
  for (let y = 0; y < screen.height; y++) {
    const row = Math.floor((toImage(viewport, { x: 0, y: y + 0.5 }).y * height) / extent.height);
    if (row < 0 || row >= height) continue;
    for (let x = 0; x < screen.width; x++) {
      const value = columns[x] >= 0 && columns[x] < width ? values[row * width + columns[x]] : NaN;
      if (!Number.isNaN(value))
        pixels[y * screen.width + x] =
          colours[Math.floor(clamp(gain * (forward(value) - low), 0, LEVELS - 1))];
    }
  }
  return image;
}

export function drawScaleBar(
  context: CanvasRenderingContext2D,
  { scale }: Viewport,
  screen: Size,
  { size, unit }: PixelSize,
): void {
  const length = roundBelow((SCALE_BAR_SHARE * screen.width * size) / scale.x);
  const width = (length * scale.x) / size;
  const label = `${shortNumber(length)} ${unit}`;
  const [left, bottom] = [10, screen.height - 10];
  context.font = '11px system-ui, sans-serif';
  context.fillStyle = 'rgb(0 0 0 / 55%)';
  context.fillRect(
    left - 4,
    bottom - 20,
    Math.max(width, context.measureText(label).width) + 8,
    24,
  );
  context.fillStyle = 'white';
  context.fillRect(left, bottom - 3, width, 3);
  context.fillText(label, left, bottom - 7);
}
