// Axes along an image whose columns and rows stand for quantities.
import { tickLabel, ticksBetween } from '../format.js';
import { themeColour } from '../state.js';
import type { Size } from './hooks.js';
import { toScreen, type Viewport } from './paint-image.js';

export const AXIS_MARGINS = { left: 52, bottom: 34 };
const PIXELS_PER_TICK = { x: 80, y: 40 };
const LEAST_TICKS = 2;
const TICK = 4;

export interface ImageAxis {
  readonly label: string;
  /** At the middle of each column or row. */
  readonly values: readonly number[];
}

export interface ImageAxes {
  readonly x: ImageAxis;
  readonly y: ImageAxis;
}

/** An axis of even bins between two ends. */
export function evenAxis(
  label: string,
  [from, to]: readonly [number, number],
  bins: number,
): ImageAxis {
  const values = Array.from(
    { length: bins },
    (_, bin) => from + ((bin + 0.5) * (to - from)) / bins,
  );
  return { label, values };
}

/** Where a value lies along the image. NaN if nowhere. */
function placeOf({ values }: ImageAxis, value: number): number {
  if (values.length === 1) return value === values[0] ? 0.5 : NaN;
  const before = values.findIndex((own, at) => (own - value) * (values[at + 1] - value) <= 0);
  if (before < 0) return NaN;
  return before + 0.5 + ((value - values[before]) / (values[before + 1] - values[before]) || 0);
}

/** Round values and their places on the screen, for the part of an axis from `start` to `end` there. */
function ticksOf(
  axis: ImageAxis,
  side: 'x' | 'y',
  viewport: Viewport,
  start: number,
  end: number,
): [number, number][] {
  const onScreen = (place: number): number =>
    toScreen(viewport, { x: place, y: place })[side === 'x' ? 0 : 1];
  const isShown = (place: number): boolean => onScreen(place) >= start && onScreen(place) <= end;
  const shown = axis.values.filter((_, at) => isShown(at + 0.5)).sort((a, b) => a - b);
  if (shown.length === 0) return [];
  const length = shown.length * viewport.scale[side];
  const smallest = axis.values.every(Number.isInteger) ? 1 : 0;
  const [low, high] = [shown[0], shown[shown.length - 1]];
  const count = Math.max(length / PIXELS_PER_TICK[side] / 1.5, LEAST_TICKS);
  const values = low === high ? [low] : ticksBetween(low, high, count, smallest);
  return values
    .filter((value) => isShown(placeOf(axis, value)))
    .map((value) => [value, onScreen(placeOf(axis, value))]);
}

export function drawAxes(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  { width, height }: Size,
  axes: ImageAxes,
): void {
  const { left, bottom } = AXIS_MARGINS;
  const floor = height - bottom;
  context.save();
  context.fillStyle = themeColour('surface');
  context.fillRect(0, 0, left, height);
  context.fillRect(0, floor, width, bottom);
  context.fillStyle = themeColour('muted');
  context.font = '11px system-ui, sans-serif';
  context.textBaseline = 'middle';
  context.textAlign = 'right';
  for (const [value, y] of ticksOf(axes.y, 'y', viewport, 0, floor)) {
    context.fillRect(left - TICK, y - 0.5, TICK, 1);
    context.fillText(tickLabel(value), left - TICK - 2, Math.max(y, 6));
  }
  context.textAlign = 'center';
  for (const [value, x] of ticksOf(axes.x, 'x', viewport, left, width)) {
    context.fillRect(x - 0.5, floor, 1, TICK);
    context.fillText(tickLabel(value), Math.min(x, width - 10), floor + TICK + 8);
  }
  context.fillText(axes.x.label, (left + width) / 2, height - 8);
  context.rotate(-Math.PI / 2);
  context.fillText(axes.y.label, -floor / 2, 9);
  context.restore();
}
