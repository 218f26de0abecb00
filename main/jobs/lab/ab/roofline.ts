// Where the two sides stand under the device's ceilings, laid out for a picture on logarithmic axes.
import type { Side } from '../../../../gpu/lab/statistics.js';
import { withPrefix } from '../../../common/text.js';
import type { AbResult } from './schema.js';

export const ROOFLINE_SIZE = { width: 460, height: 280 };
const FRAME = { left: 64, right: 446, top: 24, bottom: 240 };

interface Place {
  readonly x: number;
  readonly y: number;
}

export interface Roofline {
  /** The corners of lines, as SVG lists them. */
  readonly grid: readonly string[];
  readonly roof: string;
  readonly dots: readonly (Place & { readonly side: Side })[];
  readonly labels: readonly (Place & { readonly text: string; readonly anchor: string })[];
}

/** The powers of ten from below the least value to above the greatest. */
function decadesAround(values: readonly number[]): number[] {
  const first = Math.floor(Math.log10(Math.min(...values) / 1.5));
  const last = Math.ceil(Math.log10(Math.max(...values) * 1.5));
  return Array.from({ length: last - first + 1 }, (_, place) => 10 ** (first + place));
}

function scale(decades: readonly number[], from: number, to: number): (value: number) => number {
  return (value) =>
    Math.round(from + ((to - from) * Math.log10(value / decades[0])) / (decades.length - 1));
}

function corners(...places: readonly (readonly [number, number])[]): string {
  return places.map((place) => place.join(',')).join(' ');
}

/** Undefined for a session that was not timed, or a kernel whose arithmetic is not counted. */
export function rooflineOf({ a, b, ceilings }: AbResult): Roofline | undefined {
  if (!a.speed || !b.speed || !ceilings || a.speed.arithmeticShare === 0) return undefined;
  const { bytesPerSecond, operationsPerSecond } = ceilings;
  const ridge = operationsPerSecond / bytesPerSecond;
  const intensity = (ridge * a.speed.arithmeticShare) / a.speed.bandwidthShare;
  const rates = [a.speed, b.speed].map((speed) => speed.arithmeticShare * operationsPerSecond);
  const across = decadesAround([intensity, ridge]);
  const up = decadesAround([...rates, operationsPerSecond, across[0] * bytesPerSecond]);
  const { left, right, top, bottom } = FRAME;
  const [xOf, yOf] = [scale(across, left, right), scale(up, bottom, top)];
  const roofTop = yOf(operationsPerSecond);
  const label = (x: number, y: number, anchor: string, text: string): Roofline['labels'][0] => {
    return { x, y, anchor, text };
  };
  return {
    grid: [
      ...across.map((value) => corners([xOf(value), top], [xOf(value), bottom])),
      ...up.map((value) => corners([left, yOf(value)], [right, yOf(value)])),
    ],
    roof: corners([left, yOf(across[0] * bytesPerSecond)], [xOf(ridge), roofTop], [right, roofTop]),
    dots: (['A', 'B'] as const).map((side, place) => {
      return { side, x: xOf(intensity), y: yOf(rates[place]) };
    }),
    labels: [
      ...across.map((value) => label(xOf(value), bottom + 15, 'middle', withPrefix(value))),
      ...up.map((value) => label(left - 6, yOf(value) + 4, 'end', withPrefix(value))),
      label((left + right) / 2, bottom + 33, 'middle', 'operations a byte'),
      label(4, top - 12, 'start', 'operations/s'),
    ],
  };
}
