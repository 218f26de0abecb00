// An image with all that is drawn on it: in a panel, or whole in a file.
import type { Picture } from '../../main/bridge/replies.js';
import type { Contrast } from './contrast.js';
import type { Size } from './hooks.js';
import { AXIS_MARGINS, drawAxes, type ImageAxes } from './image-axes.js';
import {
  aspectOf,
  drawScaleBar,
  fitted,
  renderPicture,
  zoomed,
  type PixelSize,
  type Viewport,
} from './paint-image.js';

/** A smaller image is saved with each of its pixels repeated. */
const LEAST_SAVED: Size = { width: 800, height: 500 };
/** Lines and letters grow with a saved image beyond this side. */
const LETTERED_SIDE = 1000;
const LEAST_HEIGHT_FOR_BAR = 100;

/** `screen` is the size of what it draws on. */
export type Overlay = (context: CanvasRenderingContext2D, viewport: Viewport, screen: Size) => void;

export interface Figure {
  readonly pixel: PixelSize;
  readonly overlay?: Overlay;
  readonly axes?: ImageAxes;
}

function marginsOf({ axes }: Figure): typeof AXIS_MARGINS {
  return axes ? AXIS_MARGINS : { left: 0, bottom: 0 };
}

/** The whole image, in the room that its axes leave. */
export function fittedFigure(
  figure: Figure,
  image: Size,
  screen: Size,
  stretches: boolean,
): Viewport {
  const { left, bottom } = marginsOf(figure);
  const room = { width: screen.width - left, height: screen.height - bottom };
  const { scale, offset } = fitted(image, room, stretches, aspectOf(figure.pixel));
  return { scale, offset: { ...offset, x: offset.x + left } };
}

/** `ratio` is the canvas's pixels for each of the viewport's. */
export function paintFigure(
  context: CanvasRenderingContext2D,
  figure: Figure,
  rendered: ImageData,
  viewport: Viewport,
  ratio: number,
): void {
  const screen = { width: rendered.width / ratio, height: rendered.height / ratio };
  context.putImageData(rendered, 0, 0);
  context.scale(ratio, ratio);
  context.save();
  figure.overlay?.(context, viewport, screen);
  context.restore();
  if (figure.axes) drawAxes(context, viewport, screen, figure.axes);
  else if (screen.height >= LEAST_HEIGHT_FOR_BAR)
    drawScaleBar(context, viewport, screen, figure.pixel);
}

/** With every pixel of the picture, however it is zoomed. Unless it `stretches`, in its true proportions. */
export function wholeFigure(
  figure: Figure,
  picture: Picture,
  contrast: Contrast,
  stretches: boolean,
): HTMLCanvasElement {
  const aspect = aspectOf(figure.pixel);
  const repeats = Math.ceil(LEAST_SAVED.width / Math.max(picture.width, picture.height));
  const scale = stretches
    ? {
        x: Math.ceil(LEAST_SAVED.width / picture.width),
        y: Math.ceil(LEAST_SAVED.height / picture.height),
      }
    : { x: repeats / Math.min(aspect, 1), y: repeats * Math.max(aspect, 1) };
  const [width, height] = [scale.x * picture.width, scale.y * picture.height].map(Math.round);
  const ratio = Math.max(Math.round(Math.max(width, height) / LETTERED_SIDE), 1);
  const { left, bottom } = marginsOf(figure);
  const size = { width: width + ratio * left, height: height + ratio * bottom };
  const canvas = Object.assign(document.createElement('canvas'), size);
  const exact = { scale, offset: { x: ratio * left, y: 0 } };
  const rendered = renderPicture(picture, picture, exact, contrast, size);
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  paintFigure(context, figure, rendered, zoomed(exact, { x: 0, y: 0 }, 1 / ratio), ratio);
  return canvas;
}
