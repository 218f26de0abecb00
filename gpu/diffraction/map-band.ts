// Works out, in float64, which bins the pixels of some rows go to and what they weigh.
import { lengthOf, type Span } from '../../main/common/numbers.js';
import { BinListBuilder, type BinLists } from './bin-lists.js';
import { binCount, radialBinWidth, type Binning } from './binning.js';
import { Ray } from './geometry.js';
import { NO_RING } from './kernels/batch.js';
import type { Band, MapRequest } from './map-request.js';
import { ringTotals, type RingTotals } from './ring-totals.js';
import { RowSectors } from './row-sectors.js';
import { PixelSplitter } from './splitting.js';
import { radialMeasure } from './units.js';

/** A band's part of a pixel map. `norms` and `rings` begin at its first pixel. */
export interface MappedBand {
  readonly rows: Span;
  readonly isEmpty: boolean;
  readonly norms: Float32Array;
  readonly rings?: Uint16Array;
  readonly lists?: BinLists;
  readonly totals?: RingTotals;
}

class BandMapper {
  private isEmpty = true;
  private readonly norms: Float32Array;
  private readonly rings: Uint16Array | undefined;
  private readonly lists: BinListBuilder | undefined;
  private readonly splitter: PixelSplitter | undefined;
  private readonly sectors: RowSectors;
  private readonly ray: Ray;
  private readonly measure: (ray: Ray) => number;
  private readonly firstPixel: number;

  constructor(
    private readonly band: Band,
    private readonly request: MapRequest,
    private readonly binning: Binning,
  ) {
    const { geometry, unit, split, forms } = request;
    const pixels = lengthOf(band.rows) * band.width;
    this.firstPixel = band.rows.start * band.width;
    this.ray = new Ray(geometry, band);
    this.measure = radialMeasure(unit, geometry.wavelength);
    this.sectors = new RowSectors(geometry, band, binning.azimuth);
    this.splitter =
      split === 'none'
        ? undefined
        : new PixelSplitter(this.ray, this.measure, binning, split, band);
    this.norms = new Float32Array(pixels);
    this.rings = forms.rings ? new Uint16Array(pixels).fill(NO_RING) : undefined;
    this.lists = forms.lists
      ? new BinListBuilder(binCount(binning), (split === 'none' ? 1 : 2) * pixels, split !== 'none')
      : undefined;
  }

  addRow(row: number): void {
    const { width, mask, flat, rows } = this.band;
    const { solidAngle, polarization } = this.request;
    const { ray, norms, splitter, measure } = this;
    const { radial, azimuth } = this.binning;
    const binWidth = radialBinWidth(radial);
    const sectors = splitter ? undefined : this.sectors.of(row);
    let pixel = 0;
    const enterShare = (bin: number, share: number): void => this.enter(pixel, bin, share);
    for (let column = 0; column < width; column++) {
      pixel = (row - rows.start) * width + column;
      if (mask && mask[pixel] !== 0) continue;
      ray.aim(row + 0.5, column + 0.5);
      const polarized = polarization === undefined ? 1 : ray.polarization(polarization);
      norms[pixel] = (flat ? flat[pixel] : 1) * (solidAngle ? ray.solidAngle : 1) * polarized;
      if (!(norms[pixel] > 0)) continue;
      if (!sectors) {
        splitter?.split(row, column, enterShare);
        continue;
      }
      const ring = (measure(ray) - radial.low) / binWidth;
      if (ring >= 0 && ring < radial.bins && sectors[column] < azimuth.bins) {
        this.enter(pixel, sectors[column] * radial.bins + Math.floor(ring), 1);
      }
    }
  }

  finish(): MappedBand {
    const { binning, norms, rings, lists, isEmpty } = this;
    const totals = rings && !lists ? ringTotals(rings, norms, binCount(binning)) : undefined;
    return { rows: this.band.rows, isEmpty, norms, rings, totals, lists: lists?.finish() };
  }

  private enter(pixel: number, bin: number, share: number): void {
    if (this.rings) this.rings[pixel] = bin;
    this.lists?.add(this.firstPixel + pixel, bin, share);
    this.isEmpty = false;
  }
}

export function mapBand(band: Band, request: MapRequest, binning: Binning): MappedBand {
  const mapper = new BandMapper(band, request, binning);
  for (let row = band.rows.start; row < band.rows.end; row++) mapper.addRow(row);
  return mapper.finish();
}
