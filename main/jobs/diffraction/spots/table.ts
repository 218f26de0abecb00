import { Ray, type FrameShape, type Geometry } from '../../../../gpu/diffraction/geometry.js';
import type { Spot } from '../../../../gpu/diffraction/spots.js';
import { radialMeasure } from '../../../../gpu/diffraction/units.js';
import { InputError } from '../../../common/errors.js';
import { withDecimals, type Column } from '../../../outputs/table.js';
import { shortNumber } from '../../../outputs/text-output.js';
import { parseInterval } from '../../fields.js';
import type { FrameCount, SpotsParams } from './schema.js';

interface SpotRow {
  readonly frame: number;
  readonly spot: Spot;
  /** In Å, or NaN. */
  readonly resolution: number;
}

export const SPOT_COLUMNS: readonly Column<SpotRow>[] = [
  { name: 'frame', number: ({ frame }) => frame },
  { name: 'x', number: ({ spot }) => spot.x, text: withDecimals(3) },
  { name: 'y', number: ({ spot }) => spot.y, text: withDecimals(3) },
  { name: 'intensity', number: ({ spot }) => spot.intensity, text: shortNumber },
  { name: 'pixels', number: ({ spot }) => spot.pixels },
  { name: 'resolution', number: ({ resolution }) => resolution, text: withDecimals(4) },
];

/** Gives a spot's d in Å; undefined if the geometry cannot tell. */
function resolutionOf(
  geometry: Geometry | undefined,
  shape: FrameShape,
): ((spot: Spot) => number) | undefined {
  if (geometry?.wavelength === undefined) return undefined;
  const ray = new Ray(geometry, shape);
  const measure = radialMeasure('d_A', geometry.wavelength);
  return ({ x, y }): number => measure(ray.aim(y, x));
}

/** Keeps the spots of a frame that are within the resolution, and counts them. */
export class SpotFilter {
  private readonly resolution: ((spot: Spot) => number) | undefined;
  private readonly range: readonly [number, number];

  constructor(
    private readonly params: SpotsParams,
    geometry: Geometry | undefined,
    shape: FrameShape,
  ) {
    this.resolution = resolutionOf(geometry, shape);
    this.range = params.resolution === undefined ? [0, Infinity] : parseInterval(params.resolution);
    if (params.resolution !== undefined && !this.resolution) {
      throw new InputError(
        '--resolution needs a geometry with a wavelength: add --poni or --wavelength.',
      );
    }
  }

  select(frame: number, spots: readonly Spot[]): { rows: SpotRow[]; count: FrameCount } {
    const [low, high] = this.range;
    const rows = spots
      .map((spot) => ({ frame, spot, resolution: this.resolution?.(spot) ?? NaN }))
      .filter(({ resolution }) => !(resolution < low || resolution > high));
    return { rows, count: { frame, spots: rows.length, hit: rows.length >= this.params.hitSpots } };
  }
}

export function hitsText(counts: readonly FrameCount[]): string {
  const lines = counts.map(({ frame, spots, hit }) => `${frame},${spots},${Number(hit)}\n`);
  return `frame,spots,hit\n${lines.join('')}`;
}
