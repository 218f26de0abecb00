// What is drawn over a frame: rings, spots, the cursor, and a mask's shape while it is dragged.
import type { Placement } from '../../../main/bridge/replies.js';
import { shortNumber } from '../../format.js';
import { themeColour } from '../../state.js';
import type { Size } from '../../widgets/hooks.js';
import type { Overlay } from '../../widgets/image-view.js';
import { toScreen, type Point, type Viewport } from '../../widgets/paint-image.js';
import { LINE_WIDTH, type Shape } from './mask-drawing.js';
import { anglesAt, placeOf, radialAxis } from './scattering.js';

const RINGS = 4;
const RING_STEP_DEGREES = 2;
const LABEL_AZIMUTH = -50;
const SPOT_RADIUS = 5;

export interface Marks {
  readonly size: Size;
  readonly placement?: Placement;
  readonly showsRings: boolean;
  readonly spots: readonly Point[];
  readonly cursor?: { readonly twoTheta: number; readonly azimuth?: number };
  readonly shape?: Shape;
}

function circle(context: CanvasRenderingContext2D, [x, y]: [number, number], radius: number): void {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.stroke();
}

function ring(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  placement: Placement,
  twoTheta: number,
): void {
  context.beginPath();
  let isDown = false;
  for (let azimuth = -180; azimuth <= 180; azimuth += RING_STEP_DEGREES) {
    const place = placeOf(placement, twoTheta, azimuth);
    if (place) context[isDown ? 'lineTo' : 'moveTo'](...toScreen(viewport, place));
    isDown = place !== undefined;
  }
  context.stroke();
}

/** At round values of d, or of 2θ without a wavelength. */
function resolutionRings(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  placement: Placement,
  { width, height }: Size,
): void {
  const axis = radialAxis(placement.wavelength ? 'd_A' : '2th_deg', placement);
  const corners = [0, width].flatMap((x) =>
    [0, height].map((y) => anglesAt(placement, { x, y }).twoTheta),
  );
  context.strokeStyle = 'rgb(255 255 255 / 45%)';
  context.fillStyle = 'white';
  context.font = '11px system-ui, sans-serif';
  for (let step = 1; step <= RINGS; step++) {
    const value = Number(axis.of((Math.max(...corners) * step) / (RINGS + 1)).toPrecision(2));
    context.setLineDash([3, 4]);
    ring(context, viewport, placement, axis.twoTheta(value));
    const label = placeOf(placement, axis.twoTheta(value), LABEL_AZIMUTH);
    if (label)
      context.fillText(` ${shortNumber(value)} ${axis.unit}`, ...toScreen(viewport, label));
  }
  context.setLineDash([]);
}

function outline(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  { tool, from, to }: Shape,
): void {
  const [[left, top], [right, bottom]] = [toScreen(viewport, from), toScreen(viewport, to)];
  if (tool === 'circle')
    return circle(context, [left, top], Math.hypot(right - left, bottom - top));
  if (tool === 'rectangle') return context.strokeRect(left, top, right - left, bottom - top);
  context.lineWidth = Math.max(LINE_WIDTH * viewport.scale.x, 1);
  context.beginPath();
  context.moveTo(left, top);
  context.lineTo(right, bottom);
  context.stroke();
}

export function frameOverlay({
  size,
  placement,
  showsRings,
  spots,
  cursor,
  shape,
}: Marks): Overlay {
  return (context, viewport) => {
    const { scale, offset } = viewport;
    const area = [offset.x, offset.y, scale.x * size.width, scale.y * size.height] as const;
    context.rect(...area);
    context.clip();
    // Masked and invalid pixels are clear, and show this colour.
    context.globalCompositeOperation = 'destination-over';
    context.fillStyle = themeColour('masked');
    context.fillRect(...area);
    context.globalCompositeOperation = 'source-over';

    if (placement && showsRings) resolutionRings(context, viewport, placement, size);
    context.strokeStyle = themeColour('spot');
    for (const spot of spots)
      circle(context, toScreen(viewport, spot), Math.max(SPOT_RADIUS, 4 * scale.x));
    context.strokeStyle = themeColour('mark');
    if (placement && cursor) {
      ring(context, viewport, placement, cursor.twoTheta);
      const place =
        cursor.azimuth === undefined
          ? undefined
          : placeOf(placement, cursor.twoTheta, cursor.azimuth);
      if (place) circle(context, toScreen(viewport, place), SPOT_RADIUS);
    }
    if (shape) outline(context, viewport, shape);
  };
}
