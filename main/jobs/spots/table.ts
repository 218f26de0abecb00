import { InputError } from '../../../gpu/core/errors.js';
import { Ray, type FrameShape, type Geometry } from '../../../gpu/diffraction/geometry.js';
import type { Spot } from '../../../gpu/diffraction/spots.js';
import { radialMeasure } from '../../../gpu/diffraction/units.js';
import { shortNumber } from '../../formats/text-output.js';
import { parseInterval } from '../fields.js';
import type { FrameCount, SpotsParams } from './schema.js';

export const SPOTS_HEADER = 'frame,x,y,intensity,pixels,resolution\n';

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

/** Turns the spots of a frame into lines of the table, and counts them. */
export class SpotTable {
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

  rows(frame: number, spots: readonly Spot[]): { text: string; count: FrameCount } {
    const lines = spots.flatMap((spot) => {
      const spacing = this.resolution?.(spot);
      if (spacing !== undefined && (spacing < this.range[0] || spacing > this.range[1])) return [];
      const place = `${spot.x.toFixed(3)},${spot.y.toFixed(3)}`;
      return `${frame},${place},${shortNumber(spot.intensity)},${spot.pixels},${spacing?.toFixed(4) ?? ''}\n`;
    });
    const count = { frame, spots: lines.length, hit: lines.length >= this.params.hitSpots };
    return { text: lines.join(''), count };
  }
}

export function hitsText(counts: readonly FrameCount[]): string {
  const lines = counts.map(({ frame, spots, hit }) => `${frame},${spots},${Number(hit)}\n`);
  return `frame,spots,hit\n${lines.join('')}`;
}
