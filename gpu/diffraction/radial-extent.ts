import { InputError } from '../../main/common/errors.js';
import { indicesOf, upTo } from '../../main/common/numbers.js';
import { isRegular, Ray } from './geometry.js';
import type { Detector, MapRequest } from './map-request.js';
import { RADIAL_UNITS, radialMeasure } from './units.js';

/** d grows without limit towards the beam, so its automatic range ends at this times its start. */
const SPACING_RATIO = 10;

/** Along a row the radius turns at most once. Gives the column after the turn, or the last. */
function turningColumn(width: number, radialAt: (column: number) => number): number {
  const rises = (column: number): boolean => radialAt(column + 1) > radialAt(column);
  const risesAtFirst = rises(0);
  let [before, after] = [0, width - 1];
  while (after - before > 1) {
    const middle = Math.floor((before + after) / 2);
    if (rises(middle) === risesAtFirst) before = middle;
    else after = middle;
  }
  return after;
}

/** The unmasked columns that are nearest to a row's ends, and to its turn on either side. */
function extremeColumns(mask: Uint8Array, turn: number): number[] {
  const first = mask.indexOf(0);
  if (first < 0) return [];
  const others = [mask.lastIndexOf(0), mask.lastIndexOf(0, turn), mask.indexOf(0, turn)];
  return [first, ...others.filter((column) => column >= 0)];
}

/** From the nearest unmasked pixel's middle to the farthest's. */
export function radialExtent(detector: Detector, request: MapRequest): [number, number] {
  const { height, width, mask } = detector;
  const { geometry, unit } = request;
  const ray = new Ray(geometry, detector);
  const measure = radialMeasure(unit, geometry.wavelength);
  const unmasked = new Uint8Array(width);
  let low = Infinity;
  let high = -Infinity;
  for (let row = 0; row < height; row++) {
    const radialAt = (column: number): number => measure(ray.aim(row + 0.5, column + 0.5));
    const flags = mask?.subarray(row * width, (row + 1) * width) ?? unmasked;
    const columns = !isRegular(geometry)
      ? indicesOf(upTo(width)).filter((column) => flags[column] === 0)
      : extremeColumns(flags, turningColumn(width, radialAt));
    for (const column of columns) {
      const radial = radialAt(column);
      low = Math.min(low, radial);
      high = Math.max(high, radial);
    }
  }
  if (!(low < high)) throw new InputError('The mask leaves no pixels to integrate.');
  const isSpacing = RADIAL_UNITS[unit].quantity === 'd';
  return [low, isSpacing ? Math.min(high, SPACING_RATIO * low) : high];
}
