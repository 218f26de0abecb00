// Fit2D's spline files: a detector's distortion in pixels, as two bicubic B-splines.
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';
import { InputError } from '../../common/errors.js';
import { clamp, indicesOf, upTo } from '../../common/numbers.js';

const ORDER = 4;
/** Its numbers are in columns of a fixed width, so a minus may be all that parts two. */
const NUMBER = /[-+]?\d*\.\d+(?:[ED][-+]?\d\d)?|\d+/gi;

/** x is along a row. The coefficients go by x, and then by y. */
interface Surface {
  readonly knotsX: readonly number[];
  readonly knotsY: readonly number[];
  readonly coefficients: readonly number[];
}

export interface Spline extends FrameShape {
  /** In metres, from row to row and from column to column. */
  readonly pixels: readonly [number, number];
  /** The shifts along axis 1, and along axis 2. */
  readonly surfaces: readonly Surface[];
}

/** `file` is for messages. */
export function parseSpline(text: string, file: string): Spline {
  const numbersAfter = (heading: string): number[] => {
    const start = text.toUpperCase().indexOf(heading);
    if (start < 0) throw new InputError(`${file} is no Fit2D spline file: it has no "${heading}".`);
    const [body] = text.slice(start + heading.length).split(/[a-z]{2}/i);
    return [...body.matchAll(NUMBER)].map(([word]) => Number(word.replace(/d/i, 'e')));
  };
  const surfaces = ['Y-DISTORTION', 'X-DISTORTION'].map((heading): Surface => {
    const [countX, countY, ...numbers] = numbersAfter(heading);
    const coefficients = numbers.slice(countX + countY);
    if (
      !(Math.min(countX, countY) >= 2 * ORDER) ||
      coefficients.length !== (countX - ORDER) * (countY - ORDER)
    )
      throw new InputError(
        `${file} is damaged: its ${heading} has not as many numbers as it announces.`,
      );
    return {
      knotsX: numbers.slice(0, countX),
      knotsY: numbers.slice(countX, countX + countY),
      coefficients,
    };
  });
  const [left, top, right, bottom] = numbersAfter('VALID REGION');
  const [, across, down] = numbersAfter('Y-PIXEL SIZE');
  if (!(Math.min(right - left, bottom - top, across, down) > 0))
    throw new InputError(`${file} is damaged: it gives no region or no pixel size.`);
  const [height, width] = [bottom - top, right - left].map(Math.floor);
  return { height, width, pixels: [down / 1e6, across / 1e6], surfaces };
}

/** The first of the four basis functions that are not 0 at a place, and their values (de Boor). */
function basisAt(knots: readonly number[], wanted: number): { first: number; weights: number[] } {
  const place = clamp(wanted, knots[ORDER - 1], knots[knots.length - ORDER]);
  const last = clamp(
    knots.findLastIndex((knot) => knot <= place),
    ORDER - 1,
    knots.length - ORDER - 1,
  );
  let weights = [1];
  for (let degree = 1; degree < ORDER; degree++) {
    const next = new Array<number>(degree + 1).fill(0);
    weights.forEach((weight, at) => {
      const [low, high] = [knots[last + at + 1 - degree], knots[last + at + 1]];
      next[at] += (weight * (high - place)) / (high - low);
      next[at + 1] += (weight * (place - low)) / (high - low);
    });
    weights = next;
  }
  return { first: last - ORDER + 1, weights };
}

/** For each corner of a frame's pixels, which may be binned. */
export function shiftsOf(spline: Spline, { height, width }: FrameShape): Float32Array {
  const shifts = new Float32Array(new SharedArrayBuffer(8 * (height + 1) * (width + 1)));
  const bins = [Math.round(spline.height / height), Math.round(spline.width / width)];
  spline.surfaces.forEach(({ knotsX, knotsY, coefficients }, axis) => {
    const columns = indicesOf(upTo(width + 1)).map((column) => basisAt(knotsX, bins[1] * column));
    const countY = knotsY.length - ORDER;
    for (let row = 0; row <= height; row++) {
      const down = basisAt(knotsY, bins[0] * row);
      const alongRow = indicesOf(upTo(knotsX.length - ORDER)).map((x) =>
        down.weights.reduce(
          (sum, weight, y) => sum + weight * coefficients[x * countY + down.first + y],
          0,
        ),
      );
      for (let column = 0; column <= width; column++) {
        const { first, weights } = columns[column];
        let shift = 0;
        for (let term = 0; term < ORDER; term++) shift += weights[term] * alongRow[first + term];
        shifts[2 * (row * (width + 1) + column) + axis] = shift / bins[axis];
      }
    }
  });
  return shifts;
}
