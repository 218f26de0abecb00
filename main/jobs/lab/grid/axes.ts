// The grid of constants that a user types, such as THREADS=64,128,AHEAD=1,2.
import type { Settings } from '../../../../gpu/lab/contender.js';
import { constantValue } from '../ab/schema.js';

export interface Axis {
  readonly name: string;
  readonly values: readonly number[];
}

/** Undefined if it is no such list, or names a constant twice. */
export function parseAxes(text: string): Axis[] | undefined {
  const axes: { name: string; values: number[] }[] = [];
  const words = text.replace(/\s*=\s*/g, '=').split(/[,;\s]+/);
  for (const word of words.filter(Boolean)) {
    const [, name, written] = /^(?:([a-z_]\w*)=)?(.*)$/i.exec(word) as (string | undefined)[];
    if (name !== undefined) {
      if (axes.some((axis) => axis.name === name)) return undefined;
      axes.push({ name, values: [] });
    }
    const value = written ? constantValue(written) : NaN;
    const axis = axes.at(-1);
    if (!axis || !Number.isFinite(value)) return undefined;
    if (!axis.values.includes(value)) axis.values.push(value);
  }
  return axes.length > 0 ? axes : undefined;
}

export function countPoints(axes: readonly Axis[]): number {
  return axes.reduce((count, { values }) => count * values.length, 1);
}

/** The last axis changes fastest. */
export function pointsOf(axes: readonly Axis[]): Settings[] {
  let points: Settings[] = [{}];
  for (const { name, values } of axes) {
    points = points.flatMap((point) => values.map((value) => ({ ...point, [name]: value })));
  }
  return points;
}

/** A side as it would be typed. */
export function labelWith(base: string, settings: Settings): string {
  const pairs = Object.entries(settings).map((pair) => pair.join('='));
  return pairs.length > 0 ? `${base}:${pairs.join(',')}` : base;
}
