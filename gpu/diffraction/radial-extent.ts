import { InputError } from '../../main/common/errors.js';
import { indicesOf, upTo, type Span } from '../../main/common/numbers.js';
import { Ray } from './geometry.js';
import { bandsOf, type Band, type Detector, type MapRequest } from './map-request.js';
import { RADIAL_UNITS, radialMeasure } from './units.js';

/** d grows without limit towards the beam, so its automatic range ends at this times its start. */
const SPACING_RATIO = 10;

function unmaskedRuns({ width, mask, rows }: Band, row: number): Span[] {
  if (!mask) return [upTo(width)];
  const runs: Span[] = [];
  for (let start = 0, end = 0; end <= width; end++) {
    if (end < width && !mask[(row - rows.start) * width + end]) continue;
    if (end > start) runs.push({ start, end });
    start = end + 1;
  }
  return runs;
}

/** Along a row the radius turns at most once, so a run's extremes are at its ends or at the turn. */
function extremeColumns({ start, end }: Span, radialAt: (column: number) => number): number[] {
  const rises = (column: number): boolean => radialAt(column + 1) > radialAt(column);
  const risesAtFirst = rises(start);
  let [before, after] = [start, end - 1];
  while (after - before > 1) {
    const middle = Math.floor((before + after) / 2);
    if (rises(middle) === risesAtFirst) before = middle;
    else after = middle;
  }
  return [start, after, end - 1];
}

type Measuring = Pick<MapRequest, 'geometry' | 'unit'>;

/** The least and the greatest radial value of a band's unmasked pixels. */
export function bandExtent(band: Band, { geometry, unit }: Measuring): [number, number] {
  const ray = new Ray(geometry, band);
  const measure = radialMeasure(unit, geometry.wavelength);
  let low = Infinity;
  let high = -Infinity;
  for (let row = band.rows.start; row < band.rows.end; row++) {
    const radialAt = (column: number): number => measure(ray.aim(row + 0.5, column + 0.5));
    for (const run of unmaskedRuns(band, row)) {
      const columns = geometry.panels ? indicesOf(run) : extremeColumns(run, radialAt);
      for (const radial of columns.map(radialAt)) {
        low = Math.min(low, radial);
        high = Math.max(high, radial);
      }
    }
  }
  return [low, high];
}

/** The automatic range, from the extents of all bands. */
export function joinExtents(
  extents: readonly (readonly [number, number])[],
  { unit }: Measuring,
): [number, number] {
  const low = Math.min(...extents.map(([least]) => least));
  const high = Math.max(...extents.map(([, greatest]) => greatest));
  if (!(low < high)) throw new InputError('The mask leaves no pixels to integrate.');
  const isSpacing = RADIAL_UNITS[unit].quantity === 'd';
  return [low, isSpacing ? Math.min(high, SPACING_RATIO * low) : high];
}

/** From the nearest unmasked pixel's middle to the farthest's. */
export function radialExtent(detector: Detector, request: MapRequest): [number, number] {
  const extents = bandsOf(detector).map((band) => bandExtent(band, request));
  return joinExtents(extents, request);
}
