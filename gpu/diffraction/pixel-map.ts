// Works out, once for a sweep and in float64, which bins each pixel goes to and what it weighs.
import { InputError } from '../core/errors.js';
import { BinListBuilder, type BinLists } from './bin-lists.js';
import {
  azimuthPlace,
  binCount,
  isWholeRing,
  radialBinWidth,
  type Axis,
  type Binning,
  type Splitting,
} from './binning.js';
import { Ray, type FrameShape, type Geometry } from './geometry.js';
import { NO_RING, strideOf } from './kernels/batch.js';
import { ringTotals, type RingTotals } from './profiles.js';
import { PixelSplitter } from './splitting.js';
import { RADIAL_UNITS, radialMeasure, type UnitName } from './units.js';

/** d grows without limit towards the beam, so its automatic range ends at this times its start. */
const SPACING_RATIO = 10;

/** What is known of a detector's pixels, apart from where they are. */
export interface Detector extends FrameShape {
  /** Not 0 where a pixel is left out. */
  readonly mask?: Uint8Array;
  readonly flat?: Float32Array;
  readonly dark?: Float32Array;
}

export interface MapRequest {
  readonly geometry: Geometry;
  readonly unit: UnitName;
  readonly bins: number;
  /** By default from the nearest unmasked pixel's middle to the farthest's. */
  readonly range?: readonly [number, number];
  readonly azimuth: Axis;
  readonly split: Splitting;
  readonly solidAngle: boolean;
  readonly polarization?: number;
  /** Which forms of the map are wanted. Rings need unsplit pixels and under 65535 bins. */
  readonly forms: { readonly rings: boolean; readonly lists: boolean };
}

export interface PixelMap {
  readonly binning: Binning;
  /** What each pixel's counts are divided by: flat x solid angle x polarization. */
  readonly norms: Float32Array;
  /** Each pixel's bin, padded to the stride of a batch. */
  readonly rings?: Uint16Array;
  readonly lists?: BinLists;
  /** Set if there are only rings. */
  readonly totals?: RingTotals;
}

/** A map for work that needs no geometry: every unmasked pixel is in ring 0. */
export function ringsOfMask({ height, width, mask }: Detector): Uint16Array {
  const rings = new Uint16Array(strideOf(height * width)).fill(NO_RING);
  for (let pixel = 0; pixel < height * width; pixel++) rings[pixel] = mask?.[pixel] ? NO_RING : 0;
  return rings;
}

function radialExtent(detector: Detector, request: MapRequest): [number, number] {
  const { height, width, mask } = detector;
  const ray = new Ray(request.geometry, detector);
  const measure = radialMeasure(request.unit, request.geometry.wavelength);
  let low = Infinity;
  let high = -Infinity;
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      if (mask?.[row * width + column]) continue;
      const radial = measure(ray.aim(row + 0.5, column + 0.5));
      if (radial < low) low = radial;
      if (radial > high) high = radial;
    }
  }
  if (!(low < high)) throw new InputError('The mask leaves no pixels to integrate.');
  const isSpacing = RADIAL_UNITS[request.unit].quantity === 'd';
  return [low, isSpacing ? Math.min(high, SPACING_RATIO * low) : high];
}

/** Gives the bin of a ray, or -1. */
function binFinder(binning: Binning, measure: (ray: Ray) => number): (ray: Ray) => number {
  const { radial, azimuth } = binning;
  const binWidth = radialBinWidth(radial);
  const needsAzimuth = !isWholeRing(azimuth);
  return (ray): number => {
    const ring = Math.floor((measure(ray) - radial.low) / binWidth);
    const sector = needsAzimuth ? Math.floor(azimuthPlace(azimuth, ray.azimuth)) : 0;
    const isInside = ring >= 0 && ring < radial.bins && sector < azimuth.bins;
    return isInside ? sector * radial.bins + ring : -1;
  };
}

function noPixelsIn(detector: Detector, request: MapRequest): InputError {
  const [low, high] = radialExtent(detector, request).map((end) => Number(end.toPrecision(4)));
  return new InputError(
    'No pixel lies within the range and sector that were asked for. ' +
      `The frame reaches from ${low} to ${high} in ${request.unit}.`,
  );
}

export function buildPixelMap(detector: Detector, request: MapRequest): PixelMap {
  const { height, width, mask, flat } = detector;
  const { geometry, unit, split, forms, solidAngle, polarization } = request;
  const measure = radialMeasure(unit, geometry.wavelength);
  const [low, high] = request.range ?? radialExtent(detector, request);
  const binning = { unit, radial: { low, high, bins: request.bins }, azimuth: request.azimuth };

  const pixels = height * width;
  const ray = new Ray(geometry, detector);
  const binOf = binFinder(binning, measure);
  const splitter =
    split === 'none' ? undefined : new PixelSplitter(ray, measure, binning, split, detector);
  const norms = new Float32Array(strideOf(pixels));
  const rings = forms.rings ? new Uint16Array(strideOf(pixels)).fill(NO_RING) : undefined;
  const lists = forms.lists ? new BinListBuilder(binCount(binning), pixels, !!splitter) : undefined;

  let isEmpty = true;
  let pixel = 0;
  const enter = (bin: number, share: number): void => {
    if (rings) rings[pixel] = bin;
    lists?.add(pixel, bin, share);
    isEmpty = false;
  };
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++, pixel++) {
      if (mask?.[pixel]) continue;
      ray.aim(row + 0.5, column + 0.5);
      const polarized = polarization === undefined ? 1 : ray.polarization(polarization);
      norms[pixel] = (flat ? flat[pixel] : 1) * (solidAngle ? ray.solidAngle : 1) * polarized;
      if (!(norms[pixel] > 0)) continue;
      if (splitter) {
        splitter.split(row, column, enter);
        continue;
      }
      const bin = binOf(ray);
      if (bin >= 0) enter(bin, 1);
    }
  }
  if (isEmpty) throw noPixelsIn(detector, request);
  const totals = rings && !lists ? ringTotals(rings, norms, binCount(binning)) : undefined;
  return { binning, norms, rings, totals, lists: lists?.finish() };
}
