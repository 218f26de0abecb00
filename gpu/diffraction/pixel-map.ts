// Works out, once for a sweep and in float64, which bins each pixel goes to and what it weighs.
import { InputError } from '../../main/common/errors.js';
import { BinListBuilder, type BinLists } from './bin-lists.js';
import { azimuthPlace, binCount, isWholeRing, radialBinWidth, type Binning } from './binning.js';
import { Ray } from './geometry.js';
import { NO_RING, strideOf } from './kernels/batch.js';
import type { Detector, MapRequest } from './map-request.js';
import { radialExtent } from './radial-extent.js';
import { ringTotals, type RingTotals } from './ring-totals.js';
import { PixelSplitter } from './splitting.js';
import { radialMeasure } from './units.js';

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

function noPixelsIn(detector: Detector, request: MapRequest): InputError {
  const [low, high] = radialExtent(detector, request).map((end) => Number(end.toPrecision(4)));
  return new InputError(
    'No pixel lies within the range and sector that were asked for. ' +
      `The frame reaches from ${low} to ${high} in ${request.unit}.`,
  );
}

/** Fills a map row by row. */
class MapBuilder {
  isEmpty = true;
  private readonly norms: Float32Array;
  private readonly rings: Uint16Array | undefined;
  private readonly lists: BinListBuilder | undefined;
  private readonly splitter: PixelSplitter | undefined;
  private readonly ray: Ray;
  private readonly measure: (ray: Ray) => number;
  private readonly binWidth: number;
  private readonly needsAzimuth: boolean;

  constructor(
    private readonly detector: Detector,
    private readonly request: MapRequest,
    private readonly binning: Binning,
  ) {
    const { geometry, unit, split, forms } = request;
    const pixels = detector.height * detector.width;
    this.ray = new Ray(geometry, detector);
    this.measure = radialMeasure(unit, geometry.wavelength);
    this.binWidth = radialBinWidth(binning.radial);
    this.needsAzimuth = !isWholeRing(binning.azimuth);
    this.splitter =
      split === 'none'
        ? undefined
        : new PixelSplitter(this.ray, this.measure, binning, split, detector);
    this.norms = new Float32Array(strideOf(pixels));
    this.rings = forms.rings ? new Uint16Array(strideOf(pixels)).fill(NO_RING) : undefined;
    this.lists = forms.lists
      ? new BinListBuilder(binCount(binning), pixels, split !== 'none')
      : undefined;
  }

  addRow(row: number): void {
    const { width, mask, flat } = this.detector;
    const { solidAngle, polarization } = this.request;
    const { ray, norms, splitter } = this;
    for (let column = 0; column < width; column++) {
      const pixel = row * width + column;
      if (mask && mask[pixel] !== 0) continue;
      ray.aim(row + 0.5, column + 0.5);
      const polarized = polarization === undefined ? 1 : ray.polarization(polarization);
      norms[pixel] = (flat ? flat[pixel] : 1) * (solidAngle ? ray.solidAngle : 1) * polarized;
      if (!(norms[pixel] > 0)) continue;
      if (splitter) this.enterSplit(splitter, row, column);
      else this.enterWhole(pixel);
    }
  }

  finish(): PixelMap {
    const { binning, norms, rings, lists } = this;
    const totals = rings && !lists ? ringTotals(rings, norms, binCount(binning)) : undefined;
    return { binning, norms, rings, totals, lists: lists?.finish() };
  }

  private enterSplit(splitter: PixelSplitter, row: number, column: number): void {
    const pixel = row * this.detector.width + column;
    splitter.split(row, column, (bin, share) => this.enter(pixel, bin, share));
  }

  private enterWhole(pixel: number): void {
    const { radial, azimuth } = this.binning;
    const ring = (this.measure(this.ray) - radial.low) / this.binWidth;
    const sector = this.needsAzimuth ? azimuthPlace(azimuth, this.ray.azimuth) : 0;
    if (ring >= 0 && ring < radial.bins && sector < azimuth.bins) {
      this.enter(pixel, Math.floor(sector) * radial.bins + Math.floor(ring), 1);
    }
  }

  private enter(pixel: number, bin: number, share: number): void {
    if (this.rings) this.rings[pixel] = bin;
    this.lists?.add(pixel, bin, share);
    this.isEmpty = false;
  }
}

export function buildPixelMap(detector: Detector, request: MapRequest): PixelMap {
  const { unit, bins, azimuth, range } = request;
  const [low, high] = range ?? radialExtent(detector, request);
  const builder = new MapBuilder(detector, request, { unit, radial: { low, high, bins }, azimuth });
  for (let row = 0; row < detector.height; row++) builder.addRow(row);
  if (builder.isEmpty) throw noPixelsIn(detector, request);
  return builder.finish();
}
