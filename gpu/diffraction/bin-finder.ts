import { azimuthPlace, isWholeRing, radialBinWidth, type Binning } from './binning.js';
import { Ray, type FrameShape, type Geometry } from './geometry.js';
import { radialMeasure } from './units.js';

/** As an unsigned word it is above every bin. */
export const NO_BIN = -1;

/** Gives the bin of any one whole pixel, in float64. */
export function binFinder(
  geometry: Geometry,
  shape: FrameShape,
  { unit, radial, azimuth }: Binning,
): (pixel: number) => number {
  const ray = new Ray(geometry, shape);
  const measure = radialMeasure(unit, geometry.wavelength);
  const binWidth = radialBinWidth(radial);
  const hasSectors = !isWholeRing(azimuth);
  return (pixel) => {
    const row = Math.floor(pixel / shape.width);
    ray.aim(row + 0.5, pixel - row * shape.width + 0.5);
    const ring = (measure(ray) - radial.low) / binWidth;
    const sector = hasSectors ? azimuthPlace(azimuth, ray.azimuth) : 0;
    const isInside = ring >= 0 && ring < radial.bins && sector < azimuth.bins;
    return isInside ? Math.floor(sector) * radial.bins + Math.floor(ring) : NO_BIN;
  };
}
