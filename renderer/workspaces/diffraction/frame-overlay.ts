// What is drawn over a frame: rings, the sector, spots, the cursor, and shapes on their way to the mask.
import type { Placement } from '../../../main/bridge/replies.js';
import { clamp } from '../../../main/common/numbers.js';
import { shortNumber } from '../../format.js';
import { themeColour } from '../../state.js';
import type { Size } from '../../widgets/hooks.js';
import type { Overlay } from '../../widgets/image-figure.js';
import {
  strokeLine,
  toImage,
  toScreen,
  type Point,
  type Viewport,
} from '../../widgets/paint-image.js';
import { LINE_WIDTH, type Shape } from './mask-shapes.js';
import type { DrawnPhase } from './phases.js';
import { anglesAt, placeOf, radialAxis, widestAngle } from './scattering.js';

const RINGS = 4;
/** A ring is drawn in chords that leave it by no more than this many pixels of the frame. */
const SAG = 0.1;
const MOST_STEPS = 1440;
/** The strongest lines of each phase have their indices on the frame. */
const LABELLED = 8;
const LABEL_AZIMUTH = -50;
const SPOT_RADIUS = 5;
const SECTOR_STEPS = 90;
/** As shares of the widest scattering angle. */
const SECTOR_ARCS = [0.25, 0.6];

type Sector = readonly [number, number];

export interface Marks {
  readonly size: Size;
  readonly placement?: Placement;
  readonly showsRings: boolean;
  readonly spots: readonly Point[];
  readonly cursor?: { readonly twoTheta: number; readonly azimuth?: number };
  readonly sector?: Sector;
  readonly shapes: readonly Shape[];
  readonly phases: readonly DrawnPhase[];
  /** A view's own marks. */
  readonly more?: Overlay;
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
  const radius = (Math.hypot(...placement.origin) * twoTheta) / Math.hypot(...placement.column);
  const steps = clamp(Math.ceil(Math.PI * Math.sqrt(radius / (2 * SAG))), 90, MOST_STEPS);
  for (let step = 0; step <= steps; step++) {
    const place = placeOf(placement, twoTheta, (360 * step) / steps);
    if (place) context[isDown ? 'lineTo' : 'moveTo'](...toScreen(viewport, place));
    isDown = place !== undefined;
  }
  context.stroke();
}

/** On a dark ground of its own, since the rings under it are bright. */
function ringLabel(
  context: CanvasRenderingContext2D,
  text: string,
  [x, y]: [number, number],
  colour: string,
): void {
  context.font = '11px system-ui, sans-serif';
  context.fillStyle = 'rgb(0 0 0 / 70%)';
  context.fillRect(x, y - 11, context.measureText(text).width, 14);
  context.fillStyle = colour;
  context.fillText(text, x, y);
}

/** Dashed, so that the data show between, and the fainter the weaker. */
function phaseRings(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  { width, height }: Size,
  placement: Placement,
  { glow, lines }: DrawnPhase,
): void {
  const middle = toImage(viewport, {
    x: width / 2,
    y: height / 2,
  });
  const towards = anglesAt(placement, middle).azimuth;
  const labels: [string, number, number][] = [];
  context.save();
  context.strokeStyle = glow;
  context.setLineDash([6, 6]);
  lines.forEach(({ twoTheta, label, height: strength }, place) => {
    context.globalAlpha = 0.45 + 0.55 * Math.sqrt(strength);
    ring(context, viewport, placement, twoTheta);
    const at =
      place < LABELLED && placeOf(placement, twoTheta, towards + 8 * (place - LABELLED / 2));
    if (at && label) labels.push([` ${label} `, ...toScreen(viewport, at)]);
  });
  context.globalAlpha = 1;
  for (const [text, x, y] of labels) ringLabel(context, text, [x, y], glow);
  context.restore();
}

/** At round values of d, or of 2θ without a wavelength. */
function resolutionRings(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  placement: Placement,
  size: Size,
): void {
  const axis = radialAxis(placement.wavelength ? 'd_A' : '2th_deg', placement);
  const widest = widestAngle(placement, size);
  context.strokeStyle = 'rgb(255 255 255 / 45%)';
  for (let step = 1; step <= RINGS; step++) {
    const value = Number(axis.of((widest * step) / (RINGS + 1)).toPrecision(2));
    context.setLineDash([3, 4]);
    ring(context, viewport, placement, axis.twoTheta(value));
    const label = placeOf(placement, axis.twoTheta(value), LABEL_AZIMUTH);
    if (label)
      ringLabel(
        context,
        ` ${shortNumber(value)} ${axis.unit} `,
        toScreen(viewport, label),
        'white',
      );
  }
  context.setLineDash([]);
}

/** The two edges of the azimuths that are taken, and an arc through these. */
function sectorMarks(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  placement: Placement,
  size: Size,
  [from, to]: Sector,
): void {
  const widest = widestAngle(placement, size);
  const steps = Array.from({ length: SECTOR_STEPS + 1 }, (_, step) => step / SECTOR_STEPS);
  const stroke = (at: (share: number) => [number, number]): void => {
    const places = steps.map((share) => placeOf(placement, ...at(share)));
    strokeLine(
      context,
      viewport,
      places.filter((place) => place !== undefined),
    );
  };
  context.strokeStyle = themeColour('drawn');
  for (const azimuth of [from, to]) stroke((share) => [share * widest, azimuth]);
  for (const radius of SECTOR_ARCS)
    stroke((share) => [radius * widest, from + share * (to - from)]);
}

function outline(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  { tool, points, placement }: Shape,
): void {
  const [left, top] = toScreen(viewport, points[0]);
  const [right, bottom] = toScreen(viewport, points[points.length - 1]);
  context.lineWidth = tool === 'line' ? Math.max(LINE_WIDTH * viewport.scale.x, 1) : 1;
  if (tool === 'circle') circle(context, [left, top], Math.hypot(right - left, bottom - top));
  else if (tool === 'rectangle') context.strokeRect(left, top, right - left, bottom - top);
  else if (tool !== 'ring' || !placement) strokeLine(context, viewport, points);
  else
    for (const end of points) ring(context, viewport, placement, anglesAt(placement, end).twoTheta);
}

export function frameOverlay({
  size,
  placement,
  showsRings,
  spots,
  cursor,
  sector,
  shapes,
  phases,
  more,
}: Marks): Overlay {
  return (context, viewport, screen) => {
    const { scale, offset } = viewport;
    const area = [offset.x, offset.y, scale.x * size.width, scale.y * size.height] as const;
    context.rect(...area);
    context.clip();
    // Masked and invalid pixels are clear, and show this colour.
    context.globalCompositeOperation = 'destination-over';
    context.fillStyle = themeColour('masked');
    context.fillRect(...area);
    context.globalCompositeOperation = 'source-over';

    if (placement)
      for (const phase of phases) phaseRings(context, viewport, screen, placement, phase);
    if (placement && showsRings && phases.length === 0)
      resolutionRings(context, viewport, placement, size);
    if (placement && sector) sectorMarks(context, viewport, placement, size, sector);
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
    for (const shape of shapes) outline(context, viewport, shape);
    more?.(context, viewport, screen);
  };
}
