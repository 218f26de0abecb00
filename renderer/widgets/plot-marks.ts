// What a plot draws besides its curves.
import type uPlot from 'uplot';
import { themeColour } from '../state.js';

/** The tallest stick takes this share of the plot's height, and the least so many pixels. */
const STICK = { share: 0.3, least: 4 };

export interface Stick {
  readonly x: number;
  /** From 0 to 1. */
  readonly height: number;
  readonly label: string;
  readonly colour: string;
}

function clipped({ ctx, bbox }: uPlot, draw: (context: CanvasRenderingContext2D) => void): void {
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.lineWidth = devicePixelRatio;
  draw(ctx);
  ctx.restore();
}

/** They rise from the axis. An earlier one's label keeps a later one's out. */
export function drawSticks(chart: uPlot, sticks: readonly Stick[]): void {
  const { top, height } = chart.bbox;
  const labelled: number[] = [];
  clipped(chart, (context) => {
    Object.assign(context, {
      font: `${10 * devicePixelRatio}px system-ui, sans-serif`,
      textAlign: 'left',
      textBaseline: 'middle',
    });
    for (const stick of sticks) {
      const x = chart.valToPos(stick.x, 'x', true);
      const length = Math.max(STICK.share * height * stick.height, STICK.least * devicePixelRatio);
      context.fillStyle = themeColour(stick.colour);
      context.fillRect(
        x - 0.75 * devicePixelRatio,
        top + height - length,
        1.5 * devicePixelRatio,
        length,
      );
      if (labelled.some((other) => Math.abs(other - x) < 11 * devicePixelRatio)) continue;
      labelled.push(x);
      context.save();
      context.translate(x, top + height - length - 3 * devicePixelRatio);
      context.rotate(-Math.PI / 2);
      context.fillText(stick.label, 0, 0);
      context.restore();
    }
  });
}

export function drawErrors(
  chart: uPlot,
  series: number,
  errors: readonly number[],
  colour: string,
): void {
  clipped(chart, (context) => {
    Object.assign(context, { strokeStyle: themeColour(colour), globalAlpha: 0.5 });
    context.beginPath();
    errors.forEach((error, at) => {
      const value = chart.data[series][at] ?? NaN;
      const x = chart.valToPos(chart.data[0][at], 'x', true);
      context.moveTo(x, chart.valToPos(value - error, 'y', true));
      context.lineTo(x, chart.valToPos(value + error, 'y', true));
    });
    context.stroke();
  });
}
