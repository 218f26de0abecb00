// What is drawn over the images. The jobs put the first pixel's middle at 0, 0, and views at 0.5, 0.5.
import { themeColour } from '../../state.js';
import type { Size } from '../../widgets/hooks.js';
import type { Overlay } from '../../widgets/image-figure.js';
import { toScreen, type Viewport } from '../../widgets/paint-image.js';
import type { Columns } from '../../widgets/preview.js';

/** More than these would hide the image. Zooming in brings up more circles. */
const CIRCLES_SHARE = 0.04;
const MOST_LINES = 150;
const DOT_RADIUS = 2;
const OUTLIER_COLOUR = '#ff6b5e';

function place(viewport: Viewport, x: number, y: number): [number, number] {
  return toScreen(viewport, { x: x + 0.5, y: y + 0.5 });
}

/** A dot for each feature. The strongest get a circle of their size, with a radius for the angle. */
export function keypointOverlay({ x, y, size, angle, response }: Columns): Overlay {
  const strongestFirst = [...x.keys()].sort((one, other) => response[other] - response[one]);
  return (context, viewport, { width, height }) => {
    let ink = CIRCLES_SHARE * Math.min(width, height) ** 2;
    context.strokeStyle = context.fillStyle = themeColour('mark');
    context.beginPath();
    for (const index of strongestFirst) {
      const [left, top] = place(viewport, x[index], y[index]);
      if (left < 0 || top < 0 || left > width || top > height) continue;
      context.fillRect(left - 1, top - 1, DOT_RADIUS, DOT_RADIUS);
      if (ink < 0) continue;
      const radius = Math.max((size[index] / 2) * viewport.scale.x, DOT_RADIUS);
      const radians = (angle[index] * Math.PI) / 180;
      context.moveTo(left, top);
      context.arc(left, top, radius, radians, radians + 2 * Math.PI);
      ink -= 2 * Math.PI * radius;
    }
    context.stroke();
  };
}

/** A dot at both ends of every match, and lines for an even share of them. */
export function matchOverlay({ xa, ya, xb, yb, inlier }: Columns, leftOfB: number): Overlay {
  const stride = Math.ceil(xa.length / MOST_LINES);
  return (context, viewport) => {
    for (const kind of [0, 1]) {
      const [lines, dots] = [new Path2D(), new Path2D()];
      for (const [turn, index] of [...xa.keys()].filter((at) => inlier[at] === kind).entries()) {
        const from = place(viewport, xa[index], ya[index]);
        const to = place(viewport, leftOfB + xb[index], yb[index]);
        for (const [left, top] of [from, to]) dots.rect(left - 1, top - 1, DOT_RADIUS, DOT_RADIUS);
        if (turn % stride !== 0) continue;
        lines.moveTo(...from);
        lines.lineTo(...to);
      }
      context.strokeStyle = context.fillStyle = kind === 1 ? themeColour('spot') : OUTLIER_COLOUR;
      context.globalAlpha = 0.45;
      context.stroke(lines);
      context.globalAlpha = 1;
      context.fill(dots);
    }
  };
}

/** Lines that stay where they are, against which any movement shows. */
export function gridOverlay({ width, height }: Size, spacing: number): Overlay {
  return (context, viewport) => {
    const line = (x0: number, y0: number, x1: number, y1: number): void => {
      context.moveTo(...toScreen(viewport, { x: x0, y: y0 }));
      context.lineTo(...toScreen(viewport, { x: x1, y: y1 }));
    };
    context.beginPath();
    for (let x = spacing; x < width; x += spacing) line(x, 0, x, height);
    for (let y = spacing; y < height; y += spacing) line(0, y, width, y);
    context.strokeStyle = themeColour('mark');
    context.globalAlpha = 0.45;
    context.stroke();
  };
}
